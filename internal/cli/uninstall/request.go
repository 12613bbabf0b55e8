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

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// The code here puts together the requests that Metacontroller would send.

// request has the fields of a request to a composite's hook and to a decorator's.
type request struct {
	Controller  *kube.Controller           `json:"controller"`
	Parent      *unstructured.Unstructured `json:"parent"`
	Object      *unstructured.Unstructured `json:"object"`
	Children    section                    `json:"children"`
	Attachments section                    `json:"attachments"`
	Related     section                    `json:"related"`
	Finalizing  bool                       `json:"finalizing"`
}

// newRequest makes the parent look as if it were being deleted for good. A VIPService also looks as if nothing
// wanted its name or its certificate, and a DedicatedProxy as if the binder had released it.
func newRequest(manifest *kube.Controller, p parent, children []child) *request {
	shown, observed := p.DeepCopy(), section{}
	shown.SetDeletionTimestamp(cmp.Or(p.GetDeletionTimestamp(), new(metav1.Now())))
	if p.kind == kinds.VIPService {
		_ = unstructured.SetNestedField(shown.Object, string(v1alpha1.PhaseRetained), "spec", "phase") // The CRD makes spec an object.
		children = nil
	}
	if p.kind == kinds.DedicatedProxy {
		_ = unstructured.SetNestedField(shown.Object, true, "spec", "released")
	}
	for _, c := range children {
		observed.add(c.Unstructured)
	}
	if p.controller.Style == kinds.Decorator {
		return &request{Controller: manifest, Parent: shown, Object: shown, Attachments: observed, Finalizing: true}
	}
	return &request{Controller: manifest, Parent: shown, Children: observed, Finalizing: true}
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

// view is the cluster as one round sees it. It lists each resource once.
type view struct {
	*kube.Reader
	listed map[schema.GroupVersionResource][]*unstructured.Unstructured
}

func newView(ctx context.Context, client dynamic.Interface) *view {
	return &view{kube.NewReader(ctx, client), map[schema.GroupVersionResource][]*unstructured.Unstructured{}}
}

func (v *view) list(resource schema.GroupVersionResource) []*unstructured.Unstructured {
	if _, found := v.listed[resource]; !found {
		v.listed[resource] = kube.All[unstructured.Unstructured](v.Reader, resource)
	}
	return v.listed[resource]
}

// child is an object that a parent controls.
type child struct {
	*unstructured.Unstructured
	resource schema.GroupVersionResource
}

func (v *view) children(p parent, rules []kube.ResourceRule) (children []child) {
	for _, rule := range rules {
		resource := resourceOf(rule.APIVersion, rule.Resource)
		for _, object := range v.list(resource) {
			if metav1.IsControlledBy(object, p) {
				children = append(children, child{object, resource})
			}
		}
	}
	return children
}

// addAnswers tells a user's object of the names and the device that the records have for it, by which its hook knows
// our part of its status. Its own Answers and Exposures have no finalizer, and are gone if their CRDs were deleted.
func (v *view) addAnswers(p parent, attachments section) {
	add := func(verdict v1alpha1.Verdict) {
		answer := &unstructured.Unstructured{Object: map[string]any{"body": v1alpha1.Pack(verdict)}}
		answer.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kinds.Answer.Name))
		answer.SetNamespace(p.GetNamespace())
		answer.SetName(names.Answer(p.GetName(), p.GetUID(), verdict.Subject))
		attachments.add(answer)
	}
	for _, record := range v.list(v1alpha1.VIPServices) {
		_, claimed := record.GetLabels()[names.SourceLabel(p.GetUID())]
		if claimed && kube.As[v1alpha1.VIPService](v.Reader, record).Spec.IsFor(p.GetUID()) {
			add(v1alpha1.Verdict{Subject: record.GetName(), Held: true})
		}
	}
	proxyName := names.DedicatedProxy(p.kind.Name, p.GetNamespace(), p.GetName())
	for _, record := range v.list(v1alpha1.DedicatedProxies) {
		if record.GetName() == proxyName {
			proxy := kube.As[v1alpha1.DedicatedProxy](v.Reader, record)
			device := &v1alpha1.DeviceState{FQDN: proxy.Status.FQDN, Addresses: proxy.Status.Addresses}
			add(v1alpha1.Verdict{Subject: names.SubjectDevice, Held: true, Device: device})
		}
	}
}

func (v *view) related(rules []webhook.Rule) (section, error) {
	related := section{}
	for _, rule := range rules {
		selector, err := metav1.LabelSelectorAsSelector(cmp.Or(rule.Selector, &metav1.LabelSelector{}))
		if err != nil {
			return nil, err
		}
		// Metacontroller lists a kind even if it has no objects. A hook changes nothing if a kind is missing from its request.
		if kind := kinds.Find(rule.Resource); kind != nil {
			related.open(kind.Name, rule.APIVersion)
		}
		for _, object := range v.list(resourceOf(rule.APIVersion, rule.Resource)) {
			if namespace := object.GetNamespace(); (rule.Namespace == "" || namespace == "" || namespace == rule.Namespace) &&
				(len(rule.Names) == 0 || slices.Contains(rule.Names, object.GetName())) && selector.Matches(labels.Set(object.GetLabels())) {
				related.add(object)
			}
		}
	}
	return related, v.Err()
}

func resourceOf(apiVersion, resource string) schema.GroupVersionResource {
	return schema.FromAPIVersionAndKind(apiVersion, "").GroupVersion().WithResource(resource)
}
