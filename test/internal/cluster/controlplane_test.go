//go:build e2e

package cluster

import (
	"errors"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"
)

// Every other suite would pass just as well if Metacontroller could do anything.
func TestMetacontrollerHasOnlyTheShippedRole(t *testing.T) {
	crds, err := CRDs()
	Must(t, err)
	plane := NewControlPlane(t, ControlPlaneOptions{CRDs: crds})
	metacontroller, err := StartMetacontroller(t.Context(), plane, MetacontrollerOptions{})
	Must(t, err)
	defer metacontroller.Kill()

	config, err := clientcmd.BuildConfigFromFlags("", plane.file("metacontroller.metacontroller.kubeconfig"))
	Must(t, err)
	pods := dynamic.NewForConfigOrDie(config).Resource(corev1.SchemeGroupVersion.WithResource("pods")).Namespace("default")
	Must(t, Eventually(t.Context(), time.Minute, func() error {
		_, err := pods.List(t.Context(), metav1.ListOptions{})
		return err
	}))
	if err := pods.Delete(t.Context(), "any", metav1.DeleteOptions{}); !apierrors.IsForbidden(err) {
		t.Errorf("deleting a Pod as Metacontroller: got %v, want Forbidden", err)
	}
}

func TestMissingProgramIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := Start(t.Context(), Options{}); !errors.Is(err, ErrMissing) {
		t.Errorf("got %v, want ErrMissing", err)
	}
}
