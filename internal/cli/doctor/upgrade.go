package doctor

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/render"
	"github.com/tailsyncer/tailsyncer/internal/cli/status"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// checkUpgrade lists what this version would serve differently from an earlier one that is
// installed. It knows no rule itself: it runs the hooks on a copy of the cluster.
func checkUpgrade(r *kube.Reader, config settings.Settings, outdatedCRDs bool, now time.Time) (found findings) {
	binder, claims := r.Binder(), kube.All[v1alpha1.Exposure](r, v1alpha1.Exposures)
	earlier := outdatedCRDs || slices.ContainsFunc(claims, func(claim *v1alpha1.Exposure) bool {
		return (claim.Spec.Offer != nil && !claim.Spec.Offer.APIServer) && !metav1.HasAnnotation(claim.ObjectMeta, asks.DigestAnnotation)
	})
	if binder == nil || !earlier {
		return nil
	}

	// The Binder shows the mode even if it comes from where the Deployment does not show it, such as a ConfigMap.
	config.Ungrouped = cmp.Or(binder.Status.Ungrouped, config.Ungrouped)
	before := readServed(r)
	forecast, err := render.Forecast(r, render.Options{Settings: config, Tailnet: tailnetSuffix(r, config)}, now)
	if err != nil {
		return notChecked(err)
	}
	upgraded := kube.NewReader(r.Ctx, forecast)
	after := readServed(upgraded)

	sources := sets.KeySet(before).Union(sets.KeySet(after)).UnsortedList()
	slices.SortFunc(sources, func(a, b v1alpha1.Source) int { return cmp.Compare(a.String(), b.String()) })
	for _, source := range sources {
		found = append(found, judgeChange(upgraded, source, before[source], after[source])...)
	}
	r.Fail(upgraded.Err())
	return found.otherwise("this version would serve the same %d objects as the one that is installed", len(sources))
}

// tailnetSuffix returns the MagicDNS suffix of the default tailnet. The copy needs it, since a host may be a full name.
func tailnetSuffix(r *kube.Reader, config settings.Settings) string {
	var fqdns []string
	for _, proxy := range kube.All[v1alpha1.DedicatedProxy](r, v1alpha1.DedicatedProxies) {
		fqdns = append(fqdns, proxy.Status.FQDN)
	}
	for _, group := range kube.All[tailscale.ProxyGroup](r, tailscale.ProxyGroups(config.APIGroup)) {
		if group.Spec.Tailnet == "" && len(group.Status.Devices) > 0 {
			fqdns = append(fqdns, group.Status.Devices[0].Hostname)
		}
	}
	_, suffix, _ := strings.Cut(cmp.Or(fqdns...), ".")
	return cmp.Or(strings.TrimSuffix(suffix, "."), embedded.DefaultSuffix)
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

func readServed(r *kube.Reader) served {
	all := served{}
	for _, service := range kube.All[v1alpha1.VIPService](r, v1alpha1.VIPServices) {
		if spec := &service.Spec; spec.Phase == v1alpha1.PhaseBound && spec.ProxyGroup != "" {
			all.addName(spec.Holder, service.Name, " on ProxyGroup "+spec.ProxyGroup, spec.Offer.Web)
		}
	}
	for _, proxy := range kube.All[v1alpha1.DedicatedProxy](r, v1alpha1.DedicatedProxies) {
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
	for _, route := range kube.All[v1alpha1.EgressRoute](r, v1alpha1.EgressRoutes) {
		if spec := &route.Spec; spec.Egress != nil && !metav1.HasAnnotation(route.ObjectMeta, names.AnnotationKeptUntil) {
			all.add(spec.Holder, "a route to "+spec.Egress.FQDN+spec.Egress.IP+" on ProxyGroup "+spec.ProxyGroup)
		}
	}
	return all
}

func judgeChange(upgraded *kube.Reader, source v1alpha1.Source, before, after sets.Set[string]) (found findings) {
	kind := kinds.Find(source.Kind)
	if before.Equal(after) || kind == nil || kind.Role != kinds.Annotated {
		return nil
	}
	object := kube.One[metav1.PartialObjectMetadata](upgraded, kind.StockResource(), source.Namespace, source.Name)
	if object == nil {
		return nil // The copy leaves out an object that is being deleted.
	}
	if lost := sets.List(before.Difference(after)); len(lost) > 0 {
		why := cmp.Or(object.Annotations[names.AnnotationStatus], "This version serves it in another way.")
		found.warn(status.Printable(strings.Join(strings.Fields(why), " ")), "%s will stop serving %s", source, some(lost))
	}
	if gained := sets.List(after.Difference(before)); len(gained) > 0 {
		advice := "Change or delete it first if that is not wanted."
		if len(before) == 0 && object.Annotations[names.AnnotationProxyGroup] == "" {
			advice = "To leave all objects that name no ProxyGroup unserved, upgrade with --ungrouped=ignore."
		}
		found.warn(advice, "%s will start serving %s", source, some(gained))
	}
	return found
}
