package doctor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/render"
	"github.com/tailsyncer/tailsyncer/internal/cli/status"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
)

// checkUpgrade lists what this version would serve differently from an earlier one that is
// installed. It knows no rule itself: it runs the hooks on a copy of the cluster.
func (e *examination) checkUpgrade(ctx context.Context, found *notes) error {
	binder, binderErr := kube.Get[v1alpha1.Binder](ctx, e.client, v1alpha1.Binders, "", v1alpha1.BinderName)
	claims, claimsErr := kube.List[v1alpha1.Exposure](ctx, e.client, v1alpha1.Exposures, "", "")
	if err := cmp.Or(binderErr, claimsErr); err != nil {
		return err
	}
	earlier := e.outdatedCRDs || slices.ContainsFunc(claims, func(claim *v1alpha1.Exposure) bool {
		return (claim.Spec.Offer != nil && !claim.Spec.Offer.APIServer) && !metav1.HasAnnotation(claim.ObjectMeta, asks.DigestAnnotation)
	})
	if binder == nil || !earlier {
		return nil
	}

	options := render.Options{Settings: e.syncer.Settings}
	// The Binder tells of a mode that was chosen in a way that the Deployment does not show.
	options.Settings.Ungrouped = cmp.Or(binder.Status.Ungrouped, options.Settings.Ungrouped)
	before, err := readServed(ctx, e.client)
	if err != nil {
		return err
	}
	if options.Tailnet, err = e.tailnetSuffix(ctx); err != nil {
		return err
	}
	upgraded, err := render.Forecast(ctx, e.client, options, e.options.Now)
	if err != nil {
		return err
	}
	after, err := readServed(ctx, upgraded)
	if err != nil {
		return err
	}
	sources := sets.KeySet(before).Union(sets.KeySet(after))
	for _, source := range slices.SortedFunc(maps.Keys(sources), func(a, b v1alpha1.Source) int { return cmp.Compare(a.String(), b.String()) }) {
		if err := noteChange(ctx, upgraded, source, before[source], after[source], found); err != nil {
			return err
		}
	}
	found.otherwise("this version would serve the same %d objects as the one that is installed", len(sources))
	return nil
}

// tailnetSuffix returns that of the default tailnet, which a host may spell out.
func (e *examination) tailnetSuffix(ctx context.Context) (string, error) {
	groups, groupsErr := kube.List[tailscale.ProxyGroup](ctx, e.client, tailscale.ProxyGroups(e.syncer.APIGroup), "", "")
	proxies, proxiesErr := kube.List[v1alpha1.DedicatedProxy](ctx, e.client, v1alpha1.DedicatedProxies, "", "")
	var fqdns []string
	for _, proxy := range proxies {
		fqdns = append(fqdns, proxy.Status.FQDN)
	}
	for _, group := range groups {
		if group.Spec.Tailnet == "" && len(group.Status.Devices) > 0 {
			fqdns = append(fqdns, group.Status.Devices[0].Hostname)
		}
	}
	_, suffix, _ := strings.Cut(cmp.Or(fqdns...), ".")
	return cmp.Or(strings.TrimSuffix(suffix, "."), embedded.DefaultSuffix), cmp.Or(groupsErr, proxiesErr)
}

// served has, for each object, a phrase for each thing that can be reached through it.
type served map[v1alpha1.Source]sets.Set[string]

func (s served) add(source v1alpha1.Source, phrase string) {
	source.NamespaceUID = "" // An earlier release did not record it.
	s[source] = s[source].Union(sets.New(phrase))
}

func (s served) addName(source v1alpha1.Source, hostname, where string, web *v1alpha1.Web) {
	if web == nil {
		s.add(source, hostname+where)
		return
	}
	for _, route := range web.Routes {
		if route.Host != "" {
			s.add(source, hostname+route.Mount+where)
		}
	}
}

func readServed(ctx context.Context, client dynamic.Interface) (served, error) {
	services, servicesErr := kube.List[v1alpha1.VIPService](ctx, client, v1alpha1.VIPServices, "", "")
	proxies, proxiesErr := kube.List[v1alpha1.DedicatedProxy](ctx, client, v1alpha1.DedicatedProxies, "", "")
	routes, routesErr := kube.List[v1alpha1.EgressRoute](ctx, client, v1alpha1.EgressRoutes, "", "")
	all := served{}
	for _, service := range services {
		if spec := &service.Spec; spec.Phase == v1alpha1.PhaseBound && spec.ProxyGroup != "" {
			all.addName(spec.Holder, service.Name, " on ProxyGroup "+spec.ProxyGroup, spec.Offer.Web)
		}
	}
	for _, proxy := range proxies {
		switch spec := &proxy.Spec; {
		case !spec.Runs():
		case spec.Device.EgressTarget() != "":
			all.add(spec.Holder, "a route to "+spec.Device.EgressTarget()+" on a proxy of its own")
		case spec.Device.Funnel:
			all.add(spec.Holder, spec.Device.Hostname+" to the public internet")
			fallthrough
		default:
			all.addName(spec.Holder, spec.Device.Hostname, " on a proxy of its own", spec.Device.Web)
		}
	}
	for _, route := range routes {
		if spec := &route.Spec; spec.Egress != nil && !metav1.HasAnnotation(route.ObjectMeta, names.AnnotationKeptUntil) {
			all.add(spec.Holder, "a route to "+spec.Egress.FQDN+spec.Egress.IP+" on ProxyGroup "+spec.ProxyGroup)
		}
	}
	return all, cmp.Or(servicesErr, proxiesErr, routesErr)
}

func noteChange(ctx context.Context, upgraded dynamic.Interface, source v1alpha1.Source, before, after sets.Set[string], found *notes) error {
	lost, gained := sets.List(before.Difference(after)), sets.List(after.Difference(before))
	if len(lost)+len(gained) == 0 {
		return nil
	}
	kind := kinds.Find(source.Kind)
	if kind == nil || kind.Role != kinds.Annotated {
		return nil
	}
	object, err := kube.Get[metav1.PartialObjectMetadata](ctx, upgraded, kind.StockResource(), source.Namespace, source.Name)
	if object == nil {
		return err // It is being deleted.
	}
	if len(lost) > 0 {
		why := cmp.Or(object.Annotations[names.AnnotationStatus], "This version serves it in another way.")
		found.add(Warning, status.Printable(strings.Join(strings.Fields(why), " ")), "%s will stop serving %s", source, status.Printable(some(lost)))
	}
	if len(gained) > 0 {
		advice := "Change or delete it first if that is not wanted."
		if len(before) == 0 && object.Annotations[names.AnnotationProxyGroup] == "" {
			advice = "To leave all objects that name no ProxyGroup unserved, upgrade with --ungrouped=ignore."
		}
		found.add(Warning, advice, "%s will start serving %s", source, status.Printable(some(gained)))
	}
	return nil
}
