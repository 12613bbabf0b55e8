package binder

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

func TestANamespaceOutOfViewIsNotTakenForDeleted(t *testing.T) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{names.LabelParentNamespace: "shop"}}}
	p := &planner{namespaces: namespaces{}}
	for _, step := range []struct {
		comesIntoView string
		want          types.UID
	}{{metav1.NamespaceSystem, ""}, {metav1.NamespaceDefault, "deleted"}, {"shop", "shop"}} {
		p.namespaces[step.comesIntoView] = &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{UID: types.UID(step.comesIntoView)}}
		if got := p.namespaceOf(secret); got != step.want {
			t.Errorf("with %s in view: got %q, want %q", step.comesIntoView, got, step.want)
		}
	}
}
