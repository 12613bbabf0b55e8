package status

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

// facts is all that the trees are built from. What the user may not read is
// marked as hidden, which is not the same as absent.
type facts struct {
	now time.Time

	claims   map[types.UID][]*v1alpha1.Exposure
	services map[string]*v1alpha1.VIPService
	routes   map[string]*v1alpha1.EgressRoute
	proxies  map[string]*v1alpha1.DedicatedProxy
	groups   map[string]*groupFacts
	// pods are those of every other kind of parent.
	pods map[types.UID]*pods
	// clusterIPs are those of each Service, by namespace/name. It is nil if they are hidden.
	clusterIPs map[string][]string

	claimsHidden   bool
	bindingsHidden bool
	proxiesHidden  bool
}

// Explain returns one tree for each object that the query chooses, and then one for each thing that is kept for a time.
func Explain(ctx context.Context, client dynamic.Interface, query Query, now time.Time) ([]*Node, error) {
	subjects, err := findSubjects(ctx, client, query)
	if err != nil {
		return nil, err
	}
	if markStock(ctx, client, subjects); query.Name == "" {
		subjects = slices.DeleteFunc(subjects, func(s *subject) bool { return s.stock })
	}
	known, err := gather(ctx, client, query, subjects, now)
	if err != nil {
		return nil, err
	}
	kept, err := keptNodes(ctx, client, query, known)
	return append(known.trees(subjects), kept...), err
}

func findSubjects(ctx context.Context, client dynamic.Interface, query Query) ([]*subject, error) {
	switch kind := kinds.Find(query.Kind); {
	case kind == kinds.Ingress:
		return getSubject(ctx, client, kube.Ingresses, query, ingressSubject)
	case kind == kinds.Service:
		return getSubject(ctx, client, kube.Services, query, serviceSubject)
	case kind != nil:
		return customSubject(ctx, client, kind, query)
	}

	ingresses, ingressErr := listSubjects[networkingv1.Ingress](ctx, client, kube.Ingresses, query, ingressSubject)
	services, serviceErr := listSubjects[corev1.Service](ctx, client, kube.Services, query, serviceSubject)
	return slices.Concat(ingresses, services), errors.Join(ingressErr, serviceErr)
}

func getSubject[T any](ctx context.Context, client dynamic.Interface, resource schema.GroupVersionResource, query Query, convert func(*T) *subject) ([]*subject, error) {
	object, err := kube.Get[T](ctx, client, resource, query.Namespace, query.Name)
	if err != nil {
		return nil, err
	}
	if object == nil {
		return nil, fmt.Errorf("there is no %s %s in namespace %s", query.Kind, query.Name, query.Namespace)
	}
	return []*subject{convert(object)}, nil
}

func listSubjects[T any](ctx context.Context, client dynamic.Interface, resource schema.GroupVersionResource, query Query, convert func(*T) *subject) ([]*subject, error) {
	objects, err := kube.List[T](ctx, client, resource, query.Namespace, "")
	var subjects []*subject
	for _, object := range objects {
		if s := convert(object); s.group != "" || s.seen() || s.asks {
			subjects = append(subjects, s)
		}
	}
	return subjects, err
}

func gather(ctx context.Context, client dynamic.Interface, query Query, subjects []*subject, now time.Time) (*facts, error) {
	known := &facts{now: now, pods: map[types.UID]*pods{}, claims: map[types.UID][]*v1alpha1.Exposure{}, groups: map[string]*groupFacts{}}
	if err := known.readGroups(ctx, client, subjects, query.ProxyNamespace); err != nil {
		return nil, err
	}

	namespace, selector := query.Namespace, ""
	if query.Kind == kinds.ProxyGroup.Name {
		namespace = known.groups[query.Name].namespace
	}
	if query.Name != "" {
		selector = names.SourceLabel(subjects[0].UID)
	}
	if err := errors.Join(known.readClaims(ctx, client, namespace), known.readBindings(ctx, client, selector),
		known.readClusterIPs(ctx, client, query.Namespace)); err != nil {
		return nil, err
	}

	for _, s := range subjects {
		if s.ungrouped() {
			s.group = cmp.Or(s.group, known.defaultGroup(s))
		}
		if err := known.readOwnPods(ctx, client, s, query.ProxyNamespace); err != nil {
			return nil, err
		}
	}
	known.groups[""] = &groupFacts{name: "(the default)", hidden: known.bindingsHidden}
	return known, known.readGroups(ctx, client, subjects, query.ProxyNamespace)
}

