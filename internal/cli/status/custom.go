package status

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// findCustom looks under our own API group first. If the kind is served there at
// all, an object under the other is the stock operator's.
func findCustom[T any](ctx context.Context, client dynamic.Interface, kind *kinds.Kind, namespace, name string) (object *T, stock bool, err error) {
	if !kind.Namespaced {
		namespace = ""
	}
	own := kind.Resource(settings.OwnAPIGroup)
	// RBAC answers before routing does, so this may be forbidden and not served.
	if object, err = kube.Get[T](ctx, client, own, namespace, name); object != nil || !kind.Moves {
		return object, false, err
	}
	object, err = kube.Get[T](ctx, client, kind.StockResource(), namespace, name)
	_, ownErr := client.Resource(own).List(ctx, metav1.ListOptions{Limit: 1})
	return object, object != nil && ownErr == nil, err
}

func customSubject(ctx context.Context, client dynamic.Interface, kind *kinds.Kind, query Query) ([]*subject, error) {
	object, stock, err := findCustom[kinds.Object](ctx, client, kind, query.Namespace, query.Name)
	switch {
	case err != nil:
		return nil, err
	case object == nil:
		return nil, fmt.Errorf("there is no %s %s", kind.Name, query.Name)
	}
	return []*subject{newCustomSubject(kind, object, stock)}, nil
}

func newCustomSubject(kind *kinds.Kind, object *kinds.Object, stock bool) *subject {
	s := &subject{ObjectMeta: object.ObjectMeta, kind: kind, stock: stock, custom: object}
	if kind == kinds.ProxyGroup {
		s.group = s.Name
	}
	return s
}

// ExplainCustom returns a tree for each custom resource that an installation serves, and that has a summary condition.
func ExplainCustom(ctx context.Context, client dynamic.Interface, installed settings.Settings, now time.Time) ([]*Node, error) {
	var subjects []*subject
	for _, kind := range kinds.Summarized(installed.APIGroup) {
		objects, err := kube.List[kinds.Object](ctx, client, kind.Resource(installed.APIGroup), "", "")
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			subjects = append(subjects, newCustomSubject(kind, object, false))
		}
	}
	known, err := gather(ctx, client, Query{ProxyNamespace: installed.Namespace}, subjects, now)
	if err != nil {
		return nil, err
	}
	return known.trees(subjects), nil
}

// customNode explains a custom resource that is no ProxyGroup.
func (f *facts) customNode(node *Node, s *subject) *Node {
	if own := f.pods[s.UID]; own != nil {
		return own.explain(node, s.Generation, s.kind.SummaryOf(s.custom), loggedIn)
	}
	return summaryNode(node, s.Generation, s.kind.SummaryOf(s.custom))
}

// summaryNode explains a custom resource by its summary condition.
func summaryNode(node *Node, generation int64, summary *metav1.Condition) *Node {
	switch {
	case summary == nil:
		return node.failf(reasons.NotSeen, "it has no status from tailsyncer")
	case summary.ObservedGeneration != generation:
		return node.fail(stale(summary.ObservedGeneration, generation))
	case summary.Status != metav1.ConditionTrue:
		return node.failf(summary.Reason, "%s", summary.Message)
	case reasons.Of(summary.Reason).Severity == reasons.Warning:
		return node.warn(v1alpha1.Problemf(summary.Reason, "%s", summary.Message))
	default:
		return node.fine("%s", summary.Reason)
	}
}
