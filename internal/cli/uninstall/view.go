package uninstall

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// view is the cluster as one round sees it. It lists each resource once.
type view struct {
	client dynamic.Interface
	listed map[schema.GroupVersionResource][]*unstructured.Unstructured
}

func newView(client dynamic.Interface) *view { return &view{client: client} }

func (v *view) list(ctx context.Context, resource schema.GroupVersionResource) ([]*unstructured.Unstructured, error) {
	if objects, found := v.listed[resource]; found {
		return objects, nil
	}
	items, err := kube.ListUnstructured(ctx, v.client, resource, "", "")
	if err != nil {
		return nil, err
	}
	objects := make([]*unstructured.Unstructured, len(items))
	for i := range items {
		objects[i] = &items[i]
	}
	mak.Set(&v.listed, resource, objects)
	return objects, nil
}

// child is an object that a parent controls.
type child struct {
	*unstructured.Unstructured
	resource schema.GroupVersionResource
}

// children leaves out Events, which are many and expire by themselves.
func (v *view) children(ctx context.Context, p parent, rules []kube.ResourceRule) ([]child, error) {
	var children []child
	for _, rule := range rules {
		if rule.Resource == "events" {
			continue
		}
		resource := resourceOf(rule.APIVersion, rule.Resource)
		objects, err := v.list(ctx, resource)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			if metav1.IsControlledBy(object, p) &&
				(p.controller.Style == kinds.Composite || object.GetAnnotations()[names.AnnotationDecorator] == p.controller.Name()) {
				children = append(children, child{object, resource})
			}
		}
	}
	return children, nil
}

func (v *view) related(ctx context.Context, rules []webhook.Rule) (section, error) {
	related := section{}
	for _, rule := range rules {
		selector, err := metav1.LabelSelectorAsSelector(cmp.Or(rule.Selector, &metav1.LabelSelector{}))
		if err != nil {
			return nil, err
		}
		objects, err := v.list(ctx, resourceOf(rule.APIVersion, rule.Resource))
		if err != nil {
			return nil, err
		}
		// As in Metacontroller's requests, a kind with no objects is there. A hook takes a missing one for doubt.
		if kind := kinds.Find(rule.Resource); kind != nil {
			related.open(kind.Name, rule.APIVersion)
		}
		for _, object := range objects {
			if namespace := object.GetNamespace(); (rule.Namespace == "" || namespace == "" || namespace == rule.Namespace) &&
				(len(rule.Names) == 0 || slices.Contains(rule.Names, object.GetName())) && selector.Matches(labels.Set(object.GetLabels())) {
				related.add(object)
			}
		}
	}
	return related, nil
}

func resourceOf(apiVersion, resource string) schema.GroupVersionResource {
	return schema.FromAPIVersionAndKind(apiVersion, "").GroupVersion().WithResource(resource)
}

// section holds the children or the related objects of a request, by kind and name.
type section map[string]map[string]*unstructured.Unstructured

func (s section) open(kind, apiVersion string) map[string]*unstructured.Unstructured {
	key := kind + "." + apiVersion
	if s[key] == nil {
		s[key] = map[string]*unstructured.Unstructured{}
	}
	return s[key]
}

func (s section) add(object *unstructured.Unstructured) {
	s.open(object.GetKind(), object.GetAPIVersion())[cache.MetaObjectToName(object).String()] = object
}
