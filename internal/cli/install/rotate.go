package install

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tailsyncer/tailsyncer/internal/cli/hooksecret"
)

// BeginRotation adds a new token and certificate beside the old ones.
func (i Installation) BeginRotation(ctx context.Context) error {
	next, err := hooksecret.New(i.Namespace, time.Now())
	if err != nil {
		return err
	}
	return i.changeSecret(ctx, func(current hooksecret.Data) (hooksecret.Data, error) { return current.Begin(next) })
}

// FinishRotation withdraws the old token and certificate.
func (i Installation) FinishRotation(ctx context.Context) error {
	return i.changeSecret(ctx, hooksecret.Data.Finish)
}

// changeSecret fails, by the Secret's resourceVersion, if someone else changes it meanwhile.
func (i Installation) changeSecret(ctx context.Context, change func(hooksecret.Data) (hooksecret.Data, error)) error {
	object, err := i.secrets().Get(ctx, hooksecret.Name, metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("reading %s: %w", i.SecretName(), err)
	}
	var secret corev1.Secret
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &secret); err != nil {
		return fmt.Errorf("decoding %s: %w", i.SecretName(), err)
	}
	if secret.Data, err = change(secret.Data); err != nil {
		return fmt.Errorf("%s: %w", i.SecretName(), err)
	}
	if object.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(&secret); err != nil {
		return fmt.Errorf("encoding %s: %w", i.SecretName(), err)
	}
	if _, err := i.secrets().Update(ctx, object, metav1.UpdateOptions{}); err != nil {
		return fmt.Errorf("updating %s: %w", i.SecretName(), err)
	}
	return nil
}
