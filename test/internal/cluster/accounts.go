package cluster

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

var serviceAccounts = corev1.SchemeGroupVersion.WithResource("serviceaccounts")

// EnsureNamespaces creates the namespaces that do not exist.
func (c *ControlPlane) EnsureNamespaces(ctx context.Context, namespaces ...string) error {
	for _, namespace := range namespaces {
		if err := c.Apply(ctx, fmt.Sprintf("apiVersion: v1\nkind: Namespace\nmetadata: {name: %q}", namespace)); err != nil {
			return err
		}
	}
	return nil
}

// Token returns a token of an existing ServiceAccount, good for a week.
func (c *ControlPlane) Token(ctx context.Context, namespace, account string) (string, error) {
	request := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "authentication.k8s.io/v1",
		"kind":       "TokenRequest",
		"metadata":   map[string]any{"name": account},
		"spec":       map[string]any{"expirationSeconds": int64(7 * 24 * 60 * 60)},
	}}
	answer, err := c.Client.Resource(serviceAccounts).Namespace(namespace).Create(ctx, request, metav1.CreateOptions{}, "token")
	if err != nil {
		return "", fmt.Errorf("requesting a token for %s/%s: %w", namespace, account, err)
	}
	token, _, err := unstructured.NestedString(answer.Object, "status", "token")
	return token, err
}

// KubeconfigFor writes a kubeconfig for an existing ServiceAccount and returns its path.
func (c *ControlPlane) KubeconfigFor(ctx context.Context, namespace, account string) (string, error) {
	token, err := c.Token(ctx, namespace, account)
	if err != nil {
		return "", err
	}
	file := c.file(namespace + "." + account + ".kubeconfig")
	return file, os.WriteFile(file, c.kubeconfig(token), 0o600)
}

func (c *ControlPlane) kubeconfig(token string) []byte {
	return fmt.Appendf(nil, `apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: test}}]
clusters: [{name: test, cluster: {server: %q, certificate-authority-data: %q}}]
users: [{name: test, user: {token: %q}}]
`, c.Config.Host, base64.StdEncoding.EncodeToString(c.Config.CAData), token)
}
