package engine

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

// ReplaceSystemNamespace gives kube-system a new UID, as another cluster would have.
func (e *Engine) ReplaceSystemNamespace(context.Context) error {
	key := apiserver.Namespaces.Key("", metav1.NamespaceSystem)
	if err := e.server.Delete(key, metav1.DeleteOptions{}); err != nil {
		return err
	}
	e.collector.Step()
	_, err := e.server.Apply(key, "installation", apiserver.Fields{})
	return err
}
