package ignored

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// place is what an annotation stands on, as a message names it.
type place string

const (
	onIngress place = "an Ingress"
	onExposed place = "an exposed Service"
	onEgress  place = "an egress Service"
	// These three name no group, and have a proxy of their own.
	onOwnIngress place = "an Ingress with a dedicated proxy"
	onOwnExposed place = "an exposed Service with a dedicated proxy"
	onOwnEgress  place = "an egress Service with a dedicated proxy"
	onGroup      place = "a ProxyGroup"
)

// withGroup has what each place with a dedicated proxy becomes if the object names a group.
var withGroup = map[place]place{onOwnIngress: onIngress, onOwnExposed: onExposed, onOwnEgress: onEgress}

// annotation says where one takes effect, and what to do anywhere else.
type annotation struct {
	on      []place
	instead string
}

// annotations are those that users write.
var annotations = map[string]annotation{
	names.AnnotationProxyGroup:      {on: []place{onGateway, onSplitGateway, onIngress, onExposed, onEgress}},
	names.AnnotationExclusive:       {on: []place{onGateway, onSplitGateway, onIngress, onExposed}},
	names.AnnotationRetain:          {on: []place{onGateway, onSplitGateway, onIngress, onExposed}},
	names.AnnotationHTTPEndpoint:    {on: []place{onIngress, onOwnIngress}},
	names.AnnotationHTTPRedirect:    {on: []place{onIngress, onOwnIngress}},
	names.AnnotationHTTPOnly:        {on: []place{onIngress, onOwnIngress}},
	names.AnnotationFailover:        {on: []place{onIngress, onExposed}},
	names.AnnotationExpose:          {on: []place{onExposed, onOwnExposed}},
	names.AnnotationTCPForward:      {on: []place{onExposed}},
	names.AnnotationProxyProtocol:   {on: []place{onExposed}},
	names.AnnotationTerminateTLS:    {on: []place{onExposed}},
	names.AnnotationCertificate:     {on: []place{onExposed}},
	names.AnnotationTailnetFQDN:     {on: []place{onEgress, onOwnEgress}},
	names.AnnotationTailnetIP:       {on: []place{onEgress, onOwnEgress}},
	names.AnnotationRouter:          {on: []place{onGroup}},
	names.AnnotationRouterAccessLog: {on: []place{onGroup}},
	names.AnnotationUserspace:       {on: []place{onGroup}},
	names.AnnotationDefaultGroup:    {on: []place{onGroup}},

	names.AnnotationServicePerHostname: {on: []place{onGateway, onSplitGateway}},
	names.AnnotationPolicySuffices: {on: []place{
		onIngress, onExposed, onEgress, onOwnIngress, onOwnExposed, onOwnEgress, onGateway, onSplitGateway, onRoute, onSplitRoute,
	}},
	names.AnnotationTags: {
		on:      []place{onIngress, onExposed, onOwnIngress, onOwnExposed, onOwnEgress, onGateway, onSplitGateway, onSplitRoute},
		instead: "the devices' tags are the ProxyGroup's spec.tags, which an administrator sets",
	},
	names.AnnotationHostname: {
		on:      []place{onExposed, onOwnExposed, onOwnEgress, onGateway},
		instead: "an Ingress is named in spec.tls, and a group's devices by its spec.hostnamePrefix",
	},
	names.AnnotationShareACMEAccount: {
		on:      []place{onGroup},
		instead: "only an ingress ProxyGroup can share an ACME account",
	},
	names.AnnotationFunnel: {
		on:      []place{onOwnIngress},
		instead: "only an Ingress that names no ProxyGroup can use Funnel, so the name is on the tailnet only",
	},
	names.AnnotationForwardVia: {
		on:      []place{onOwnIngress},
		instead: "use an egress Service to reach the name from the cluster",
	},
	names.KeyProxyClass: {
		on:      []place{onOwnIngress, onOwnExposed, onOwnEgress},
		instead: "the class of the proxies is the ProxyGroup's spec.proxyClass, which an administrator sets",
	},
	names.AnnotationOldTailnetIP: {
		on:      []place{onOwnEgress},
		instead: "use " + names.AnnotationTailnetIP + " on an egress Service",
	},
}

