// Package status describes the state of an object, for the commands status, doctor and render. [Object] is what an object
// says of itself. [Explain] reads what else the user may read, and builds a tree from the object down to the replicas.
// Each node is a link of the chain that must go right, in that order, for a name to be on the tailnet.
package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// Query says what to explain.
type Query struct {
	// Kind and Name choose one object. Without them, every Ingress, Service, Gateway and route
	// that asks for the tailnet is chosen.
	Kind, Name string
	// Namespace is empty for all namespaces.
	Namespace string
	// ProxyNamespace holds the proxies. If it is empty, it is looked up.
	ProxyNamespace string
	// Installed tells which objects ask for the tailnet. A tenant cannot read it, so nil stands for the defaults.
	Installed *settings.Settings
}

// explained are the kinds that a query may name.
var explained = slices.Concat(kinds.WithRole(kinds.Annotated), kinds.Summarized(settings.StockAPIGroup), routing)

// ParseQuery reads kind/name as kubectl would print or accept it.
func ParseQuery(argument string) (Query, error) {
	kind, name, _ := strings.Cut(strings.ToLower(strings.TrimSpace(argument)), "/")
	kind, _, _ = strings.Cut(kind, ".")
	if name == "" || strings.Contains(name, "/") {
		return Query{}, fmt.Errorf("%q is not kind/name, such as ingress/web; give the namespace with -n", argument)
	}
	if found := kinds.Find(kind); slices.Contains(explained, found) {
		return Query{Kind: found.Name, Name: name}, nil
	}
	var known []string
	for _, kind := range explained {
		known = append(known, strings.ToLower(kind.Name))
	}
	return Query{}, fmt.Errorf("can't explain a %q: the kinds are %s", kind, strings.Join(known, ", "))
}

// Explain returns one tree for each object that the query chooses, and then one for each thing that is kept for a time.
func Explain(ctx context.Context, client dynamic.Interface, query Query, now time.Time) ([]*Node, error) {
	r := kube.NewReader(ctx, client)
	objects := findObjects(r, query)
	if r.Err() != nil {
		return nil, r.Err()
	}
	known, certificates := gather(r, query, objects, now), readCertificates(r, query.ProxyNamespace)
	if r.Err() != nil {
		return nil, r.Err()
	}
	return append(known.trees(objects), keptNodes(query, known, certificates)...), nil
}

// ExplainCustom returns a tree for each custom resource that an installation serves, and that has a summary condition.
func ExplainCustom(r *kube.Reader, installed settings.Settings, now time.Time) []*Node {
	objects := Objects(r, installed, "", kinds.Summarized(installed.APIGroup)...)
	if r.Err() != nil {
		return nil
	}
	return gather(r, Query{ProxyNamespace: installed.Namespace}, objects, now).trees(objects)
}

func findObjects(r *kube.Reader, query Query) []*Object {
	kind, config := kinds.Find(query.Kind), ptr.Deref(query.Installed, settings.Default())
	if kind == nil {
		objects := append(Sources(r, config, query.Namespace), Routing(r, config, query.Namespace)...)
		markStock(r, objects)
		return slices.DeleteFunc(objects, func(o *Object) bool { return o.stock || o.Group == "" && !o.Seen() && !o.asks })
	}

	namespace, where := "", ""
	if kind.Namespaced {
		namespace, where = query.Namespace, " in namespace "+query.Namespace
	}
	item, stock := findItem(r, kind, namespace, query.Name)
	if item == nil {
		r.Fail(fmt.Errorf("there is no %s %s%s", kind.Name, query.Name, where))
		return nil
	}
	objects := []*Object{describe(r, config, kind, item)}
	objects[0].stock = stock
	markStock(r, objects)
	return objects
}

// findItem looks under our own API group first. If the kind is served there at all, an object
// under the stock API group is the stock operator's.
func findItem(r *kube.Reader, kind *kinds.Kind, namespace, name string) (item *unstructured.Unstructured, stock bool) {
	own := kind.Resource(settings.OwnAPIGroup)
	if kind.Moves {
		// RBAC answers before routing does, so this read may be forbidden although the API group is not served.
		if item = kube.One[unstructured.Unstructured](r.Fork(), own, namespace, name); item != nil {
			return item, false
		}
	}
	item = kube.One[unstructured.Unstructured](r, kind.StockResource(), namespace, name)
	return item, item != nil && kind.Moves && r.Fork().Serves(own)
}

