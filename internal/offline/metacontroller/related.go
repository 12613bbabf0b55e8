package metacontroller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// relatedRules is a customize hook's answer. The real cache also forgets it
// after 20 minutes, which no hook may count on.
type relatedRules struct {
	uid        types.UID
	generation int64
	rules      []relatedRule
}

type relatedRule struct {
	resourceRule
	Namespace     string                `json:"namespace"`
	Names         []string              `json:"names"`
	LabelSelector *metav1.LabelSelector `json:"labelSelector"`

	resource *apiserver.Resource
	selector labels.Selector
	// terms find at least the objects that the rule matches.
	terms []apiserver.Term
}

// rules calls the customize hook once for each UID and generation.
func (m *Metacontroller) rules(ctx context.Context, p *parent, object *apiserver.Object) ([]relatedRule, error) {
	if !p.controller.has(webhook.Customize) {
		return nil, nil
	}
	if cached := p.related; cached != nil && cached.uid == object.UID && cached.generation == object.Generation {
		return cached.rules, nil
	}
	request := slices.Concat([]byte(`{"controller":`), p.controller.encoded, []byte(`,"parent":`), object.JSON(), []byte(`}`))
	body, err := m.options.Call(ctx, p.controller.route, webhook.Customize, request)
	var response struct {
		Rules []relatedRule `json:"relatedResources"`
	}
	if err == nil {
		err = json.Unmarshal(body, &response, json.RejectUnknownMembers(true))
	}
	for i := range response.Rules {
		err = errors.Join(err, response.Rules[i].compile(m.options.Server))
	}
	if err != nil {
		m.setRules(p, nil)
		return nil, fmt.Errorf("customize hook: %w", err)
	}
	m.setRules(p, &relatedRules{object.UID, object.Generation, response.Rules})
	return response.Rules, nil
}

func (m *Metacontroller) setRules(p *parent, related *relatedRules) {
	before, after := p.related.terms(), related.terms()
	p.related = related
	if slices.Equal(before, after) {
		return
	}
	for _, term := range before {
		m.interested[term] = slices.DeleteFunc(m.interested[term], func(other *parent) bool { return other == p })
	}
	for _, term := range after {
		m.interested[term] = append(m.interested[term], p)
	}
}

func (r *relatedRules) terms() (terms []apiserver.Term) {
	if r == nil {
		return nil
	}
	for _, rule := range r.rules {
		terms = append(terms, rule.terms...)
	}
	return terms
}

func (r *relatedRules) match(object *apiserver.Object) bool {
	return slices.ContainsFunc(r.rules, func(rule relatedRule) bool { return rule.matches(object) })
}

func (r *relatedRule) compile(server *apiserver.Server) (err error) {
	if len(r.Names) > 0 && r.LabelSelector != nil {
		return fmt.Errorf("a rule for %s has both names and a label selector", r.Resource)
	}
	if r.resource, err = r.resolve(server); err != nil {
		return err
	}
	if r.selector, err = selectorOrAll(r.LabelSelector); err != nil {
		return err
	}
	r.terms = termsOf(r.resource, r.selector)
	if len(r.Names) > 0 {
		r.terms = nil
		for _, name := range r.Names {
			r.terms = append(r.terms, r.resource.Named(name))
		}
	}
	return nil
}

// termsOf returns terms that find at least what a selector matches.
func termsOf(resource *apiserver.Resource, selector labels.Selector) (terms []apiserver.Term) {
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		if requirement.Operator() == selection.Exists {
			return []apiserver.Term{resource.WithLabelKey(requirement.Key())}
		}
		if requirement.Operator() == selection.Equals || requirement.Operator() == selection.In {
			for _, value := range requirement.ValuesUnsorted() {
				terms = append(terms, resource.WithLabel(requirement.Key(), value))
			}
			return terms
		}
	}
	return []apiserver.Term{resource.Any()}
}

func (r *relatedRule) matches(object *apiserver.Object) bool {
	return object.Resource == r.resource &&
		(r.Namespace == "" || !r.resource.Namespaced || r.Namespace == object.Namespace) &&
		(len(r.Names) == 0 || slices.Contains(r.Names, object.Name)) &&
		r.selector.Matches(labels.Set(object.Labels))
}

func (m *Metacontroller) relatedObjects(rules []relatedRule) *objectSet {
	related := &objectSet{}
	for _, rule := range rules {
		related.open(rule.resource)
		for _, term := range rule.terms {
			for _, object := range m.cache.Find(term) {
				if rule.matches(object) {
					related.add(object)
				}
			}
		}
	}
	return related
}
