package proxyset

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/unapplied"
)

// annotationAsked holds a digest of what the last write of a child asked for.
const annotationAsked = "tailsyncer.dev/asked"

// Mark gives objects annotationAsked, which gets through only with their write. That tells a write
// that an admission policy changed from one that it refused. An object is spared the annotation
// until it first differs from the observed one, which takes a write anyway.
func (in Inventory) Mark(objects ...metav1.Object) {
	for _, wanted := range objects {
		observed := in.Children.Find(kindOf(wanted), in.namespace, wanted.GetName())
		content := contentOf(wanted)
		if observed == nil || content == nil {
			continue
		}
		if markOf(observed) == "" && contentOf(observed) != nil && unapplied.Covers(contentOf(observed), content) {
			continue
		}
		text, _ := json.Marshal(content) // A Kubernetes type always marshals.
		wanted.SetAnnotations(labels.Merge(wanted.GetAnnotations(), labels.Set{annotationAsked: names.Digest(16, string(text))}))
	}
}

func markOf(object metav1.Object) string { return object.GetAnnotations()[annotationAsked] }

// contentOf returns the part of an object that the proxies depend on, or nil if it only has to exist.
func contentOf(object metav1.Object) any {
	switch object := object.(type) {
	case *corev1.Secret:
		if object.Labels[names.LabelSecretType] == kubetypes.LabelSecretTypeConfig {
			return &corev1.Secret{Data: object.Data}
		}
	case *corev1.ConfigMap:
		return &corev1.ConfigMap{Data: object.Data, BinaryData: object.BinaryData}
	case *rbacv1.Role:
		return &rbacv1.Role{Rules: object.Rules}
	case *networkingv1.NetworkPolicy:
		return &object.Spec
	case *appsv1.StatefulSet:
		return &object.Spec
	}
	return nil
}

// differences returns the objects that are missing, or that lack the write that [Inventory.Mark] has marked.
func (in Inventory) differences(objects []metav1.Object) []unapplied.Difference {
	objects = slices.DeleteFunc(objects, func(wanted metav1.Object) bool {
		return !slices.Contains(namedKinds, kindOf(wanted)) || in.Foreign(kindOf(wanted), wanted.GetName()) != nil
	})
	return Differences(objects, in.Children.Find, func(wanted, observed metav1.Object) bool {
		return markOf(wanted) == "" || markOf(wanted) == markOf(observed)
	})
}

// Differences returns the wanted objects that are not found among the children, or whose last write was not applied.
func Differences(objects []metav1.Object, find func(kind, namespace, name string) metav1.Object,
	applied func(wanted, observed metav1.Object) bool,
) (found []unapplied.Difference) {
	for _, wanted := range objects {
		difference := unapplied.Difference{Kind: kindOf(wanted), Name: wanted.GetNamespace() + "/" + wanted.GetName()}
		if observed := find(difference.Kind, wanted.GetNamespace(), wanted.GetName()); observed == nil {
			found = append(found, difference)
		} else if !applied(wanted, observed) {
			difference.Version = observed.GetResourceVersion()
			found = append(found, difference)
		}
	}
	return found
}

// refusedWrites reports the differences that have lasted.
func refusedWrites(lasting []unapplied.Difference, now time.Time) (part Part) {
	for _, difference := range lasting {
		problem := difference.Problem()
		if problem.Reason == reasons.ConfigNotLoaded && part.Conditions == nil {
			part.Conditions = append(part.Conditions, conditions.False(conditionConfigLoaded, problem))
			part.Due = now.Truncate(reloadInterval).Add(reloadInterval)
		}
		if difference.Kind == "StatefulSet" && difference.Version != "" {
			part.Warnings = append(part.Warnings, problem) // Its Pods run on as they were.
		} else {
			part.Problem = cmp.Or(part.Problem, problem)
		}
	}
	return part
}

// A proxy reads its config when it starts, and watches the file only once it has logged in.
// It misses a change in between, and after that it reloads only other bytes. So:
//
//  1. Count a replica that reports other settings than its config Secret has as a difference.
//  2. When that has lasted, make conditionConfigLoaded false.
//  3. While it is false, give the replica's file other padding at each reloadInterval.
const (
	// conditionConfigLoaded is present only while it is false.
	conditionConfigLoaded = "ConfigLoaded"

	reloadInterval = 30 * time.Second
	paddings       = 16
)

func missedConfigs(namespace string, replicas []progress) (found []unapplied.Difference) {
	for _, r := range replicas {
		if r.missedConfig {
			found = append(found, unapplied.MissedConfig(namespace+"/"+r.Name, r.configSecret.ResourceVersion))
		}
	}
	return found
}

// padding returns how many spaces end a replica's config file. They stay once it has reloaded, which saves a write.
func padding(r progress, now time.Time) int {
	if !r.mustReload {
		return r.Config.Padding
	}
	return 1 + int(now.Unix()/int64(reloadInterval.Seconds())%paddings)
}
