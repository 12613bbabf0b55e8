package takeover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

var proxyGroups = kinds.ProxyGroup.StockResource()

// survey is the cluster as one round found it.
type survey struct {
	// namespace holds the proxies.
	namespace string

	stock      stockoperator.Installation
	operatorID string
	held       []stockoperator.Held
	// unreplaced describes what only the stock operator can look after.
	unreplaced []string

	// installed says that our controller for the stock API group exists.
	installed bool
	binder    *v1alpha1.Binder
	// groups are those that are not yet wholly ours.
	groups   []*tailscale.ProxyGroup
	services map[string]*v1alpha1.VIPService
	routes   map[string]*v1alpha1.EgressRoute
	// users holds the Services of all namespaces by namespace/name.
	users map[string]*corev1.Service

	// managed holds what either operator made in the proxies' namespace, and
	// the fields below hold some of the same objects by type and name.
	managed    []managedObject
	secrets    map[string]*corev1.Secret
	configMaps map[string]*corev1.ConfigMap
	roles      map[string]*rbacv1.Role
}

type managedObject struct {
	*unstructured.Unstructured
	resource schema.GroupVersionResource
}

func (o managedObject) String() string { return kube.Describe(o.GetKind(), o) }

func (o managedObject) label(key string) string { return o.GetLabels()[key] }

// adopted reports whether the object is labelled for a parent of ours.
func (o managedObject) adopted() bool { return o.label(names.LabelControllerUID) != "" }

func (t *Takeover) survey(ctx context.Context) (*survey, error) {
	found := &survey{namespace: t.Namespace}
	for _, read := range []func(context.Context, dynamic.Interface, Options) error{
		found.readOurs, found.readGroups, found.readManaged, found.readStock, found.readUnreplaced,
	} {
		if err := read(ctx, t.Client, t.Options); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (s *survey) readOurs(ctx context.Context, client dynamic.Interface, _ Options) error {
	controller, controllerErr := kube.Get[kube.Controller](ctx, client, kube.CompositeControllers, "", kinds.ProxyGroup.Controllers[0].Name())
	binder, binderErr := kube.Get[v1alpha1.Binder](ctx, client, v1alpha1.Binders, "", v1alpha1.BinderName)
	services, servicesErr := kube.List[v1alpha1.VIPService](ctx, client, v1alpha1.VIPServices, "", "")
	routes, routesErr := kube.List[v1alpha1.EgressRoute](ctx, client, v1alpha1.EgressRoutes, "", "")

	s.installed = binder != nil && controller != nil && controller.Spec.ParentResource.APIVersion == proxyGroups.GroupVersion().String()
	s.binder, s.services, s.routes = cmp.Or(binder, &v1alpha1.Binder{}), kube.ByName(services), kube.ByName(routes)
	return cmp.Or(controllerErr, binderErr, servicesErr, routesErr)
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

func (s *survey) readManaged(ctx context.Context, client dynamic.Interface, options Options) error {
	for _, resource := range []schema.GroupVersionResource{
		kube.ServiceAccounts, kube.Roles, kube.RoleBindings, kube.Secrets, kube.ConfigMaps,
		kube.Services, kube.EndpointSlices, kube.ServiceMonitors, kube.StatefulSets,
	} {
		objects, err := kube.ListUnstructured(ctx, client, resource, options.Namespace, names.LabelManaged+"=true")
		if err != nil {
			return err
		}
		for i := range objects {
			s.managed = append(s.managed, managedObject{&objects[i], resource})
		}
	}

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
	if s.held, err = stockoperator.FindHeld(ctx, client); err != nil {
		return err
	}
	// The stock operator's ID is that of its own device, whose state is like a proxy's.
	state, err := kube.Get[corev1.Secret](ctx, client, kube.Secrets, options.Namespace, s.stateSecret())
	device := replica.New("", 0, nil, cmp.Or(state, &corev1.Secret{}).Data)
	s.operatorID = cmp.Or(strings.TrimSpace(options.OperatorID), device.DeviceID(), s.binder.Spec.OperatorID)
	return err
}

func (s *survey) stateSecret() string { return cmp.Or(s.stock.StateSecret, "operator") }

func (s *survey) readUnreplaced(ctx context.Context, client dynamic.Interface, _ Options) error {
	for _, kind := range kinds.Where(func(kind *kinds.Kind) bool { return kind.Role == kinds.Unserved && kind.RunsPods }) {
		objects, err := kube.List[metav1.PartialObjectMetadata](ctx, client, kind.StockResource(), "", "")
		if err != nil {
			return err
		}
		for _, object := range objects {
			s.unreplaced = append(s.unreplaced, kube.Describe(object.Kind, object))
		}
	}
	for _, object := range s.managed {
		parent := object.label(names.LabelParentType)
		standalone := slices.ContainsFunc(kinds.WithRole(kinds.Annotated), func(kind *kinds.Kind) bool { return kind.ParentType == parent })
		if object.resource == kube.StatefulSets && standalone {
			s.unreplaced = append(s.unreplaced, fmt.Sprintf("the standalone proxy of %s %s/%s",
				parent, object.label(names.LabelParentNamespace), object.label(names.LabelParent)))
		}
	}
	return nil
}

// checkStart returns every reason not to start.
func (s *survey) checkStart(options Options) error {
	var errs []error
	refuse := func(format string, args ...any) { errs = append(errs, fmt.Errorf(format, args...)) }

	if len(s.stock.Running) > 0 {
		refuse("the stock operator still runs (%s): scale its Deployment to 0 and wait for its Pod to go", strings.Join(s.stock.Running, ", "))
	}
	if !s.installed {
		refuse("tailsyncer is not installed for ProxyGroups under %s: install it once the stock operator has stopped", settings.StockAPIGroup)
	}
	if len(s.groups) > 0 && s.operatorID == "" {
		refuse("Secret %s/%s does not hold the stock operator's ID: give --operator-id, the operatorID in the %s annotation of one of its Tailscale Services",
			options.Namespace, s.stateSecret(), vipsvc.OwnerAnnotation)
	}
	for _, group := range s.groups {
		switch {
		case group.DeletionTimestamp != nil:
			refuse("ProxyGroup %s is being deleted: let the stock operator finish that first", group.Name)
		case group.Spec.Tailnet != "":
			refuse("ProxyGroup %s sets spec.tailnet, which tailsyncer does not support: run beside the stock operator instead", group.Name)
		case len(group.Status.Devices) > 0 && len(s.childrenOf(group)) == 0:
			refuse("ProxyGroup %s has no objects in namespace %s: give its namespace with --proxy-namespace", group.Name, options.Namespace)
		}
	}
	return errors.Join(errs...)
}

func frozen(group *tailscale.ProxyGroup) bool {
	_, found := group.Annotations[names.AnnotationTakingOver]
	return found
}

func (s *survey) pending(group string) bool {
	return slices.ContainsFunc(s.groups, func(g *tailscale.ProxyGroup) bool { return g.Name == group })
}