// written are the annotations that tailsyncer or the stock operator writes.
var written = []string{
	names.AnnotationStatus, names.AnnotationHealth, names.AnnotationExternalName, names.AnnotationReadmit,
	names.AnnotationFence, names.AnnotationTakingOver, names.AnnotationKeptUntil, names.AnnotationServingPod, names.AnnotationNotBesideStock,
	names.AnnotationConfigVersion, names.AnnotationDeviceTags, "tailscale.com/magic-dnsname",
}

// ownPrefix also takes a prefix that is nearly right, such as tailscale.io.
var ownPrefix = regexp.MustCompile(`^tail(scale|syncer)(\.[a-z]+)?/`)

// maxAnnotationWarnings matches the most problems that one object reports.
const maxAnnotationWarnings = 16

func inMetadata(object *metav1.ObjectMeta, where place) []*v1alpha1.Problem {
	var problems []*v1alpha1.Problem
	for _, key := range slices.Sorted(maps.Keys(object.Annotations)) {
		if len(problems) == maxAnnotationWarnings {
			break
		}
		if problem := checkAnnotation(key, object.Annotations[key], where); problem != nil {
			problems = append(problems, problem)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(object.Labels)) {
		if key == names.KeyProxyClass && withGroup[where] != "" {
			continue
		}
		if known, found := annotations[key]; found && !metav1.HasAnnotation(*object, key) && asksForSomething(object.Labels[key]) {
			advice := "remove it"
			if slices.Contains(known.on, where) {
				advice = "make it an annotation"
			} else if known.instead != "" {
				advice = known.instead
			}
			problems = append(problems, v1alpha1.Problemf(reasons.UnsupportedAnnotation, "label %s has no effect: %s", key, advice))
		}
	}
	return problems
}

func checkAnnotation(key, value string, where place) *v1alpha1.Problem {
	known, found := annotations[key]
	switch {
	case slices.Contains(known.on, where) || slices.Contains(written, key):
		return nil
	case !found && ownPrefix.MatchString(strings.ToLower(key)):
		return v1alpha1.Problemf(reasons.UnknownAnnotation, "annotation %s is unknown, and has no effect; the nearest is %s", key, nearest(key))
	case !asksForSomething(value):
		return nil
	case found && (where == onRoute || where == onSplitRoute) && slices.Contains(known.on, onGateway):
		return v1alpha1.Problemf(reasons.UnsupportedAnnotation, "annotation %s has no effect on %s: set it on the Gateway", key, where)
	case key == names.AnnotationHostname && where == onSplitGateway:
		return v1alpha1.Problemf(reasons.UnsupportedAnnotation, "annotation %s has no effect on %s: remove it", key, where)
	case found && known.instead == "" && slices.Contains(known.on, withGroup[where]):
		return v1alpha1.Problemf(reasons.UnsupportedAnnotation, "annotation %s has no effect on %s: name a ProxyGroup, or remove it", key, where)
	case found:
		return v1alpha1.Problemf(reasons.UnsupportedAnnotation, "annotation %s has no effect on %s: %s",
			key, where, cmp.Or(known.instead, "remove it"))
	default:
		return checkForeign(key)
	}
}

// asksForSomething is false for a switch that is off.
func asksForSomething(value string) bool {
	return !slices.Contains([]string{"", "false", "disabled", "off", "none"}, names.Normalize(value))
}

// nearest returns the known annotation that a key most resembles. It ignores the prefixes, which users mix up too.
func nearest(key string) string {
	distance := func(known string) int { return levenshtein.ComputeDistance(nameOf(key), nameOf(known)) }
	return slices.MinFunc(slices.Sorted(maps.Keys(annotations)), func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
}

func nameOf(key string) string {
	_, name, _ := strings.Cut(strings.ToLower(key), "/")
	return name
}