// readGroups reads the subjects' groups that are not known yet.
func (f *facts) readGroups(ctx context.Context, client dynamic.Interface, subjects []*subject, namespace string) (err error) {
	for _, s := range subjects {
		if s.group == "" || f.groups[s.group] != nil {
			continue
		}
		if f.groups[s.group], err = gatherGroup(ctx, client, s.group, namespace); err != nil {
			return err
		}
	}
	return nil
}

// readOwnPods reads the Pods of a custom resource that is no group, or of an object's dedicated proxy.
func (f *facts) readOwnPods(ctx context.Context, client dynamic.Interface, s *subject, namespace string) error {
	var parent types.UID
	var identities []tailscale.Identity
	switch proxy := f.proxies[names.DedicatedProxy(s.kind.Name, s.Namespace, s.Name)]; {
	case proxy != nil:
		parent, identities = proxy.UID, proxy.Status.Identities
	case s.kind.RunsPods && s.kind != kinds.ProxyGroup:
		parent, identities = s.UID, s.custom.Status.Identities
	default:
		return nil
	}
	own, err := readPods(ctx, client, parent, namespace)
	own.identities, own.stateless = identities, own.stateless || s.kind == kinds.Recorder
	f.pods[parent] = own
	return err
}

func (f *facts) readClusterIPs(ctx context.Context, client dynamic.Interface, namespace string) error {
	services, err := kube.List[corev1.Service](ctx, client, kube.Services, namespace, "")
	if err != nil {
		return hideIfForbidden(err, new(bool))
	}
	f.clusterIPs = map[string][]string{}
	for _, service := range services {
		f.clusterIPs[service.Namespace+"/"+service.Name] = service.Spec.ClusterIPs
	}
	return nil
}

func (f *facts) readClaims(ctx context.Context, client dynamic.Interface, namespace string) error {
	claims, err := kube.List[v1alpha1.Exposure](ctx, client, v1alpha1.Exposures, namespace, "")
	for _, claim := range claims {
		if owner := metav1.GetControllerOf(claim); owner != nil {
			f.claims[owner.UID] = append(f.claims[owner.UID], claim)
		}
	}
	return hideIfForbidden(err, &f.claimsHidden)
}

func (f *facts) readBindings(ctx context.Context, client dynamic.Interface, selector string) error {
	services, servicesErr := kube.List[v1alpha1.VIPService](ctx, client, v1alpha1.VIPServices, "", selector)
	routes, routesErr := kube.List[v1alpha1.EgressRoute](ctx, client, v1alpha1.EgressRoutes, "", selector)
	proxies, proxiesErr := kube.List[v1alpha1.DedicatedProxy](ctx, client, v1alpha1.DedicatedProxies, "", "")
	f.services, f.routes, f.proxies = kube.ByName(services), kube.ByName(routes), kube.ByName(proxies)
	return errors.Join(hideIfForbidden(servicesErr, &f.bindingsHidden), hideIfForbidden(routesErr, &f.bindingsHidden),
		hideIfForbidden(proxiesErr, &f.proxiesHidden))
}

// hideIfForbidden turns a refusal into a mark, and passes any other error on.
func hideIfForbidden(err error, hidden *bool) error {
	if apierrors.IsForbidden(err) {
		*hidden = true
		return nil
	}
	return err
}
