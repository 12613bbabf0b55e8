package webhook

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Rule selects related objects. Metacontroller caches a parent's rules by UID
// and generation, and tries every rule of every parent on each related event:
// depend on identity and spec alone, and keep rules few.
type Rule struct {
	resourceRule
	Namespace string                `json:"namespace,omitempty"`
	Names     []string              `json:"names,omitempty"`
	Selector  *metav1.LabelSelector `json:"labelSelector,omitempty"`

	matchesNothing bool
}

type resourceRule struct {
	APIVersion string `json:"apiVersion"`
	Resource   string `json:"resource"`
}

func ruleFor(resource schema.GroupVersionResource) resourceRule {
	return resourceRule{resource.GroupVersion().String(), resource.Resource}
}

// All selects every object of a resource.
func All(resource schema.GroupVersionResource) Rule {
	return Rule{resourceRule: ruleFor(resource)}
}

// Named selects objects by name. With no names it selects nothing, where
// Metacontroller would select everything.
func Named(resource schema.GroupVersionResource, names ...string) Rule {
	return Rule{resourceRule: ruleFor(resource), Names: names, matchesNothing: len(names) == 0}
}

// Labelled selects the objects that have all the labels.
func Labelled(resource schema.GroupVersionResource, labels map[string]string) Rule {
	return Rule{resourceRule: ruleFor(resource), Selector: &metav1.LabelSelector{MatchLabels: labels}}
}

// WithLabel selects the objects that have a label key, whatever its value.
func WithLabel(resource schema.GroupVersionResource, key string) Rule {
	return matching(resource, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpExists})
}

// WithLabelIn selects the objects whose label has one of the values.
func WithLabelIn(resource schema.GroupVersionResource, key string, values ...string) Rule {
	rule := matching(resource, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: values})
	rule.matchesNothing = len(values) == 0
	return rule
}

func matching(resource schema.GroupVersionResource, requirements ...metav1.LabelSelectorRequirement) Rule {
	return Rule{resourceRule: ruleFor(resource), Selector: &metav1.LabelSelector{MatchExpressions: requirements}}
}

// Without narrows a rule to the objects that lack a label key or, if values are given, have none of them.
func (r Rule) Without(key string, values ...string) Rule {
	requirement := metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpNotIn, Values: values}
	if len(values) == 0 {
		requirement.Operator = metav1.LabelSelectorOpDoesNotExist
	}
	r.Selector = cmp.Or(r.Selector.DeepCopy(), &metav1.LabelSelector{})
	r.Selector.MatchExpressions = append(r.Selector.MatchExpressions, requirement)
	return r
}

// In pins the rule to a namespace.
func (r Rule) In(namespace string) Rule {
	r.Namespace = namespace
	return r
}

type customizeResponse struct {
	RelatedResources []Rule `json:"relatedResources"`
}

func customizeWire(rules []Rule) customizeResponse {
	response := customizeResponse{RelatedResources: []Rule{}}
	for _, rule := range rules {
		switch same := slices.IndexFunc(response.RelatedResources, rule.differsOnlyInNames); {
		case rule.matchesNothing:
		case same >= 0:
			response.RelatedResources[same].Names = slices.Concat(response.RelatedResources[same].Names, rule.Names)
		default:
			response.RelatedResources = append(response.RelatedResources, rule)
		}
	}
	return response
}

// differsOnlyInNames finds the rules that can be sent as one. Metacontroller lists a whole namespace for each.
func (r Rule) differsOnlyInNames(other Rule) bool {
	return r.resourceRule == other.resourceRule && r.Namespace == other.Namespace &&
		len(r.Names) > 0 && len(other.Names) > 0 && r.Selector == nil && other.Selector == nil
}
