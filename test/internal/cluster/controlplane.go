package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
)

// The ranges that Services get their addresses from.
const (
	ServiceRangeIPv4 = "10.96.0.0/16"
	ServiceRangeIPv6 = "fd00:10:96::/112"
)

// spareCPU trades memory for the CPU that several control planes on one machine are short of.
var spareCPU = []string{"GOGC=400", "GOMEMLIMIT=1500MiB"}

// ControlPlaneOptions may all be left out.
type ControlPlaneOptions struct {
	// Dir holds data and logs. The default is a temporary folder that Close removes.
	Dir string
	// BindAddress is where the API server listens instead of 127.0.0.1. It is
	// for tests in a network namespace of their own.
	BindAddress string
	// SANs are further names and addresses in the API server's certificate.
	SANs []string
	// CRDs are files or folders to apply before the garbage collector starts.
	// It takes up to 30 seconds to notice a kind that is added later.
	CRDs []string
	// Controllers are further controllers for kube-controller-manager to run.
	Controllers []string
	// APIServerArgs are further flags for kube-apiserver.
	APIServerArgs []string
	// APIServerEnv are further environment variables for it.
	APIServerEnv []string
}

// ControlPlane is etcd, kube-apiserver and kube-controller-manager. It has no
// scheduler and no Nodes.
type ControlPlane struct {
	Dir string
	// Config, Client and the file Kubeconfig are the administrator's.
	Config     *rest.Config
	Client     dynamic.Interface
	Kubeconfig string

	Etcd, APIServer, ControllerManager *Process

	mapper    *restmapper.DeferredDiscoveryRESTMapper
	etcdURL   string
	temporary bool
}

// NewControlPlane starts a control plane that lasts as long as the test.
func NewControlPlane(t testing.TB, options ControlPlaneOptions) *ControlPlane {
	t.Helper()
	plane, err := StartControlPlane(t.Context(), options)
	Must(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("\n" + plane.APIServer.LogTail(10) + plane.ControllerManager.LogTail(10))
		}
		plane.Close()
	})
	return plane
}

// StartControlPlane starts a control plane, which the caller must close.
func StartControlPlane(ctx context.Context, options ControlPlaneOptions) (*ControlPlane, error) {
	if err := RequirePrograms("etcd", "kube-apiserver", "kube-controller-manager"); err != nil {
		return nil, err
	}
	plane := &ControlPlane{Dir: options.Dir, temporary: options.Dir == ""}
	if plane.temporary {
		var err error
		if plane.Dir, err = os.MkdirTemp("", "tailsyncer-cluster-"); err != nil {
			return nil, err
		}
	}
	if err := plane.start(ctx, options); err != nil {
		plane.Close()
		return nil, err
	}
	return plane, nil
}

func (c *ControlPlane) start(ctx context.Context, options ControlPlaneOptions) error {
	host := cmp.Or(options.BindAddress, loopback)
	_, port, _ := net.SplitHostPort(FreeAddress())
	if err := c.writeCredentials(host, port, options.SANs); err != nil {
		return err
	}
	httpClient, err := c.connect()
	if err != nil {
		return err
	}
	c.etcdURL = "http://" + FreeAddress()
	c.Etcd = c.etcd(c.etcdURL)
	c.APIServer = c.apiServer(c.etcdURL, host, port, options)
	c.APIServer.Ready = answers(httpClient, c.Config.Host+"/readyz")
	c.ControllerManager = c.controllerManager(options.Controllers)

	if err := c.Etcd.Start(ctx); err != nil {
		return err
	}
	if err := c.APIServer.Start(ctx); err != nil {
		return err
	}
	if err := c.ApplyFiles(ctx, options.CRDs...); err != nil {
		return err
	}
	return c.ControllerManager.Start(ctx)
}

func (c *ControlPlane) writeCredentials(host, port string, sans []string) error {
	serving, servingErr := newKeyPair(append(slices.Clone(sans), host, loopback, "localhost", "kubernetes.default.svc")...)
	signing, signingErr := newKeyPair()
	if err := errors.Join(servingErr, signingErr); err != nil {
		return err
	}
	if net.ParseIP(host).IsUnspecified() {
		host = loopback
	}
	token := rand.Text()
	c.Config = &rest.Config{
		Host:            "https://" + net.JoinHostPort(host, port),
		BearerToken:     token,
		TLSClientConfig: rest.TLSClientConfig{CAData: serving.certificate},
		QPS:             -1,
		WarningHandler:  rest.NoWarnings{},
	}
	c.Kubeconfig = c.file("admin.kubeconfig")
	return writeFiles(c.Dir, map[string][]byte{
		"apiserver.crt":    serving.certificate,
		"apiserver.key":    serving.key,
		"signing.key":      signing.key,
		"tokens.csv":       []byte(token + ",admin,admin,system:masters\n"),
		"admin.kubeconfig": c.kubeconfig(token),
	})
}

