//go:build linux

// Package stock runs the stock Tailscale operator, unmodified, on a test control
// plane. It contains tsnet, so the caller must have entered [netns.Enter].
package stock

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/control"
	"github.com/tailsyncer/tailsyncer/test/internal/netns"
)

// name is that of the operator's Deployment, ServiceAccount and state Secret.
const name = "operator"

// metricsAddress is built in, so a network namespace has room for one operator.
const metricsAddress = "127.0.0.1:8080"

// Operator is the running stock operator.
type Operator struct {
	*cluster.Process
	// LoginServer serves the tailnet to it.
	LoginServer string

	plane *cluster.ControlPlane
}

// Binary returns the path of k8s-operator, from bin/ or else from PATH.
func Binary() (string, error) {
	for _, candidate := range []string{cluster.RepoPath("bin", "k8s-operator"), "k8s-operator"} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("k8s-operator, which `make stock-operator` builds, is %w", cluster.ErrMissing)
}

// CRDs returns the folder of the stock CRDs, for [cluster.ControlPlaneOptions].
func CRDs(ctx context.Context) (string, error) { return deployPath(ctx, "crds") }

func deployPath(ctx context.Context, elements ...string) (string, error) {
	list := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "tailscale.com")
	list.Dir = cluster.RepoPath()
	module, err := list.Output()
	if err != nil {
		return "", fmt.Errorf("finding the tailscale.com module: %w", err)
	}
	return filepath.Join(append([]string{strings.TrimSpace(string(module)), "cmd", "k8s-operator", "deploy"}, elements...)...), nil
}

// Start installs the operator's own manifest on a control plane that has its
// CRDs, and runs it under its own ServiceAccount. The control server lasts until
// ctx ends; the caller must kill the process.
func Start(ctx context.Context, plane *cluster.ControlPlane, tailnet *embedded.Tailnet) (*Operator, error) {
	binary, err := Binary()
	if err != nil {
		return nil, err
	}
	server, err := control.Start(ctx, tailnet, netip.MustParseAddr("127.0.0.1"))
	if err != nil {
		return nil, err
	}
	operator := &Operator{LoginServer: server.URL, plane: plane}
	if err := operator.install(ctx); err != nil {
		return nil, err
	}
	env, err := operator.environment(ctx)
	if err != nil {
		return nil, err
	}
	operator.Process = &cluster.Process{Name: "k8s-operator", Dir: plane.Dir, Path: binary, Env: env, Ready: listening}
	if err := operator.Start(ctx); err != nil {
		operator.Kill()
		return nil, err
	}
	return operator, operator.publishState(ctx)
}

// Manifest returns the path of the operator's own manifest.
func Manifest(ctx context.Context) (string, error) {
	return deployPath(ctx, "manifests", "operator.yaml")
}

// install includes the Deployment, which no controller acts on here.
func (o *Operator) install(ctx context.Context) error {
	path, err := Manifest(ctx)
	if err != nil {
		return err
	}
	manifest, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	objects, err := cluster.Decode(manifest)
	if err != nil {
		return err
	}
	return o.plane.ApplyObjects(ctx, slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool {
		return object.GetKind() == "CustomResourceDefinition" || object.GetKind() == "Secret"
	})...)
}

func (o *Operator) environment(ctx context.Context) ([]string, error) {
	kubeconfig, err := o.plane.KubeconfigFor(ctx, cluster.ProxyNamespace, name)
	if err != nil {
		return nil, err
	}
	env := append(netns.Environment(),
		"KUBECONFIG="+kubeconfig,
		"OPERATOR_NAMESPACE="+cluster.ProxyNamespace,
		"OPERATOR_LOGIN_SERVER="+o.LoginServer,
	)
	env = append(env, cluster.ImageEnv()...)
	for variable, content := range map[string]string{"CLIENT_ID_FILE": cluster.ClientID, "CLIENT_SECRET_FILE": cluster.ClientSecret} {
		file := filepath.Join(o.plane.Dir, "stock-"+strings.ToLower(variable))
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			return nil, err
		}
		env = append(env, variable+"="+file)
	}
	return env, nil
}

func listening(ctx context.Context) error {
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", metricsAddress)
	if err != nil {
		return err
	}
	return connection.Close()
}

// publishState copies the operator's identity to the Secret in which it keeps
// it in a Pod. Outside one it uses a file, with the same keys.
func (o *Operator) publishState(ctx context.Context) error {
	text, err := os.ReadFile(filepath.Join(o.Dir, ".config", "tsnet-k8s-operator", "tailscaled.state"))
	if err != nil {
		return err
	}
	var state map[string]any
	if err := json.Unmarshal(text, &state); err != nil {
		return err
	}
	for key := range state {
		if strings.Contains(key, "/") {
			delete(state, key) // Not a valid key of a Secret, nor part of the identity.
		}
	}
	return o.plane.ApplyObjects(ctx, &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Secret", "data": state,
		"metadata": map[string]any{"namespace": cluster.ProxyNamespace, "name": name},
	}})
}

// Reconnect gives a stopped operator a token of its ServiceAccount, which has been made anew.
func (o *Operator) Reconnect(ctx context.Context) (err error) {
	o.Env, err = o.environment(ctx)
	return err
}

// Scale sets the Deployment's replicas to 0 or 1, and does what a kubelet would.
func (o *Operator) Scale(ctx context.Context, replicas int) error {
	_, err := o.plane.Client.Resource(kube.Deployments).Namespace(cluster.ProxyNamespace).Patch(ctx, name,
		types.MergePatchType, fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas), metav1.PatchOptions{})
	if err != nil {
		return err
	}
	if replicas == 0 {
		o.Stop()
		return nil
	}
	return o.Start(ctx)
}