// markStock marks the unserved objects that the stock operator looks after. For a user
// who may not see whether that operator runs, its finalizer has to tell.
func markStock(r *kube.Reader, objects []*Object) {
	if !slices.ContainsFunc(objects, (*Object).Unserved) {
		return
	}
	lookup := r.Fork()
	operator := stockoperator.Find(lookup)
	for _, o := range objects {
		if o.Unserved() {
			o.stock = len(operator.Running) > 0 || (lookup.Err() != nil && slices.Contains(o.Finalizers, names.StockFinalizer))
		}
	}
}

// facts is all that the trees are built from. What the user may not read is
// marked as hidden, which is not the same as absent.
type facts struct {
	now time.Time

	claims   map[types.UID][]*v1alpha1.Exposure
	services map[string]*v1alpha1.VIPService
	routes   map[string]*v1alpha1.EgressRoute
	proxies  map[string]*v1alpha1.DedicatedProxy
	groups   map[string]*groupFacts
	// pods holds the replicas of each parent that is no ProxyGroup.
	pods map[types.UID]*pods
	// clusterIPs are those of each Service, by namespace/name. It is nil if they are hidden.
	clusterIPs map[string][]string

	claimsHidden   bool
	bindingsHidden bool
	proxiesHidden  bool
}

// gather reads the facts about some objects. It fills in the group of each object that the binder put on the default group.
func gather(r *kube.Reader, query Query, objects []*Object, now time.Time) *facts {
	f := &facts{now: now, pods: map[types.UID]*pods{}, claims: map[types.UID][]*v1alpha1.Exposure{}, groups: map[string]*groupFacts{}}
	claimsNamespace, selector := query.Namespace, ""
	if query.Kind == kinds.ProxyGroup.Name {
		f.groups[query.Name] = readGroup(r, query.Name, query.ProxyNamespace)
		claimsNamespace = f.groups[query.Name].namespace
	}
	if query.Name != "" {
		selector = names.SourceLabel(objects[0].UID)
	}

	for _, claim := range kube.Select[v1alpha1.Exposure](r, v1alpha1.Exposures, claimsNamespace, "") {
		if source := metav1.GetControllerOf(claim); source != nil {
			f.claims[source.UID] = append(f.claims[source.UID], claim)
		}
	}
	f.claimsHidden = r.Forbidden()
	f.services = kube.ByName(kube.Select[v1alpha1.VIPService](r, v1alpha1.VIPServices, "", selector))
	f.bindingsHidden = r.Forbidden()
	f.routes = kube.ByName(kube.Select[v1alpha1.EgressRoute](r, v1alpha1.EgressRoutes, "", selector))
	f.bindingsHidden = r.Forbidden() || f.bindingsHidden
	f.proxies = kube.ByName(kube.All[v1alpha1.DedicatedProxy](r, v1alpha1.DedicatedProxies))
	f.proxiesHidden = r.Forbidden()
	f.clusterIPs = readClusterIPs(r, query.Namespace)

	f.groups[""] = &groupFacts{name: "(the default)", hidden: f.bindingsHidden}
	for _, o := range objects {
		if o.ungrouped() {
			o.Group = cmp.Or(o.Group, f.defaultGroup(o))
		}
		if f.groups[o.Group] == nil {
			f.groups[o.Group] = readGroup(r, o.Group, query.ProxyNamespace)
		}
		if proxy := f.proxies[o.proxyName()]; proxy != nil {
			f.pods[proxy.UID] = readPods(r, proxy.UID, pods{namespace: query.ProxyNamespace, identities: proxy.Status.Identities})
		} else if o.Kind.RunsPods && o.Kind != kinds.ProxyGroup {
			f.pods[o.UID] = readPods(r, o.UID, pods{namespace: query.ProxyNamespace, identities: o.Identities, stateless: o.Kind == kinds.Recorder})
		}
	}
	return f
}

func readClusterIPs(r *kube.Reader, namespace string) map[string][]string {
	clusterIPs := map[string][]string{}
	for _, service := range kube.Select[corev1.Service](r, kube.Services, namespace, "") {
		clusterIPs[service.Namespace+"/"+service.Name] = service.Spec.ClusterIPs
	}
	if r.Forbidden() {
		return nil
	}
	return clusterIPs
}

// defaultGroup returns the group that the binder chose for an object that names none, or "".
func (f *facts) defaultGroup(o *Object) string {
	for _, claim := range f.claims[o.UID] {
		if o.Kind == kinds.Gateway && claim.Spec.ProxyGroup != "" {
			return claim.Spec.ProxyGroup // It is that of the class.
		}
		if offer := claim.Spec.Offer; offer != nil && f.services[offer.Hostname] != nil {
			return f.services[offer.Hostname].Spec.ProxyGroup
		}
	}
	if route := f.routes[names.EgressService(o.Namespace, o.Name)]; route != nil && o.Kind == kinds.Service {
		return route.Spec.ProxyGroup
	}
	return ""
}
