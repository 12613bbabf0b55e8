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

// leftover is a sort of Secret or ConfigMap that outlives its owner on purpose. Anyone can copy a label, so an object is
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
	// workloads go with their parents, but show where the proxies' namespace is.
	workloads = leftover{kube.StatefulSets, names.LabelManaged + "," + names.LabelControllerUID, func(metav1.Object) bool { return true }}
)

// split lists the objects that have the label, as ours and the users'.
func (l leftover) split(ctx context.Context, client dynamic.Interface, namespace string) (ours, theirs []unstructured.Unstructured, err error) {
	labelled, err := kube.ListUnstructured(ctx, client, l.resource, "", l.label)
	for _, object := range labelled {
		if object.GetNamespace() == namespace && l.named(&object) {
			ours = append(ours, object)
		} else {
			theirs = append(theirs, object)
		}
	}
	return ours, theirs, err
}

// locate returns the namespace of the first sort that has an object which a hook wrote. Of several, it prefers the known one.
func locate(ctx context.Context, client dynamic.Interface, known string, written func(metav1.Object) bool, sorts ...leftover) (string, error) {
	for _, sort := range sorts {
		labelled, err := kube.ListUnstructured(ctx, client, sort.resource, "", sort.label)
		if err != nil {
			return known, err
		}
		var namespaces []string
		for _, object := range labelled {
			if sort.named(&object) && written(&object) {
				namespaces = append(namespaces, object.GetNamespace())
			}
		}
		if slices.Contains(namespaces, known) {
			break
		} else if len(namespaces) > 0 {
			return namespaces[0], nil
		}
	}
	return known, nil
}

// Locate corrects settings by what the cluster shows, since the Deployment that had them may be gone.
func Locate(ctx context.Context, client dynamic.Interface, known settings.Settings) (settings.Settings, error) {
	_, err := client.Resource(kinds.ProxyGroup.Resource(settings.OwnAPIGroup)).List(ctx, metav1.ListOptions{Limit: 1})
	if err == nil {
		known.APIGroup = settings.OwnAPIGroup
	}
	// The Binder adopts by label, so that it is an owner shows nothing.
	written := func(object metav1.Object) bool {
		owner := metav1.GetControllerOfNoCopy(object)
		return v1alpha1.AnchorOf(object) != "" || owner != nil && owner.Kind != kinds.Binder.Name && kinds.Find(owner.Kind) != nil
	}
	var proxiesErr, credentialsErr error
	known.Namespace, proxiesErr = locate(ctx, client, known.Namespace, written, workloads, records, certificates)
	known.CredentialsNamespace, credentialsErr = locate(ctx, client, known.CredentialsNamespace, written, credentials)
	return known, errors.Join(ignoreNotFound(err), proxiesErr, credentialsErr)
}

// deleteBinder first gives back what Metacontroller had the Binder adopt for its label, or the garbage collector would take that too.
func (u *Uninstall) deleteBinder(ctx context.Context) error {
	for _, sort := range []leftover{certificates, records} {
		_, theirs, err := sort.split(ctx, u.Client, u.Settings.Namespace)
		for _, object := range theirs {
			if owners := object.GetOwnerReferences(); slices.ContainsFunc(owners, isBinder) {
				object.SetOwnerReferences(slices.DeleteFunc(owners, isBinder))
				_, updateErr := u.Client.Resource(sort.resource).Namespace(object.GetNamespace()).Update(ctx, &object, metav1.UpdateOptions{})
				err = errors.Join(err, ignoreNotFound(updateErr))
			}
		}
		if err != nil {
			return err
		}
	}
	return u.deleteAll(ctx, v1alpha1.Binders)
}

func isBinder(owner metav1.OwnerReference) bool {
	return owner.Kind == kinds.Binder.Name && owner.APIVersion == v1alpha1.GroupVersion.String()
}

// deleteRecords deletes what outlives its owner on purpose, kept certificates too.
func (u *Uninstall) deleteRecords(ctx context.Context) error {
	proxies := u.Settings.Namespace
	err := errors.Join(
		remove(ctx, u.Client.Resource(kube.Secrets).Namespace(proxies), names.DefaultTailnetRecord),
		u.deleteOurs(ctx, credentials, u.Settings.CredentialsNamespace),
		u.deleteOurs(ctx, certificates, proxies),
		u.deleteOurs(ctx, records, proxies))
	if !u.Settings.BesideStock() { // The stock operator's groups may use the same accounts.
		err = errors.Join(err, remove(ctx, u.Client.Resource(kube.Secrets).Namespace(proxies), names.ACMEAccounts))
	}
	for _, kind := range kinds.WithRole(kinds.Record) {
		err = errors.Join(err, u.deleteAll(ctx, kind.Resource(u.Settings.APIGroup)))
	}
	return err
}

func (u *Uninstall) deleteOurs(ctx context.Context, sort leftover, namespace string) error {
	ours, _, err := sort.split(ctx, u.Client, namespace)
	for _, object := range ours {
		err = errors.Join(err, remove(ctx, u.Client.Resource(sort.resource).Namespace(namespace), object.GetName()))
	}
	return err
}
