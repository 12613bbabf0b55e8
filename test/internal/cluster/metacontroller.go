package cluster

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// MetacontrollerOptions are laid over manifests/metacontroller/values.yaml.
type MetacontrollerOptions struct {
	Args []string
	Env  []string
}

// Metacontroller runs with the flags, environment and ClusterRole that the project ships.
type Metacontroller struct {
	*Process
	MetricsURL string
}

// StartMetacontroller starts Metacontroller on a control plane that has its
// CRDs. The caller must kill it.
func StartMetacontroller(ctx context.Context, plane *ControlPlane, options MetacontrollerOptions) (*Metacontroller, error) {
	if err := RequirePrograms("metacontroller"); err != nil {
		return nil, err
	}
	args, env, err := shippedValues()
	if err != nil {
		return nil, err
	}
	kubeconfig, err := metacontrollerAccount(ctx, plane)
	if err != nil {
		return nil, err
	}
	metrics, health := FreeAddress(), FreeAddress()
	// Of a repeated flag, the last one counts. With a lease to renew, the cluster
	// would never be at rest, and each restart would wait for it to run out.
	args = append(args, "--kubeconfig="+kubeconfig, "--discovery-interval=5s", "--leader-election=false",
		"--metrics-address="+metrics, "--health-probe-bind-address="+health)
	process := &Process{
		Name:  "metacontroller",
		Dir:   plane.Dir,
		Path:  "metacontroller",
		Args:  append(args, options.Args...),
		Env:   append(env, options.Env...),
		Ready: answers(http.DefaultClient, "http://"+health+"/readyz"),
	}
	if err := process.Start(ctx); err != nil {
		process.Kill()
		return nil, err
	}
	return &Metacontroller{Process: process, MetricsURL: "http://" + metrics + "/metrics"}, nil
}

func shippedValues() (args, env []string, err error) {
	text, err := os.ReadFile(RepoPath("manifests", "metacontroller", "values.yaml"))
	if err != nil {
		return nil, nil, err
	}
	var values struct {
		CommandArgs []string        `json:"commandArgs"`
		Env         []corev1.EnvVar `json:"env"`
	}
	if err := yaml.Unmarshal(text, &values); err != nil {
		return nil, nil, fmt.Errorf("reading Metacontroller's values: %w", err)
	}
	for _, variable := range values.Env {
		env = append(env, variable.Name+"="+variable.Value)
	}
	return values.CommandArgs, env, nil
}

const metacontrollerIdentity = `
apiVersion: v1
kind: Namespace
metadata: {name: metacontroller}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: metacontroller, namespace: metacontroller}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: metacontroller}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ROLE}
subjects: [{kind: ServiceAccount, name: metacontroller, namespace: metacontroller}]
`

// metacontrollerAccount returns a kubeconfig with the shipped ClusterRole and no other.
func metacontrollerAccount(ctx context.Context, plane *ControlPlane) (string, error) {
	manifest, err := os.ReadFile(RepoPath("manifests", "metacontroller", "clusterrole.yaml"))
	if err != nil {
		return "", err
	}
	objects, err := Decode(manifest)
	if err != nil {
		return "", err
	}
	role := objects[0]
	if err := plane.ApplyObjects(ctx, role); err != nil {
		return "", err
	}
	if err := plane.Apply(ctx, strings.Replace(metacontrollerIdentity, "ROLE", role.GetName(), 1)); err != nil {
		return "", err
	}
	return plane.KubeconfigFor(ctx, "metacontroller", "metacontroller")
}
