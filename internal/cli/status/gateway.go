package status

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// routing are the kinds of Gateway API, other than Gateway, in whose status we write.
var routing = []*kinds.Kind{kinds.GatewayClass, kinds.HTTPRoute, kinds.GRPCRoute}

// Routing describes the GatewayClasses that are ours, and the routes that have a Gateway of ours. Of one namespace, it describes no class.
func Routing(r *kube.Reader, config settings.Settings, namespace string) []*Object {
	which := slices.DeleteFunc(slices.Clone(routing), func(kind *kinds.Kind) bool { return namespace != "" && !kind.Namespaced })
	return slices.DeleteFunc(Objects(r, config, namespace, which...), func(o *Object) bool { return !o.asks })
}

// entry is what we have written of a route for one of its Gateways.
type entry struct {
	gateway    string
	conditions []metav1.Condition
}

// describeGatewayAPI fills in what an object of Gateway API says of itself.
func (o *Object) describeGatewayAPI(r *kube.Reader, item *unstructured.Unstructured) {
	switch o.Kind {
	case kinds.GatewayClass:
		class := kube.As[gatewayapi.GatewayClass](r, item)
		o.asks, o.Summary = class.IsOurs(), meta.FindStatusCondition(class.Status.Conditions, gatewayapi.ConditionAccepted)
	case kinds.Gateway:
		gateway := kube.As[gatewayapi.Gateway](r, item)
		o.digest, o.ready = asks.GatewayDigest(gateway), meta.IsStatusConditionTrue(gateway.Status.Conditions, gatewayapi.ConditionProgrammed)
		// A tenant may not read the class. The finalizer then tells.
		o.asks = o.Seen() || kube.One[gatewayapi.GatewayClass](r.Fork(), gatewayapi.GatewayClasses, "", gateway.Spec.GatewayClassName).IsOurs()
		if o.asks {
			o.Group = names.Normalize(o.Annotations[names.AnnotationProxyGroup])
		}
	default:
		for _, parent := range kube.As[gatewayapi.AnyRoute](r, item).Status.Parents {
			if parent.IsOurs() {
				o.asks, o.entries = true, append(o.entries, entry{parent.ParentRef.From(o.Namespace).String(), parent.Conditions})
			}
		}
	}
}

// problems returns what the conditions tell of. All are good when true, but for PartiallyInvalid.
func (e entry) problems() (problems []*v1alpha1.Problem) {
	for _, condition := range e.conditions {
		if (condition.Status == metav1.ConditionTrue) == (condition.Type == gatewayapi.ConditionPartiallyInvalid) {
			message := strings.TrimSuffix(condition.Message, reasons.FixerNote(condition.Reason))
			problems = append(problems, &v1alpha1.Problem{Reason: condition.Reason, Message: message})
		} else if condition.Type == gatewayapi.ConditionAccepted {
			// The lines after the first are warnings.
			problems = append(problems, problemLines(condition.Message)...)
		}
	}
	return problems
}

// RouteProblems returns what a route was told by any of its Gateways, each once.
func (o *Object) RouteProblems() (problems []*v1alpha1.Problem) {
	for _, e := range o.entries {
		for _, problem := range e.problems() {
			if !slices.ContainsFunc(problems, func(earlier *v1alpha1.Problem) bool { return *earlier == *problem }) {
				problems = append(problems, problem)
			}
		}
	}
	return problems
}

// routingNode explains a GatewayClass, or a route as far as its Gateways. Each of those has a tree of its own.
func routingNode(root *Node, o *Object) *Node {
	switch {
	case o.Kind == kinds.GatewayClass && o.asks:
		return root.sumUp(o.Verdict())
	case o.Kind == kinds.GatewayClass:
		return root.unknown("it belongs to another controller")
	case !o.asks:
		return root.unknown("none of its Gateways is tailsyncer's, or they have not been picked up")
	}
	for _, e := range o.entries {
		node := newNode(kinds.Gateway.Name, e.gateway)
		accepted := cmp.Or(meta.FindStatusCondition(e.conditions, gatewayapi.ConditionAccepted), &metav1.Condition{})
		if accepted.ObservedGeneration != o.Generation {
			node.fail(stale(accepted.ObservedGeneration, o.Generation))
		}
		isWarning := func(problem *v1alpha1.Problem) bool { return reasons.Of(problem.Reason).Severity == reasons.Warning }
		for _, problem := range slices.DeleteFunc(e.problems(), isWarning) {
			node.fail(problem)
		}
		for _, problem := range e.problems() {
			if isWarning(problem) {
				node.warn(problem)
			}
		}
		if node.State == OK {
			node.fine("takes the route")
		}
		root.add(node)
	}
	return root
}
