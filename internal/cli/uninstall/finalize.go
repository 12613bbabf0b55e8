package uninstall

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/compositecontrollers"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// answer has the fields of a customize or finalize answer, in either style.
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
// would, except that it writes no child but a lost copy of credentials.
// It returns what the parent waits for, or "".
func (u *Uninstall) step(ctx context.Context, cluster *view, p parent) (waiting string, err error) {
	if !p.stays() && p.GetDeletionTimestamp() == nil {
		return "it is being deleted", u.remove(ctx, p.resource, p.GetNamespace(), p.GetName())
	}
	manifest := kube.Shipped[kube.Controller](cluster.Reader, compositecontrollers.Files, p.controller.Route+".yaml")[0]
	children := cluster.children(p, manifest.Children())
	asked := newRequest(manifest, p, children)
	customized, err := u.call(ctx, p, webhook.Customize, asked)
	if err != nil {
		return "", err
	}
	// This also fails if the children could not be read.
	if asked.Related, err = cluster.related(customized.Rules); err != nil {
		return "", err
	}
	answered, err := u.call(ctx, p, webhook.Finalize, asked)
	if err != nil {
		return "", err
	}

	// The status goes first. It may record a device whose only other record is a child that is deleted next.
	if err := u.update(ctx, p, answered); err != nil {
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

// restoreCopy makes a Tailnet's copy of its credentials again, without which the objects on that tailnet cannot be finalized.
func (u *Uninstall) restoreCopy(ctx context.Context, tailnet parent, secrets []*unstructured.Unstructured) error {
	for _, secret := range secrets {
		secret.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(tailnet, tailnet.GroupVersionKind())})
		if _, err := kube.Create(ctx, u.Client, kube.Secrets, secret); err != nil && !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
	return nil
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
func (u *Uninstall) update(ctx context.Context, p parent, answered answer) error {
	objects := u.Client.Resource(p.resource).Namespace(p.GetNamespace())
	if answered.Status != nil {
		p.Object["status"] = answered.Status
		updated, err := objects.UpdateStatus(ctx, p.Unstructured, metav1.UpdateOptions{})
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
	_, err := objects.Update(ctx, p.Unstructured, metav1.UpdateOptions{})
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
			err = errors.Join(err, u.remove(ctx, c.resource, c.GetNamespace(), c.GetName()))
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
