// Package install writes the objects that no manifest can hold: the hook
// Secret, which is random, and the Binder, which can be applied only once its
// CRD is served and which no uninstaller may prune.
package install

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/hooksecret"
)

const crdPollInterval = 500 * time.Millisecond

// Installation is the syncer in one namespace of one cluster.
type Installation struct {
	Client    dynamic.Interface
	Namespace string
}

// EnsureSecret creates the hook Secret unless there is one. It needs no right to read it.
func (i Installation) EnsureSecret(ctx context.Context) (created bool, err error) {
	data, err := hooksecret.New(i.Namespace, time.Now())
	if err != nil {
		return false, err
	}
	created, err = createIfAbsent(ctx, i.secrets(), &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Name: hooksecret.Name, Labels: map[string]string{"app.kubernetes.io/name": "tailsyncer"}},
		Data:       data,
	})
	if err != nil {
		return false, fmt.Errorf("creating %s: %w", i.SecretName(), err)
	}
	return created, nil
}

// EnsureBinder creates the Binder unless there is one, and waits for its CRD until ctx ends.
func (i Installation) EnsureBinder(ctx context.Context) (created bool, err error) {
	binder := &v1alpha1.Binder{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "Binder"},
		ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.BinderName},
	}
	served := true
	err = wait.PollUntilContextCancel(ctx, crdPollInterval, true, func(ctx context.Context) (done bool, err error) {
		created, err = createIfAbsent(ctx, i.Client.Resource(v1alpha1.Binders), binder)
		if apierrors.IsNotFound(err) {
			served = false
			return false, nil
		}
		return true, err
	})
	switch {
	case err == nil:
		return created, nil
	case !served && ctx.Err() != nil:
		return false, fmt.Errorf("creating the Binder: the CRD %s is not installed", v1alpha1.Binders.GroupResource())
	default:
		return false, fmt.Errorf("creating the Binder: %w", err)
	}
}

// SecretName is how messages refer to the hook Secret.
func (i Installation) SecretName() string { return "Secret " + i.Namespace + "/" + hooksecret.Name }

func (i Installation) secrets() dynamic.ResourceInterface {
	return i.Client.Resource(corev1.SchemeGroupVersion.WithResource("secrets")).Namespace(i.Namespace)
}

func createIfAbsent(ctx context.Context, resource dynamic.ResourceInterface, object any) (created bool, err error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return false, err
	}
	_, err = resource.Create(ctx, &unstructured.Unstructured{Object: content}, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return false, nil
	}
	return err == nil, err
}
