package uninstall

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/compositecontrollers"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// request suits a hook of either style.
type request struct {
	Controller  *kube.Controller           `json:"controller"`
	Parent      *unstructured.Unstructured `json:"parent"`
	Object      *unstructured.Unstructured `json:"object"`
	Children    section                    `json:"children"`
	Attachments section                    `json:"attachments"`
	Related     section                    `json:"related"`
	Finalizing  bool                       `json:"finalizing"`
}

// answer is that of any hook.
type answer struct {
	Rules       []webhook.Rule               `json:"relatedResources"`
	Status      any                          `json:"status"`
	Children    []*unstructured.Unstructured `json:"children"`
	Attachments []*unstructured.Unstructured `json:"attachments"`
	Labels      map[string]*string           `json:"labels"`
	Annotations map[string]*string           `json:"annotations"`
	Finalized   bool                         `json:"finalized"`
}

// step calls a parent's finalize hook and acts on the answer as Metacontroller
// would, except that it writes no child but a lost copy of credentials. It returns what the parent waits for, or "".
func (u *Uninstall) step(ctx context.Context, view *view, p parent) (waiting string, err error) {
	if !p.stays() && p.GetDeletionTimestamp() == nil {
		return "it is being deleted", remove(ctx, p.resource, p.GetName())
	}
	manifest, err := shippedManifest(p.controller)
	if err != nil {
		return "", err
	}
	children, err := view.children(ctx, p, slices.Concat(manifest.Spec.ChildResources, manifest.Spec.Attachments))
	if err != nil {
		return "", err
	}
	asked := newRequest(manifest, p, children)
	customized, err := u.call(ctx, p, webhook.Customize, asked)
	if err != nil {
		return "", err
	}
	if asked.Related, err = view.related(ctx, customized.Rules); err != nil {
		return "", err
	}
	answered, err := u.call(ctx, p, webhook.Finalize, asked)
	if err != nil {
		return "", err
	}

	// The status goes first. It may record a device of which only a child knew.
	if err := update(ctx, p, answered); err != nil {
		return "", err
	}
	if err := u.deleteOmitted(ctx, children, slices.Concat(answered.Children, answered.Attachments)); err != nil || answered.Finalized {
		return "", err
	}
	if p.kind == kinds.Tailnet && len(children) == 0 {
		err = u.restoreCopy(ctx, p, answered.Children)
	}
	return whatItWaitsFor(p), err
}

// restoreCopy makes a Tailnet's copy of its credentials again, without which its users cannot be finalized.
func (u *Uninstall) restoreCopy(ctx context.Context, tailnet parent, secrets []*unstructured.Unstructured) error {
	for _, secret := range secrets {
		secret.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(tailnet, tailnet.GroupVersionKind())})
		_, err := u.Client.Resource(kube.Secrets).Namespace(secret.GetNamespace()).Create(ctx, secret, metav1.CreateOptions{})
		if err != nil && !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
	return nil
}

func shippedManifest(controller kinds.Controller) (manifest *kube.Controller, err error) {
	text, err := compositecontrollers.Files.ReadFile(controller.Route + ".yaml")
	if err == nil {
		err = yaml.Unmarshal(text, &manifest)
	}
	return manifest, err
}

// newRequest shows the hook a parent whose deletion is meant: an Ingress or a Service
// as if it were deleted, a VIPService as if nothing wanted its name or its certificate,
// and a DedicatedProxy as if the binder had released it.
func newRequest(manifest *kube.Controller, p parent, children []child) *request {
	shown, observed := p.DeepCopy(), section{}
	shown.SetDeletionTimestamp(cmp.Or(p.GetDeletionTimestamp(), new(metav1.Now())))
	if p.kind == kinds.VIPService {
		_ = unstructured.SetNestedField(shown.Object, string(v1alpha1.PhaseRetained), "spec", "phase") // The CRD makes spec an object.
		children = nil
	}
	if p.kind == kinds.DedicatedProxy {
		_ = unstructured.SetNestedField(shown.Object, true, "spec", "released")
	}
	for _, c := range children {
		observed.add(c.Unstructured)
	}
	if p.controller.Style == kinds.Decorator {
		return &request{Controller: manifest, Parent: shown, Object: shown, Attachments: observed, Finalizing: true}
	}
	return &request{Controller: manifest, Parent: shown, Children: observed, Finalizing: true}
}

func (u *Uninstall) call(ctx context.Context, p parent, hook webhook.Operation, asked *request) (answered answer, err error) {
	if _, found := asked.Controller.Spec.Hooks[string(hook)]; !found {
		return answered, nil
	}
	body, err := json.Marshal(asked)
	if err == nil {
		body, err = u.Hooks.Call(ctx, p.controller.Route, string(hook), body)
	}
	if err == nil {
		err = utiljson.Unmarshal(body, &answered)
	}
	return answered, err
}

// update writes the status, labels and annotations, and drops the finalizer if the hook is done.
func update(ctx context.Context, p parent, answered answer) error {
	if answered.Status != nil {
		p.Object["status"] = answered.Status
		updated, err := p.resource.UpdateStatus(ctx, p.Unstructured, metav1.UpdateOptions{})
		if err != nil {
			return err
		}
		p.SetResourceVersion(updated.GetResourceVersion())
	}
	p.SetLabels(changed(p.GetLabels(), answered.Labels))
	p.SetAnnotations(changed(p.GetAnnotations(), answered.Annotations))
	if answered.Finalized {
		p.SetFinalizers(slices.DeleteFunc(p.GetFinalizers(), func(finalizer string) bool { return finalizer == p.controller.Finalizer() }))
	}
	_, err := p.resource.Update(ctx, p.Unstructured, metav1.UpdateOptions{})
	return err
}

// changed sets each key, or removes it where its value is nil.
func changed(values map[string]string, changes map[string]*string) map[string]string {
	for key, value := range changes {
		if delete(values, key); value != nil {
			mak.Set(&values, key, *value)
		}
	}
	return values
}

func (u *Uninstall) deleteOmitted(ctx context.Context, children []child, wanted []*unstructured.Unstructured) (err error) {
	for _, c := range children {
		if c.GetDeletionTimestamp() == nil && !slices.ContainsFunc(wanted, func(w *unstructured.Unstructured) bool {
			return w.GetKind() == c.GetKind() && w.GetName() == c.GetName()
		}) {
			err = errors.Join(err, remove(ctx, u.Client.Resource(c.resource).Namespace(c.GetNamespace()), c.GetName()))
		}
	}
	return err
}

func whatItWaitsFor(p parent) string {
	if object, err := kube.Decode[kinds.Object](p.Unstructured); err == nil {
		if summary := p.kind.SummaryOf(object); summary != nil {
			return summary.Reason + ": " + summary.Message
		}
	}
	return "its claims are being released"
}
