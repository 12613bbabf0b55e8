package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// ReplaceSystemNamespace gives kube-system a new UID, as another cluster would
// have. The API server refuses to delete it, so it is taken out of etcd.
func (c *ControlPlane) ReplaceSystemNamespace(ctx context.Context) error {
	body, _ := json.Marshal(map[string][]byte{"key": []byte("/registry/namespaces/" + metav1.NamespaceSystem)}) // Bytes always marshal.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.etcdURL+"/v3/kv/deleterange", bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("deleting kube-system from etcd: %s", response.Status)
	}

	namespace := &unstructured.Unstructured{}
	namespace.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Namespace"))
	namespace.SetName(metav1.NamespaceSystem)
	_, err = c.Client.Resource(corev1.SchemeGroupVersion.WithResource("namespaces")).Create(ctx, namespace, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil // The API server was quicker.
	}
	return err
}
