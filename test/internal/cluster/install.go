package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// shippedHost is where the controller manifests look for the hooks.
const shippedHost = "tailsyncer.tailsyncer.svc:8443"

// CRDs returns the paths of Metacontroller's CRDs and of ours, for ControlPlaneOptions.
func CRDs() ([]string, error) {
	metacontroller, err := MetacontrollerCRDs()
	return []string{metacontroller, RepoPath("manifests", "crds")}, err
}

const prerequisites = `
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: tailscale}
spec: {controller: tailscale.com/ts-ingress}
---
apiVersion: v1
kind: Secret
metadata: {name: tailsyncer-hook, namespace: tailsyncer}
stringData: {token: %q, ca.crt: %[2]q, tls.crt: %[2]q, tls.key: %q}
`

// InstallSecret makes what the controllers need before they can start: the
// namespaces, the IngressClass, and the Secret with the syncer's credentials.
func (s *Syncer) InstallSecret(ctx context.Context, plane *ControlPlane) error {
	if err := plane.EnsureNamespaces(ctx, "tailsyncer", ProxyNamespace); err != nil {
		return err
	}
	return plane.Apply(ctx, fmt.Sprintf(prerequisites, s.Token, s.keys.certificate, s.keys.key))
}

// Redirect points the controllers of a manifest at this syncer, and changes nothing else.
func (s *Syncer) Redirect(manifest string) string {
	return strings.ReplaceAll(manifest, shippedHost, s.Address)
}

// Install applies the shipped Binder and controllers to a control plane that
// has the CRDs. If edit is not nil, the manifest passes through it.
func (s *Syncer) Install(ctx context.Context, plane *ControlPlane, edit func(manifest string) string) error {
	if err := s.InstallSecret(ctx, plane); err != nil {
		return err
	}
	manifest, err := ReadManifests(RepoPath("manifests", "binder.yaml"), RepoPath("compositecontrollers"))
	if err != nil {
		return err
	}
	if edit != nil {
		manifest = edit(manifest)
	}
	return plane.Apply(ctx, s.Redirect(manifest))
}

// AwaitWebhook waits until the API server passes Services through the syncer's admission webhook.
func (c *ControlPlane) AwaitWebhook(ctx context.Context) error {
	probe, err := Decode([]byte(`
apiVersion: v1
kind: Service
metadata:
  name: webhook-probe
  annotations: {tailscale.com/proxy-group: probe, tailscale.com/tailnet-ip: 100.64.0.1, tailsyncer.dev/external-name: admitted}
spec: {type: ExternalName, externalName: placeholder}
`))
	if err != nil {
		return err
	}
	services := c.Client.Resource(corev1.SchemeGroupVersion.WithResource("services")).Namespace(metav1.NamespaceDefault)
	return Eventually(ctx, time.Minute, func() error {
		stored, err := services.Create(ctx, probe[0], metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if err != nil {
			return err
		}
		if name, _, _ := unstructured.NestedString(stored.Object, "spec", "externalName"); name != "admitted" {
			return errors.New("the admission webhook is not called")
		}
		return nil
	})
}
