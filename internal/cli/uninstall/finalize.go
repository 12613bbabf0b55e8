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
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// answer has the fields of a customize or finalize answer, in either style.
type answer struct {
	Rules       []webhook.Rule               `json:"relatedResources"`
	Status      any                          `json:"status"`
	Children    []*unstructured.Unstructured `json:"children"`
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
	manifest := manifestOf(cluster, p.controller)
	children := cluster.children(p, manifest.Children())
	answered, err := u.finalize(ctx, cluster, p, newRequest(manifest, p, children))
	if err != nil {
		return "", err
	}

	// The status goes first. It may record a device whose only other record is a child that is deleted next.
	if err := u.update(ctx, p, answered); err != nil {
		return "", err
	}
	if err := u.deleteOmitted(ctx, children, answered.Children); err != nil || answered.Finalized {
		return "", err
	}
	if p.kind == kinds.Tailnet && len(children) == 0 {
		err = u.restoreCopy(ctx, p, answered.Children)
	}
	return whatItWaitsFor(p), err
}

func manifestOf(cluster *view, controller kinds.Controller) *kube.Controller {
	return kube.Shipped[kube.Controller](cluster.Reader, compositecontrollers.Files, controller.File())[0]
}

// finalize calls a parent's finalize hook, and stands in for the other controllers that the hook would wait for.
func (u *Uninstall) finalize(ctx context.Context, cluster *view, p parent, asked *request) (answer, error) {
	if p.stays() {
		cluster.addAnswers(p, asked.Attachments)
	}
	answered, err := u.ask(ctx, cluster, p.controller, webhook.Finalize, asked)
	if err != nil {
		return answered, err
	}
	// No Shard is left to tell a user's object that its names are free, and it need not know: each record releases its own.
	if p.stays() {
		return answer{Status: answered.Status, Labels: removals(ourLabels), Annotations: removals(ourAnnotations), Finalized: true}, nil
	}

	// With no Binder, a VIPService asks a NameWatch which cluster and tailnet it is on.
	i := slices.IndexFunc(answered.Children, func(c *unstructured.Unstructured) bool { return c.GetKind() == kinds.NameWatch.Name })
	if i < 0 {
		return answered, nil
	}
	watch, watcher := answered.Children[i], kinds.NameWatch.Controllers[0]
	watch.SetUID(p.GetUID())
	question := &request{Controller: manifestOf(cluster, watcher), Parent: watch, Children: section{}}
	found, err := u.ask(ctx, cluster, watcher, webhook.Sync, question)
	if err != nil {
		return answered, err
	}
	watch.Object["status"] = found.Status
	asked.Children.add(watch)
	return u.ask(ctx, cluster, p.controller, webhook.Finalize, asked)
}

// ask calls a hook with the related objects that its controller asks for.
func (u *Uninstall) ask(ctx context.Context, cluster *view, c kinds.Controller, hook webhook.Operation, asked *request) (answer, error) {
	customized, err := u.call(ctx, c, webhook.Customize, asked)
	if err != nil {
		return answer{}, err
	}
	// This also fails if the children could not be read.
	if asked.Related, err = cluster.related(customized.Rules); err != nil {
		return answer{}, err
	}
	return u.call(ctx, c, hook, asked)
}

// What we write on a user's Ingress or Service, besides its status and a finalizer. Earlier releases wrote the keys that are spelt out.
var (
	ourLabels      = []string{names.LabelMarked, "tailsyncer.dev/ungrouped"}
	ourAnnotations = []string{
		names.AnnotationStatus, names.AnnotationHealth, names.AnnotationExternalName, names.AnnotationReadmit, names.AnnotationFence,
		"tailsyncer.dev/ungrouped-fence", "tailsyncer.dev/recalled",
	}
)

// hasTraces reports whether a user's object has something of ours that may be there without its controller's finalizer.
func hasTraces(object metav1.Object) bool {
	has := func(values map[string]string, keys []string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return values[key] != "" })
	}
	return has(object.GetLabels(), ourLabels) || has(object.GetAnnotations(), ourAnnotations) ||
		slices.ContainsFunc(object.GetFinalizers(), kinds.IsRetiredFinalizer)
}

func removals(keys []string) map[string]*string {
	changes := map[string]*string{}
	for _, key := range keys {
		changes[key] = nil
	}
	return changes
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

func (u *Uninstall) call(ctx context.Context, c kinds.Controller, hook webhook.Operation, asked *request) (answered answer, err error) {
	if _, found := asked.Controller.Spec.Hooks[string(hook)]; !found {
		return answered, nil
	}
	body, err := json.Marshal(asked)
	if err == nil {
		body, err = u.Hooks.Call(ctx, c.Route, string(hook), body)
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
		p.SetFinalizers(slices.DeleteFunc(p.GetFinalizers(), func(finalizer string) bool {
			return finalizer == p.controller.Finalizer() || kinds.IsRetiredFinalizer(finalizer)
		}))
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
