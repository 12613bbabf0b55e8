package proxyset

import (
	"encoding/json"
	"slices"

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

// comparedKinds are those of [Children.find].
var comparedKinds = []string{"StatefulSet", "Secret", "ConfigMap", "ServiceAccount", "Role", "RoleBinding", "Service", "NetworkPolicy"}

// Refused reports the objects of some parts that the cluster will not create or update, and the
// replicas that do not load their config. The objects must have passed [Set.Mark].
func (s Set) Refused(tracker *unapplied.Tracker, parts ...Part) Part {
	var differences []unapplied.Difference
	for _, part := range parts {
		for _, wanted := range part.Objects {
			kind, name := kindOf(wanted), wanted.GetName()
			if !slices.Contains(comparedKinds, kind) || s.Foreign(kind, name) != nil {
				continue
			}
			difference := unapplied.Difference{Kind: kind, Name: s.Namespace + "/" + name}
			if observed := s.Children.find(kind, s.Namespace, name); observed == nil {
				differences = append(differences, difference)
			} else if markOf(wanted) != "" && markOf(wanted) != markOf(observed) {
				difference.Version = observed.GetResourceVersion()
				differences = append(differences, difference)
			}
		}
	}
	for _, r := range s.Wanted() {
		if s.missedConfig(r) {
			differences = append(differences, unapplied.MissedConfig(s.Namespace+"/"+r.Name, r.configSecret.ResourceVersion))
		}
	}

	lasting, due := tracker.Lasting(s.Parent.GetUID(), differences, s.Parent.Conditions, s.Now)
	part := Part{Due: due}
	for _, difference := range lasting {
		if problem := difference.Problem(); problem.Reason == reasons.ConfigNotLoaded && part.Conditions == nil {
			part.Conditions = append(part.Conditions, conditions.False(conditionConfigLoaded, problem))
			part = part.DueBy(s.nextReload())
		}
		if difference.Kind == "StatefulSet" && difference.Version != "" {
			// Its Pods run on as they were.
			part.Warnings = append(part.Warnings, difference.Problem())
		} else if part.Problem == nil {
			part.Problem = difference.Problem()
		}
	}
	return part
}

// Mark notes on objects what they ask for, so that [Set.Refused] can tell a write that an
// admission policy changed from one that it refused: the note gets through only with the write.
// An object is spared the note until it first differs, which takes a write anyway.
func (s Set) Mark(objects ...metav1.Object) {
	for _, wanted := range objects {
		observed := s.Children.find(kindOf(wanted), s.Namespace, wanted.GetName())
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
