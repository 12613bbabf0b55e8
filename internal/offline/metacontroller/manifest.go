package metacontroller

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// Manifest is a CompositeController or a DecoratorController.
type Manifest struct {
	Kind     webhook.Style     `json:"kind"`
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		GenerateSelector    bool         `json:"generateSelector"`
		ResyncPeriodSeconds int          `json:"resyncPeriodSeconds"`
		ParentResource      *parentRule  `json:"parentResource"`
		Resources           []parentRule `json:"resources"`
		ChildResources      []childRule  `json:"childResources"`
		Attachments         []childRule  `json:"attachments"`
		Hooks               map[webhook.Operation]*struct {
			Webhook struct {
				URL string `json:"url"`
			} `json:"webhook"`
		} `json:"hooks"`
	} `json:"spec"`

	encoded []byte
}

type resourceRule struct {
	APIVersion string `json:"apiVersion"`
	Resource   string `json:"resource"`
}

func (r resourceRule) resolve(server *apiserver.Server) (*apiserver.Resource, error) {
	if resource := server.ResourceNamed(r.APIVersion, r.Resource); resource != nil {
		return resource, nil
	}
	return nil, fmt.Errorf("the server has no resource %s in %s", r.Resource, r.APIVersion)
}

type parentRule struct {
	resourceRule
	IgnoreStatusChanges bool                  `json:"ignoreStatusChanges"`
	LabelSelector       *metav1.LabelSelector `json:"labelSelector"`
	AnnotationSelector  struct {
		MatchAnnotations map[string]string                 `json:"matchAnnotations"`
		MatchExpressions []metav1.LabelSelectorRequirement `json:"matchExpressions"`
	} `json:"annotationSelector"`
}

type childRule struct {
	resourceRule
	UpdateStrategy struct {
		Method updateMethod `json:"method"`
	} `json:"updateStrategy"`
}

type updateMethod string

const (
	onDelete updateMethod = "OnDelete"
	inPlace  updateMethod = "InPlace"
)

// ParseManifest reads a controller's YAML.
func ParseManifest(text []byte) (*Manifest, error) {
	encoded, err := yaml.ToJSON(text)
	if err != nil {
		return nil, err
	}
	manifest := &Manifest{encoded: encoded}
	if err := json.Unmarshal(encoded, manifest); err != nil {
		return nil, err
	}
	if parent := manifest.Spec.ParentResource; parent != nil {
		manifest.Spec.Resources = []parentRule{*parent}
	}
	if len(manifest.Spec.Resources) == 0 || manifest.Spec.Hooks[webhook.Sync] == nil {
		return nil, errors.New("a controller needs a parent resource and a sync hook")
	}
	return manifest, nil
}

// controller is a manifest and one of its parent resources, resolved against a server.
type controller struct {
	*Manifest
	route     string
	finalizer string
	parent    *apiserver.Resource
	children  []*apiserver.Resource
	methods   map[*apiserver.Resource]updateMethod

	byLabel, byAnnotation labels.Selector
}

func newController(manifest *Manifest, rule parentRule, server *apiserver.Server) (*controller, error) {
	c := &controller{
		Manifest:  manifest,
		finalizer: "metacontroller.io/" + strings.ToLower(string(manifest.Kind)) + "-" + manifest.Metadata.Name,
		methods:   map[*apiserver.Resource]updateMethod{},
	}
	address, err := url.Parse(manifest.Spec.Hooks[webhook.Sync].Webhook.URL)
	if err != nil {
		return nil, err
	}
	c.route = kinds.Route(path.Base(path.Dir(address.Path)))

	for _, rule := range slices.Concat(manifest.Spec.ChildResources, manifest.Spec.Attachments) {
		resource, err := rule.resolve(server)
		if err != nil {
			return nil, err
		}
		method := cmp.Or(rule.UpdateStrategy.Method, onDelete)
		if method != onDelete && method != inPlace {
			return nil, fmt.Errorf("the engine does not know the update method %s", method)
		}
		c.children, c.methods[resource] = append(c.children, resource), method
	}

	var errs [3]error
	c.parent, errs[0] = rule.resolve(server)
	c.byLabel, errs[1] = selectorOrAll(rule.LabelSelector)
	c.byAnnotation, errs[2] = selectorOrAll(&metav1.LabelSelector{
		MatchLabels: rule.AnnotationSelector.MatchAnnotations, MatchExpressions: rule.AnnotationSelector.MatchExpressions,
	})
	return c, errors.Join(errs[:]...)
}

func selectorOrAll(selector *metav1.LabelSelector) (labels.Selector, error) {
	if selector == nil {
		return labels.Everything(), nil
	}
	return metav1.LabelSelectorAsSelector(selector)
}

func (c *controller) has(operation webhook.Operation) bool { return c.Spec.Hooks[operation] != nil }

func (c *controller) resyncPeriod() time.Duration {
	return time.Duration(c.Spec.ResyncPeriodSeconds) * time.Second
}

func (c *controller) selects(parent *apiserver.Object) bool {
	return c.byLabel.Matches(labels.Set(parent.Labels)) && c.byAnnotation.Matches(labels.Set(parent.Annotations))
}

// concerns is also true of a parent that is no longer selected but has yet to be finalized.
func (c *controller) concerns(parent *apiserver.Object) bool {
	return c.selects(parent) || parent.HasFinalizer(c.finalizer)
}
