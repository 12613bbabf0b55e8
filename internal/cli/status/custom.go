package status

import (
	"context"
	"fmt"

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
	s := &subject{ObjectMeta: object.ObjectMeta, kind: kind, stock: stock, summary: kind.SummaryOf(object)}
	if kind == kinds.ProxyGroup {
		s.group = s.Name
	}
	return []*subject{s}, nil
}

// summaryNode explains a custom resource by its summary condition.
func summaryNode(node *Node, summary *metav1.Condition) *Node {
	switch {
	case summary == nil:
		return node.failf(reasons.NotSeen, "it has no status from tailsyncer")
	case summary.Status != metav1.ConditionTrue:
		return node.failf(summary.Reason, "%s", summary.Message)
	case reasons.Of(summary.Reason).Severity == reasons.Warning:
		return node.warn(v1alpha1.Problemf(summary.Reason, "%s", summary.Message))
	default:
		return node.fine("%s", summary.Reason)
	}
}
