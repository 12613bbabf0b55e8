package binder

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/policy"
)

// namespaces tells a namespace from an earlier one of the same name, which may have been another tenant's.
type namespaces policy.Namespaces

// uid returns "" for a namespace that is not in view.
func (n namespaces) uid(name string) types.UID {
	if namespace := n[name]; namespace != nil {
		return namespace.UID
	}
	return ""
}

// identify returns the UID to record for a namespace. A restore gives every namespace
// a new one, so what comes from a backup belongs to the first that is seen.
func (n namespaces) identify(name string, recorded types.UID, restored bool) types.UID {
	if restored || recorded == "" {
		return n.uid(name)
	}
	return recorded
}

// replaced reports whether another namespace has taken the name of a recorded one.
func (n namespaces) replaced(name string, recorded types.UID) bool {
	return recorded != "" && n.uid(name) != "" && n.uid(name) != recorded
}

// holderOf returns the holder in a record's spec, with the UID of its namespace brought up to date.
func (p *planner) holderOf(record metav1.Object, holder v1alpha1.Source) v1alpha1.Source {
	holder.NamespaceUID = p.namespaces.identify(holder.Namespace, holder.NamespaceUID, p.owner.restored(record))
	return holder
}

// sameNamespace reports whether a claim comes from the very namespace of a holder.
func sameNamespace(holder, claimant v1alpha1.Source) bool {
	return holder.Namespace == claimant.Namespace &&
		(holder.UID == claimant.UID || holder.NamespaceUID == "" || holder.NamespaceUID == claimant.NamespaceUID)
}

// objectName identifies an object, and any that replaces it under a new UID.
type objectName struct{ kind, namespace, name string }

func nameOf(source v1alpha1.Source) objectName {
	return objectName{source.Kind, source.Namespace, source.Name}
}

// sameObject takes an object that replaces a holder, in the same namespace, for the holder.
func sameObject(holder, claimant v1alpha1.Source) bool {
	return nameOf(holder) == nameOf(claimant) && sameNamespace(holder, claimant)
}
