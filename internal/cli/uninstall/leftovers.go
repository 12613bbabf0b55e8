package uninstall

import (
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// leftover is a sort of object that outlives its parent on purpose. Anyone can copy a label, so an object is
// ours only if it also has the name that we would give it, in the namespace where we would put it.
type leftover struct {
	resource schema.GroupVersionResource
	label    string
	named    func(metav1.Object) bool
}

var (
	certificates = leftover{kube.Secrets, names.LabelBinder, names.IsCertificate}
	records      = leftover{kube.ConfigMaps, names.LabelBinder, names.IsBinderRecord}
	credentials  = leftover{kube.Secrets, names.LabelTailnet, func(secret metav1.Object) bool {
		return secret.GetName() == names.TailnetCopy(secret.GetLabels()[names.LabelTailnet])
	}}
	// workloads are deleted with their parents. They are listed only to find the proxies' namespace.
	workloads = leftover{kube.StatefulSets, names.LabelManaged + "," + names.LabelControllerUID, func(metav1.Object) bool { return true }}
)

func (l leftover) labelled(r *kube.Reader) []*unstructured.Unstructured {
	return kube.Select[unstructured.Unstructured](r, l.resource, "", l.label)
}

func (l leftover) isOurs(object metav1.Object, namespace string) bool {
	return object.GetNamespace() == namespace && l.named(object)
}

// Locate corrects settings by what the cluster shows, since the Deployment that had them may be gone.
func Locate(ctx context.Context, client dynamic.Interface, known settings.Settings) (settings.Settings, error) {
	r := kube.NewReader(ctx, client)
	if r.Serves(kinds.ProxyGroup.Resource(settings.OwnAPIGroup)) {
		known.APIGroup = settings.OwnAPIGroup
	}
	known.Namespace = locate(r, known.Namespace, workloads, records, certificates)
	known.CredentialsNamespace = locate(r, known.CredentialsNamespace, credentials)
	return known, r.Err()
}

// locate returns the namespace of the first sort that has an object which a hook wrote. Of several, it prefers the known one.
func locate(r *kube.Reader, known string, sorts ...leftover) string {
	for _, sort := range sorts {
		var namespaces []string
		for _, object := range sort.labelled(r) {
			if sort.named(object) && writtenByHook(object) {
				namespaces = append(namespaces, object.GetNamespace())
			}
		}
		if slices.Contains(namespaces, known) {
			break
		} else if len(namespaces) > 0 {
			return namespaces[0]
		}
	}
	return known
}

// writtenByHook does not count an owner reference to the Binder, which adopts any object that has its label.
func writtenByHook(object metav1.Object) bool {
	parent := metav1.GetControllerOfNoCopy(object)
	return v1alpha1.AnchorOf(object) != "" || parent != nil && parent.Kind != kinds.Binder.Name && kinds.Find(parent.Kind) != nil
}

// deleteBinder first frees the users' objects that the Binder adopted for their label, or the garbage collector would delete them too.
func (u *Uninstall) deleteBinder(ctx context.Context) (err error) {
	r := kube.NewReader(ctx, u.Client)
	for _, sort := range []leftover{certificates, records} {
		for _, object := range sort.labelled(r) {
			if owners := object.GetOwnerReferences(); slices.ContainsFunc(owners, isBinder) && !sort.isOurs(object, u.Settings.Namespace) {
				object.SetOwnerReferences(slices.DeleteFunc(owners, isBinder))
				_, updateErr := u.Client.Resource(sort.resource).Namespace(object.GetNamespace()).Update(ctx, object, metav1.UpdateOptions{})
				err = errors.Join(err, ignoreNotFound(updateErr))
			}
		}
	}
	if err = errors.Join(err, r.Err()); err != nil {
		return err
	}
	return u.deleteAll(ctx, v1alpha1.Binders)
}

func isBinder(owner metav1.OwnerReference) bool {
	return owner.Kind == kinds.Binder.Name && owner.APIVersion == v1alpha1.GroupVersion.String()
}

// deleteRecords deletes what outlives its parent on purpose, kept certificates too.
func (u *Uninstall) deleteRecords(ctx context.Context) error {
	proxies := u.Settings.Namespace
	err := errors.Join(
		u.remove(ctx, kube.Secrets, proxies, names.DefaultTailnetRecord),
		u.deleteOurs(ctx, credentials, u.Settings.CredentialsNamespace),
		u.deleteOurs(ctx, certificates, proxies),
		u.deleteOurs(ctx, records, proxies))
	if !u.Settings.BesideStock() { // The stock operator's groups may use the same accounts.
		err = errors.Join(err, u.remove(ctx, kube.Secrets, proxies, names.ACMEAccounts))
	}
	for _, kind := range kinds.WithRole(kinds.Record, kinds.Message) {
		err = errors.Join(err, u.deleteAll(ctx, kind.Resource(u.Settings.APIGroup)))
	}
	return err
}

func (u *Uninstall) deleteOurs(ctx context.Context, sort leftover, namespace string) (err error) {
	r := kube.NewReader(ctx, u.Client)
	for _, object := range sort.labelled(r) {
		if sort.isOurs(object, namespace) {
			err = errors.Join(err, u.remove(ctx, sort.resource, namespace, object.GetName()))
		}
	}
	return errors.Join(err, r.Err())
}
