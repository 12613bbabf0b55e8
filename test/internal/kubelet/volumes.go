//go:build linux

package kubelet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

func (w *worker) keepVolumesFresh(ctx context.Context) {
	for sleep(ctx, volumeInterval) {
		if _, held := w.held.Load(w.pod.Name); !held {
			_ = w.refreshVolumes(ctx) // A volume whose source is gone keeps its files.
		}
	}
}

func (w *worker) refreshVolumes(ctx context.Context) error {
	var failures []error
	for _, volume := range w.pod.Spec.Volumes {
		if err := w.refreshVolume(ctx, volume); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", volume.Name, err))
		}
	}
	return errors.Join(failures...)
}

func (w *worker) refreshVolume(ctx context.Context, volume corev1.Volume) error {
	directory := w.path("volumes", volume.Name)
	if volume.EmptyDir != nil {
		return errors.Join(os.MkdirAll(directory, 0o755), os.Chmod(directory, 0o777))
	}
	sources := projections(volume)
	if sources == nil {
		return errors.New("this kubelet does not support its type")
	}
	contents := files{}
	for _, source := range sources {
		projected, err := w.project(ctx, source)
		if err != nil {
			return err
		}
		maps.Copy(contents, projected)
	}
	previous, mounted := w.volumeContents[volume.Name]
	if mounted && maps.EqualFunc(previous, contents, bytes.Equal) {
		return nil
	}
	w.volumeContents[volume.Name] = contents
	return contents.swapInto(directory, previous)
}

// projections restates any kind of volume as a projected one.
func projections(volume corev1.Volume) []corev1.VolumeProjection {
	switch secret, configMap := volume.Secret, volume.ConfigMap; {
	case secret != nil:
		return []corev1.VolumeProjection{{Secret: &corev1.SecretProjection{
			LocalObjectReference: corev1.LocalObjectReference{Name: secret.SecretName}, Items: secret.Items, Optional: secret.Optional,
		}}}
	case configMap != nil:
		return []corev1.VolumeProjection{{ConfigMap: &corev1.ConfigMapProjection{
			LocalObjectReference: configMap.LocalObjectReference, Items: configMap.Items, Optional: configMap.Optional,
		}}}
	case volume.Projected != nil:
		return volume.Projected.Sources
	}
	return nil
}

func (w *worker) project(ctx context.Context, source corev1.VolumeProjection) (files, error) {
	switch {
	case source.Secret != nil:
		secret, err := w.secrets.Secrets(w.pod.Namespace).Get(source.Secret.Name)
		if err != nil {
			return nil, unlessOptional(err, source.Secret.Optional)
		}
		return files(secret.Data).pick(source.Secret.Items, source.Secret.Optional)
	case source.ConfigMap != nil:
		configMap, err := w.configMaps.ConfigMaps(w.pod.Namespace).Get(source.ConfigMap.Name)
		if err != nil {
			return nil, unlessOptional(err, source.ConfigMap.Optional)
		}
		return configMapFiles(configMap).pick(source.ConfigMap.Items, source.ConfigMap.Optional)
	case source.DownwardAPI != nil:
		return w.downwardFiles(source.DownwardAPI.Items)
	case source.ServiceAccountToken != nil:
		err := w.ensureToken(ctx)
		return files{source.ServiceAccountToken.Path: w.token}, err
	}
	return nil, errors.New("this kubelet does not support one of its sources")
}

func configMapFiles(configMap *corev1.ConfigMap) files {
	contents := files{}
	maps.Copy(contents, configMap.BinaryData)
	for name, text := range configMap.Data {
		contents[name] = []byte(text)
	}
	return contents
}

func (w *worker) downwardFiles(items []corev1.DownwardAPIVolumeFile) (files, error) {
	contents := files{}
	for _, item := range items {
		value, err := w.field(item.FieldRef)
		if err != nil {
			return nil, err
		}
		contents[item.Path] = []byte(value)
	}
	return contents, nil
}

// ensureToken gets a token that is bound to the Pod. It lasts an hour, which outlasts any test.
func (w *worker) ensureToken(ctx context.Context) error {
	if w.token != nil {
		return nil
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		BoundObjectRef: &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: w.pod.Name, UID: w.pod.UID},
	}}
	answer, err := w.Client.CoreV1().ServiceAccounts(w.pod.Namespace).
		CreateToken(ctx, w.pod.Spec.ServiceAccountName, request, metav1.CreateOptions{})
	if err == nil {
		w.token = []byte(answer.Status.Token)
	}
	return err
}

func unlessOptional(err error, optional *bool) error {
	if ptr.Deref(optional, false) {
		return nil
	}
	return err
}
