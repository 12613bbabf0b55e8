//go:build headscale && linux

package headscale

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"tailscale.com/tsnet"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/test/internal/acme"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/kubelet"
	"github.com/tailsyncer/tailsyncer/test/internal/netns"
	"github.com/tailsyncer/tailsyncer/test/internal/podnet"
	"github.com/tailsyncer/tailsyncer/test/internal/runlog"
	"github.com/tailsyncer/tailsyncer/test/internal/skip"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// metricsAddress is the syncer's. Nothing else listens in these namespaces.
const metricsAddress = "127.0.0.1:9090"

// What all tests share. The world has no stand-in for the tailnet, and no certificate authority.
var (
	w         = &world.World{Authority: &acme.Authority{}}
	headscale *server
	// api has the syncer's credentials, which are also in the files at idFile and secretFile.
	api                *tailnet.Client
	idFile, secretFile string
	stack              *cluster.Stack

	programs = cluster.RepoPath("bin", "traffic")
	// logs is this run's folder.
	logs string
)

func TestMain(m *testing.M) {
	kubelet.BecomeContainer()
	netns.Main(func() int {
		err := setUp(context.Background())
		if errors.Is(err, cluster.ErrMissing) {
			return skip.Suite(err)
		}
		if err == nil {
			defer os.RemoveAll(filepath.Join(logs, "etcd"))
			if m.Run() == 0 && runlog.Passed(logs) == nil {
				return 0
			}
		}
		fmt.Println(errors.Join(err, fmt.Errorf("the logs of Headscale, and of every Pod and controller, are in %s", logs)))
		return 1
	})
}

// setUp stops no process and unmounts nothing, because all of that ends with the namespaces.
func setUp(ctx context.Context) (err error) {
	if err := cluster.RequirePrograms("headscale", "nft", "iptables", "sysctl", filepath.Join(programs, "containerboot")); err != nil {
		return err
	}
	if logs, err = runlog.Start(cluster.RepoPath(".cache", "headscale")); err != nil {
		return err
	}
	scratch := filepath.Join(logs, "scratch")
	if err := errors.Join(os.Mkdir(scratch, 0o755), syscall.Mount("tmpfs", scratch, "tmpfs", 0, "")); err != nil {
		return err
	}
	network, err := podnet.New(filepath.Join(scratch, "namespaces"))
	if err != nil {
		return err
	}
	if err := startTailnet(ctx, scratch); err != nil {
		return err
	}
	if err := startCluster(ctx); err != nil {
		return err
	}
	services := &podnet.Services{APIServer: netip.MustParseAddrPort(strings.TrimPrefix(stack.Config.Host, "https://"))}
	node := &kubelet.Kubelet{
		Client: w.Kube, Network: network, Programs: programs, TrustedRoots: headscale.certificate,
		Directory: filepath.Join(scratch, "pods"), LogDirectory: logs,
		Images: map[string]kubelet.Image{
			cluster.ProxyImage:    {Entrypoint: []string{"containerboot"}, Env: netns.Environment()},
			cluster.K8sProxyImage: {Entrypoint: []string{"k8s-proxy"}, Env: netns.Environment()},
			world.EchoImage:       {Entrypoint: []string{"echo-server"}},
		},
	}
	return errors.Join(services.Start(ctx, w.Kube), node.Start(ctx))
}

func startTailnet(ctx context.Context, dir string) (err error) {
	if headscale, err = startServer(ctx, podnet.NodeIPv4, dir, logs); err != nil {
		return err
	}
	client, err := headscale.newOAuthClient(ctx, tailnet.ScopeDevices, tailnet.ScopeKeys)
	if err != nil {
		return err
	}
	idFile, secretFile = headscale.file("client_id"), headscale.file("client_secret")
	if err := errors.Join(os.WriteFile(idFile, []byte(client.ID), 0o600), os.WriteFile(secretFile, []byte(client.Secret), 0o600)); err != nil {
		return err
	}
	if api, err = headscale.connect(client); err != nil {
		return err
	}
	w.Client, err = join(ctx, "client")
	return err
}

// join adds a device that runs in this process. The caller closes it.
func join(ctx context.Context, hostname string) (*tsnet.Server, error) {
	key, err := api.CreateAuthKey(ctx, tailnet.KeyRequest{Tags: []string{"tag:client"}})
	if err != nil {
		return nil, err
	}
	return headscale.logIn(ctx, key.Key, hostname)
}

func startCluster(ctx context.Context) (err error) {
	stack, err = cluster.Start(ctx, cluster.Options{
		NoKubelet: true,
		ControlPlane: cluster.ControlPlaneOptions{
			Dir:         logs,
			SANs:        []string{netip.MustParsePrefix(cluster.ServiceRangeIPv4).Addr().Next().String()},
			Controllers: append([]string{"endpointslice-controller"}, cluster.DeploymentControllers...),
		},
		Syncer: cluster.SyncerOptions{
			Args: []string{"--metrics-listen=" + metricsAddress, "--drift-interval=20s"},
			Env: append(cluster.ImageEnv(), "OPERATOR_LOGIN_SERVER="+headscale.url,
				"SSL_CERT_FILE="+headscale.file("headscale.crt"), "CLIENT_ID_FILE="+idFile, "CLIENT_SECRET_FILE="+secretFile),
		},
	})
	if err != nil {
		return err
	}
	return w.Attach(ctx, stack.ControlPlane)
}

func fqdn(hostname string) string { return hostname + "." + suffix }

// deviceCalled returns the device with a name, or nil.
func deviceCalled(t *testing.T, name string) *tailnet.Device {
	t.Helper()
	devices, err := api.Devices(t.Context())
	world.Must(t, err)
	for _, device := range devices {
		if device.Name == name {
			return &device
		}
	}
	return nil
}

// deleteWithDevice checks that an object outlasts its device.
func deleteWithDevice(t *testing.T, object world.Object, name string) {
	t.Helper()
	if deviceCalled(t, name) == nil {
		t.Fatalf("there is no device %s", name)
	}
	object.Delete(t)
	if deviceCalled(t, name) != nil {
		t.Errorf("the device %s is left", name)
	}
}
