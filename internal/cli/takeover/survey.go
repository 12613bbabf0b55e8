package takeover

import (
	"cmp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
)

var proxyGroups = kinds.ProxyGroup.StockResource()

// survey is the cluster as one round found it.
type survey struct {
	// namespace holds the proxies.
	namespace string

	stock      stockoperator.Installation
	operatorID string
	// held are the objects with the stock operator's finalizers that can be taken over, and left are those that can't.
	held []stockoperator.Held
	left []leftover
	chart
	// policies are the admission policies, and their bindings, that the stock operator made of ProxyGroupPolicies.
	policies []managedObject

	// installed says that our controller for the stock API group's ProxyGroups exists.
	installed   bool
	controllers map[string]*kube.Controller
	binder      *v1alpha1.Binder
	// groups are the ProxyGroups that have yet to be taken over.
	groups    []*tailscale.ProxyGroup
	services  map[string]*v1alpha1.VIPService
	lists     map[string]*v1alpha1.NameList
	routes    map[string]*v1alpha1.EgressRoute
	dedicated map[string]*v1alpha1.DedicatedProxy
	// users holds the Services of all namespaces by namespace/name.
	users map[string]*corev1.Service

	// managed holds what either operator made in the proxies' namespace, and
	// the fields below hold some of the same objects by type and name.
	managed      []managedObject
	children     map[parentKey][]managedObject
	secrets      map[string]*corev1.Secret
	configMaps   map[string]*corev1.ConfigMap
	roles        map[string]*rbacv1.Role
	statefulSets map[string]*appsv1.StatefulSet
	// pods are the proxies' Pods.
	pods []*corev1.Pod
}

// takeSurvey reads the cluster. It leaves out what the stock chart installed unless withChart is set.
func takeSurvey(r *kube.Reader, options Options, withChart bool) (*survey, error) {
	binder := r.Binder()
	s := &survey{
		namespace: options.Namespace,
		binder:    cmp.Or(binder, &v1alpha1.Binder{}),
		controllers: kube.ByName(slices.Concat(
			kube.All[kube.Controller](r, kube.CompositeControllers), kube.All[kube.Controller](r, kube.DecoratorControllers))),
		services:  kube.ByName(kube.All[v1alpha1.VIPService](r, v1alpha1.VIPServices)),
		lists:     kube.ByName(kube.All[v1alpha1.NameList](r, v1alpha1.NameLists)),
		routes:    kube.ByName(kube.All[v1alpha1.EgressRoute](r, v1alpha1.EgressRoutes)),
		dedicated: kube.ByName(kube.All[v1alpha1.DedicatedProxy](r, v1alpha1.DedicatedProxies)),
		groups:    slices.DeleteFunc(kube.All[tailscale.ProxyGroup](r, proxyGroups), takenOver),
		users:     readServices(r),
		managed:   readManaged(r, options.Namespace),
		stock:     stockoperator.Find(r),
		pods:      kube.Select[corev1.Pod](r, kube.Pods, options.Namespace, names.LabelManaged+"=true"),
		policies:  readPolicies(r),
	}
	s.installed = binder != nil && s.serves(kinds.ProxyGroup)
	s.children = byParent(s.managed)
	s.secrets = typed[corev1.Secret](r, s.managed, kube.Secrets)
	s.configMaps = typed[corev1.ConfigMap](r, s.managed, kube.ConfigMaps)
	s.roles = typed[rbacv1.Role](r, s.managed, kube.Roles)
	s.statefulSets = typed[appsv1.StatefulSet](r, s.managed, kube.StatefulSets)
	s.held, s.left = s.setAside(stockoperator.FindHeld(r, kinds.WithRole(kinds.Unserved)...), options.Drop)

	// The stock operator's ID is the ID of its own device, whose state Secret is like a proxy's.
	device := replica.New("", 0, nil, r.SecretData(options.Namespace, s.stateSecret()))
	s.operatorID = cmp.Or(strings.TrimSpace(options.OperatorID), device.DeviceID(), s.binder.Spec.OperatorID)
	if withChart {
		s.chart = readChart(r, s.stock.Deployment, options.Namespace, len(s.left) > 0)
	}
	return s, r.Err()
}

func (s *survey) stateSecret() string { return cmp.Or(s.stock.Setting("OPERATOR_SECRET"), "operator") }

func readServices(r *kube.Reader) map[string]*corev1.Service {
	services := map[string]*corev1.Service{}
	for _, service := range kube.All[corev1.Service](r, kube.Services) {
		services[service.Namespace+"/"+service.Name] = service
	}
	return services
}

// managedObject is an object of any kind that the takeover may change.
type managedObject struct {
	*unstructured.Unstructured
	resource schema.GroupVersionResource
}

func (o managedObject) String() string { return kube.Describe(o.GetKind(), o) }

func (o managedObject) label(key string) string { return o.GetLabels()[key] }

// adopted reports whether the object is labelled for a parent of ours.
func (o managedObject) adopted() bool { return o.label(names.LabelControllerUID) != "" }

func (o managedObject) runsPods() bool {
	return o.resource == kube.StatefulSets || o.resource == kube.Deployments
}

func readObjects(r *kube.Reader, resource schema.GroupVersionResource, namespace string) (objects []managedObject) {
	for _, item := range kube.Select[unstructured.Unstructured](r, resource, namespace, "") {
		objects = append(objects, managedObject{item, resource})
	}
	return objects
}

