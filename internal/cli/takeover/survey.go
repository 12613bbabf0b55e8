package takeover

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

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
	// held has the stock operator's finalizers and can be taken over, and left can't.
	held     []stockoperator.Held
	left     []leftover
	warnings []string

	// shared is what the stock chart installs that must outlive it.
	shared         []managedObject
	release        *helmRelease
	tailnetSecrets []string
	// onStockAccount names the StatefulSets that still need the stock chart.
	onStockAccount []string
	policies       []*admissionv1.ValidatingAdmissionPolicy
	policyBindings map[string]*admissionv1.ValidatingAdmissionPolicyBinding

	// installed says that our controller for the stock API group's ProxyGroups exists.
	installed   bool
	controllers map[string]*kube.Controller
	binder      *v1alpha1.Binder
	// groups are those that are not yet wholly ours.
	groups    []*tailscale.ProxyGroup
	services  map[string]*v1alpha1.VIPService
	routes    map[string]*v1alpha1.EgressRoute
	dedicated map[string]*v1alpha1.DedicatedProxy
	// users holds the Services of all namespaces by namespace/name.
	users map[string]*corev1.Service

	// managed holds what either operator made in the proxies' namespace, and
	// the fields below hold some of the same objects by type and name.
	managed    []managedObject
	children   map[parentKey][]managedObject
	secrets    map[string]*corev1.Secret
	configMaps map[string]*corev1.ConfigMap
	roles      map[string]*rbacv1.Role
	// pods are the proxies' Pods.
	pods []*corev1.Pod
}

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

func (t *Takeover) survey(ctx context.Context) (*survey, error) {
	found := &survey{namespace: t.Namespace}
	reads := []func(context.Context, dynamic.Interface, Options) error{
		found.readOurs, found.readGroups, found.readManaged, found.readStock, found.readAccounts, found.readPolicies,
	}
	if !t.kept {
		reads = append(reads, found.readTailnets, found.readShared, found.readRelease)
	}
	for _, read := range reads {
		if err := read(ctx, t.Client, t.Options); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (s *survey) readOurs(ctx context.Context, client dynamic.Interface, _ Options) error {
	composites, compositesErr := kube.List[kube.Controller](ctx, client, kube.CompositeControllers, "", "")
	decorators, decoratorsErr := kube.List[kube.Controller](ctx, client, kube.DecoratorControllers, "", "")
	binder, binderErr := kube.Get[v1alpha1.Binder](ctx, client, v1alpha1.Binders, "", v1alpha1.BinderName)
	services, servicesErr := kube.List[v1alpha1.VIPService](ctx, client, v1alpha1.VIPServices, "", "")
	routes, routesErr := kube.List[v1alpha1.EgressRoute](ctx, client, v1alpha1.EgressRoutes, "", "")
	dedicated, dedicatedErr := kube.List[v1alpha1.DedicatedProxy](ctx, client, v1alpha1.DedicatedProxies, "", "")

	s.dedicated = kube.ByName(dedicated)
	s.controllers = kube.ByName(slices.Concat(composites, decorators))
	s.installed = binder != nil && s.serves(kinds.ProxyGroup)
	s.binder, s.services, s.routes = cmp.Or(binder, &v1alpha1.Binder{}), kube.ByName(services), kube.ByName(routes)
	return cmp.Or(compositesErr, decoratorsErr, binderErr, servicesErr, routesErr, dedicatedErr)
}

func (s *survey) readGroups(ctx context.Context, client dynamic.Interface, _ Options) error {
	groups, groupsErr := kube.List[tailscale.ProxyGroup](ctx, client, proxyGroups, "", "")
	s.groups = slices.DeleteFunc(groups, func(group *tailscale.ProxyGroup) bool {
		return !frozen(group) && !slices.ContainsFunc(group.Finalizers, stockoperator.IsFinalizer)
	})

	users, usersErr := kube.List[corev1.Service](ctx, client, kube.Services, "", "")
	s.users = make(map[string]*corev1.Service, len(users))
	for _, service := range users {
		s.users[service.Namespace+"/"+service.Name] = service
	}
	return cmp.Or(groupsErr, usersErr)
}

// readManaged keeps what runs Pods for last, which is the order of adoption.
func (s *survey) readManaged(ctx context.Context, client dynamic.Interface, options Options) error {
	for _, resource := range []schema.GroupVersionResource{
		kube.ServiceAccounts, kube.Roles, kube.RoleBindings, kube.Secrets, kube.ConfigMaps,
		kube.Services, kube.EndpointSlices, kube.ServiceMonitors, kube.StatefulSets, kube.Deployments,
	} {
		objects, err := kube.ListUnstructured(ctx, client, resource, options.Namespace, "")
		if err != nil {
			return err
		}
		for i := range objects {
			if object := (managedObject{&objects[i], resource}); object.label(names.LabelManaged) == "true" || object.label(labelManagedBy) == managedByStock {
				s.managed = append(s.managed, object)
			}
		}
	}
	s.children = byParent(s.managed)

	var errs [3]error
	s.secrets, errs[0] = typed[corev1.Secret](s.managed, kube.Secrets)
	s.configMaps, errs[1] = typed[corev1.ConfigMap](s.managed, kube.ConfigMaps)
	s.roles, errs[2] = typed[rbacv1.Role](s.managed, kube.Roles)
	return errors.Join(errs[:]...)
}

func typed[T any](objects []managedObject, resource schema.GroupVersionResource) (map[string]*T, error) {
	byName := map[string]*T{}
	for _, object := range objects {
		if object.resource != resource {
			continue
		}
		var err error
		if byName[object.GetName()], err = kube.Decode[T](object.Unstructured); err != nil {
			return nil, err
		}
	}
	return byName, nil
}

func (s *survey) readStock(ctx context.Context, client dynamic.Interface, options Options) (err error) {
	if s.stock, err = stockoperator.Find(ctx, client); err != nil {
		return err
	}
	if s.held, err = stockoperator.FindHeld(ctx, client, kinds.WithRole(kinds.Unserved)...); err != nil {
		return err
	}
	s.setAside(options.Drop)
	// The stock operator's ID is that of its own device, whose state is like a proxy's.
	state, err := kube.Get[corev1.Secret](ctx, client, kube.Secrets, options.Namespace, s.stateSecret())
	device := replica.New("", 0, nil, cmp.Or(state, &corev1.Secret{}).Data)
	s.operatorID = cmp.Or(strings.TrimSpace(options.OperatorID), device.DeviceID(), s.binder.Spec.OperatorID)
	return err
}

func (s *survey) stateSecret() string { return cmp.Or(s.stock.Setting("OPERATOR_SECRET"), "operator") }

func frozen(group *tailscale.ProxyGroup) bool {
	_, found := group.Annotations[names.AnnotationTakingOver]
	return found
}

func (s *survey) pending(group string) bool {
	return slices.ContainsFunc(s.groups, func(g *tailscale.ProxyGroup) bool { return g.Name == group })
}