func (c *ControlPlane) connect() (*http.Client, error) {
	httpClient, err := rest.HTTPClientFor(c.Config)
	if err != nil {
		return nil, err
	}
	discoverer, err := discovery.NewDiscoveryClientForConfigAndClient(c.Config, httpClient)
	if err != nil {
		return nil, err
	}
	c.mapper = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(discoverer))
	c.Client, err = dynamic.NewForConfigAndClient(c.Config, httpClient)
	return httpClient, err
}

func (c *ControlPlane) etcd(url string) *Process {
	peer := "http://" + FreeAddress()
	return &Process{Name: "etcd", Dir: c.Dir, Path: "etcd", Env: spareCPU, Ready: answers(http.DefaultClient, url+"/health"), Args: []string{
		"--data-dir=" + c.file("etcd"),
		"--listen-client-urls=" + url,
		"--advertise-client-urls=" + url,
		"--listen-peer-urls=" + peer,
		"--initial-advertise-peer-urls=" + peer,
		"--initial-cluster=default=" + peer,
		"--quota-backend-bytes=8589934592",
		"--unsafe-no-fsync",
		"--log-level=error",
	}}
}

func (c *ControlPlane) apiServer(etcdURL, host, port string, options ControlPlaneOptions) *Process {
	env := slices.Concat(spareCPU, options.APIServerEnv)
	return &Process{Name: "kube-apiserver", Dir: c.Dir, Path: "kube-apiserver", Env: env, Args: append([]string{
		"--etcd-servers=" + etcdURL,
		"--bind-address=" + host,
		"--secure-port=" + port,
		// Without these two it wants a default route, and refuses loopback.
		"--advertise-address=" + loopback,
		"--endpoint-reconciler-type=none",
		"--tls-cert-file=" + c.file("apiserver.crt"),
		"--tls-private-key-file=" + c.file("apiserver.key"),
		"--token-auth-file=" + c.file("tokens.csv"),
		"--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + c.file("signing.key"),
		"--service-account-signing-key-file=" + c.file("signing.key"),
		"--service-cluster-ip-range=" + ServiceRangeIPv4 + "," + ServiceRangeIPv6,
		"--allow-privileged",
		"--enable-priority-and-fairness=false",
		"--feature-gates=MutatingAdmissionPolicy=true",
		"--runtime-config=admissionregistration.k8s.io/v1beta1=true",
	}, options.APIServerArgs...)}
}

// DeploymentControllers give Deployments their Pods. They do not run unless a test asks.
var DeploymentControllers = []string{"deployment-controller", "replicaset-controller"}

func (c *ControlPlane) controllerManager(extra []string) *Process {
	controllers := append([]string{
		"clusterrole-aggregation-controller",
		"garbage-collector-controller",
		"namespace-controller",
		"root-ca-certificate-publisher-controller",
		"serviceaccount-controller",
		"statefulset-controller",
	}, extra...)
	return &Process{Name: "kube-controller-manager", Dir: c.Dir, Path: "kube-controller-manager", Env: spareCPU, Args: []string{
		"--kubeconfig=" + c.Kubeconfig,
		"--controllers=" + strings.Join(controllers, ","),
		"--root-ca-file=" + c.file("apiserver.crt"),
		"--leader-elect=false",
		"--secure-port=0",
		"--kube-api-qps=500",
		"--kube-api-burst=1000",
	}, Ready: func(ctx context.Context) error {
		// It serves no port, but this is the first thing that it makes.
		_, err := c.Client.Resource(serviceAccounts).Namespace("default").Get(ctx, "default", metav1.GetOptions{})
		return err
	}}
}

func (c *ControlPlane) file(name string) string { return filepath.Join(c.Dir, name) }

// Close kills the processes. Nothing that they hold is worth a clean shutdown.
func (c *ControlPlane) Close() {
	for _, process := range []*Process{c.ControllerManager, c.APIServer, c.Etcd} {
		if process != nil {
			process.Kill()
		}
	}
	if c.temporary {
		os.RemoveAll(c.Dir)
	}
}