// readManaged returns what either operator made, in the order of adoption, in which the objects that run Pods come last.
func readManaged(r *kube.Reader, namespace string) (managed []managedObject) {
	for _, resource := range []schema.GroupVersionResource{
		kube.ServiceAccounts, kube.Roles, kube.RoleBindings, kube.Secrets, kube.ConfigMaps,
		kube.Services, kube.EndpointSlices, kube.ServiceMonitors, kube.StatefulSets, kube.Deployments,
	} {
		managed = append(managed, readObjects(r, resource, namespace)...)
	}
	return slices.DeleteFunc(managed, func(object managedObject) bool {
		return object.label(names.LabelManaged) != "true" && object.label(labelManagedBy) != managedByStock
	})
}

func typed[T any](r *kube.Reader, objects []managedObject, resource schema.GroupVersionResource) map[string]*T {
	byName := map[string]*T{}
	for _, object := range objects {
		if object.resource == resource {
			byName[object.GetName()] = kube.As[T](r, object.Unstructured)
		}
	}
	return byName
}

// Labels that only the stock operator gives meaning to.
const (
	// A Recorder's objects have these two, and none under tailscale.com.
	labelManagedBy, managedByStock = "app.kubernetes.io/managed-by", "tailscale-operator"
	labelInstance                  = "app.kubernetes.io/instance"
	// labelMetricsTarget names the StatefulSet that a Service or a ServiceMonitor is for.
	labelMetricsTarget = "tailscale.com/metrics-target"
)

// parentKey names a user's object as the stock operator's labels do.
type parentKey struct {
	kind            *kinds.Kind
	namespace, name string
}

func keyOf(kind *kinds.Kind, object metav1.Object) parentKey {
	return parentKey{kind, object.GetNamespace(), names.LabelValue(object.GetName())}
}

func (k parentKey) String() string {
	return kube.Describe(k.kind.Name, &metav1.ObjectMeta{Namespace: k.namespace, Name: k.name})
}

// parentOf returns the user's object that an object was made for. It goes by labels, since a standalone proxy has no owner
// reference, and Metacontroller takes that reference off any other object that lacks its label. The kind is nil for an
// object that is not adopted along with a set of Pods.
func parentOf(object managedObject) parentKey {
	switch {
	// An EndpointSlice only has its Service's labels.
	case isCertificate(object), object.label(labelServiceType) == "egress", object.resource == kube.EndpointSlices:
		return parentKey{}
	case object.label(labelManagedBy) == managedByStock && object.label("app.kubernetes.io/name") == "recorder":
		return parentKey{kind: kinds.Recorder, name: object.label(labelInstance)}
	}
	for _, kind := range kinds.All() {
		if kind.ParentType != "" && kind.ParentType == object.label(names.LabelParentType) {
			key := parentKey{kind: kind, name: object.label(names.LabelParent)}
			if kind.Namespaced {
				key.namespace = object.label(names.LabelParentNamespace)
			}
			return key
		}
	}
	return parentKey{}
}

// byParent sorts objects by what they were made for, and keeps their order.
func byParent(objects []managedObject) map[parentKey][]managedObject {
	ofStatefulSet := map[string]parentKey{}
	for _, object := range objects {
		if object.resource == kube.StatefulSets {
			ofStatefulSet[object.GetName()] = parentOf(object)
		}
	}
	children := map[parentKey][]managedObject{}
	for _, object := range objects {
		key := parentOf(object)
		if target := object.label(labelMetricsTarget); target != "" && object.resource != kube.EndpointSlices {
			key = ofStatefulSet[target]
		}
		if key.kind != nil {
			children[key] = append(children[key], object)
		}
	}
	return children
}

var (
	admissionPolicies = admissionv1.SchemeGroupVersion.WithResource("validatingadmissionpolicies")
	admissionBindings = admissionv1.SchemeGroupVersion.WithResource("validatingadmissionpolicybindings")
)

// readPolicies finds the admission policies that the stock operator made of ProxyGroupPolicies, each after its binding.
// They have no label and no owner reference, so their names and messages have to tell.
func readPolicies(r *kube.Reader) (found []managedObject) {
	policies, bindings := readObjects(r, admissionPolicies, ""), kube.ByName(readObjects(r, admissionBindings, ""))
	for _, object := range policies {
		policy := kube.As[admissionv1.ValidatingAdmissionPolicy](r, object.Unstructured)
		stockName := strings.HasPrefix(policy.Name, "ts-ingress-") || strings.HasPrefix(policy.Name, "ts-egress-")
		if !stockName || !slices.ContainsFunc(policy.Spec.Validations, func(validation admissionv1.Validation) bool {
			return strings.HasPrefix(validation.Message, `Annotation "`+names.AnnotationProxyGroup+`"`)
		}) {
			continue
		}
		if binding, bound := bindings[policy.Name]; bound {
			found = append(found, binding)
		}
		found = append(found, object)
	}
	return found
}

// removePolicies leaves the ProxyGroupPolicies to the binder. The admission policies would go on
// enforcing them as they were on the day of the switch.
func (s *survey) removePolicies() (steps []step) {
	for _, object := range s.policies {
		steps = append(steps, deletion(object))
	}
	return steps
}
