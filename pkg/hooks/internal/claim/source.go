// Package claim is what the kinds of source have in common: the table of them, turning what
// an object asks for into Exposures, and telling it what became of them.
package claim

import (
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/unapplied"
)

// Attachments are the children of a source.
type Attachments struct {
	Exposures    webhook.Set[v1alpha1.Exposure]      `json:"Exposure.tailsyncer.dev/v1alpha1"`
	Answers      webhook.Set[v1alpha1.Answer]        `json:"Answer.tailsyncer.dev/v1alpha1"`
	DNSEndpoints webhook.Set[gatewayapi.DNSEndpoint] `json:"DNSEndpoint.externaldns.k8s.io/v1alpha1"`
}

// Related are the objects that a source watches. But for a Gateway's RouteParts, none is of a kind that is written for each name.
type Related struct {
	Groups
	GatewayObjects
	Binders  webhook.Set[v1alpha1.Binder]           `json:"Binder.tailsyncer.dev/v1alpha1"`
	Services webhook.Set[corev1.Service]            `json:"Service.v1"`
	Classes  webhook.Set[networkingv1.IngressClass] `json:"IngressClass.networking.k8s.io/v1"`
}

// Groups tell, beside the stock operator, whose a ProxyGroup is.
type Groups struct {
	StockGroups webhook.Set[tailscale.ProxyGroup] `json:"ProxyGroup.tailscale.com/v1alpha1"`
	OwnGroups   webhook.Set[tailscale.ProxyGroup] `json:"ProxyGroup.tailsyncer.dev/v1alpha1"`
}

// Source is an Ingress, a Service or a Gateway in one call of a hook.
type Source struct {
	Settings settings.Settings
	Now      time.Time
	Kind     schema.GroupVersionKind
	Meta     *metav1.ObjectMeta
	Object   Object
	Attachments
	Related
	// Manages reports whether the controller's manifest lists a child resource. It is set only in the object's own hook.
	Manages func(schema.GroupVersionResource) bool

	// verdicts are those of the Answers, by subject.
	verdicts   map[string]v1alpha1.Verdict
	tracker    *unapplied.Tracker
	withEvents bool
}

func readVerdicts(answers webhook.Set[v1alpha1.Answer]) (verdicts map[string]v1alpha1.Verdict) {
	for _, answer := range answers {
		if verdict, ok := v1alpha1.Unpack[v1alpha1.Verdict](answer.Body); ok {
			mak.Set(&verdicts, verdict.Subject, verdict)
		}
	}
	return verdicts
}

func (s *Source) sync() webhook.Response {
	if !s.inCharge() {
		return s.withdraw()
	}
	response := s.Object.Report(s, s.claim())
	if s.Meta.Labels[names.LabelMarked] != names.Marked(s.Meta.UID) {
		// The label came with a copy. The marker sets it again, and makes a Mark.
		response.Labels = map[string]*string{names.LabelMarked: nil}
	}
	return response
}

// Group returns the name of the ProxyGroup that the object asks for.
func (s *Source) Group() string {
	named := names.Normalize(s.Meta.Annotations[names.AnnotationProxyGroup])
	if classed, ok := s.Object.(Classed); ok && named == "" {
		return classed.ClassGroup()
	}
	return named
}

// MayBeOurs reports whether the object is to have the marker's label. Beside the stock operator, that is so whoever has its group.
func (s *Source) MayBeOurs() bool {
	return s.Object.Asks() && (s.Group() != "" || s.Settings.ServesUngrouped() || s.isClassed())
}

// inCharge reports whether we are to serve the object. Beside the stock operator, a group that neither has stays with who had it.
func (s *Source) inCharge() bool {
	group := s.Group()
	switch {
	case !s.MayBeOurs() || s.Meta.DeletionTimestamp != nil:
		return false
	case group == "" || !s.Settings.BesideStock() || s.isClassed():
		return true
	default:
		return s.OwnGroups[group] != nil || (s.StockGroups[group] == nil && s.Touched())
	}
}

// Touched reports whether we have acted on the object, and so may have written its status.
func (s *Source) Touched() bool {
	return len(s.claims()) > 0 || metav1.HasAnnotation(*s.Meta, names.AnnotationStatus) ||
		slices.ContainsFunc(slices.Collect(maps.Values(s.verdicts)), func(verdict v1alpha1.Verdict) bool { return verdict.Held })
}

// AwaitsTakeover reports whether the object's status is still the stock operator's to keep.
func (s *Source) AwaitsTakeover() bool {
	return slices.ContainsFunc(s.Meta.Finalizers, func(finalizer string) bool {
		finalizer = names.PlainFinalizer(finalizer)
		return finalizer == names.StockIngressFinalizer || finalizer == names.StockServiceFinalizer ||
			(s.Group() == "" && finalizer == names.StockFinalizer)
	})
}

// WantsDevice reports whether the object is to have a proxy of its own. One that still has a
// proxy of the stock operator's must adopt that before it moves, or the device would stay for good.
func (s *Source) WantsDevice() bool {
	return s.Group() == "" && (s.Object.NeedsDevice() || s.AwaitsTakeover() || !s.followsDefaultGroup())
}

// followsDefaultGroup reports whether an object that names no group is under --ungrouped=group.
// A move costs the address, so an object stays under the mode in which it was first served.
func (s *Source) followsDefaultGroup() bool {
	if s.isClassed() {
		return true
	}
	if terms := s.verdicts[names.SubjectDevice].Terms; terms != nil {
		return terms.DefaultGroup
	}
	for _, verdict := range s.verdicts {
		if verdict.Terms != nil && verdict.Terms.DefaultGroup {
			return true
		}
	}
	return s.Settings.Ungrouped == settings.UngroupedGroup || slices.ContainsFunc(s.claims(), func(exposure *v1alpha1.Exposure) bool {
		return exposure.Spec.ProxyGroup == "" && (exposure.Spec.Device == nil || exposure.Spec.Device.Terms.DefaultGroup)
	})
}

// claims returns the Exposures that ask for something.
func (s *Source) claims() []*v1alpha1.Exposure {
	return slices.DeleteFunc(s.Exposures.Sorted(), func(exposure *v1alpha1.Exposure) bool { return exposure.Spec.Subject() == "" })
}

// claimOn returns the Exposure that claims a subject, or nil.
func (s *Source) claimOn(subject string) (found *v1alpha1.Exposure) {
	for _, exposure := range s.Exposures {
		if subject != "" && exposure.Spec.Subject() == subject && (found == nil || exposure.Name < found.Name) {
			found = exposure
		}
	}
	return found
}

// Has reports whether the source claims or holds a hostname now.
func (s *Source) Has(hostname string) bool {
	verdict, device := s.verdicts[hostname], s.verdicts[names.SubjectDevice].Device
	return verdict.Held || verdict.Kept || (device != nil && device.Hostname == hostname) || s.claimOn(hostname) != nil
}

// ServesDomain reports whether a router serves one of the source's hostnames under a host.
func (s *Source) ServesDomain(hostname, host string) bool {
	name := s.verdicts[hostname].Name
	return name != nil && slices.Contains(name.Domains, host)
}

// Wrote reports whether a load balancer's hostname or address in the object's status is one of ours.
func (s *Source) Wrote(fqdn, address string) bool {
	hostname, _, _ := strings.Cut(fqdn, ".")
	device := s.verdicts[names.SubjectDevice].Device
	return device != nil && (fqdn != "" && fqdn == device.FQDN || slices.Contains(device.Addresses, address)) ||
		s.claimOn(hostname) != nil || s.verdicts[hostname].Held
}

// Mounts returns the paths of the routes that the source claims now.
func (s *Source) Mounts() sets.Set[string] {
	mounts := sets.New[string]()
	for _, exposure := range s.claims() {
		offer, device := ptr.Deref(exposure.Spec.Offer, v1alpha1.Offer{}), ptr.Deref(exposure.Spec.Device, v1alpha1.Device{})
		for _, route := range slices.Concat(offer.AllRoutes(), ptr.Deref(device.Web, v1alpha1.Web{}).Routes) {
			mounts.Insert(route.Mount)
		}
	}
	return mounts
}

// InOwnHook reports whether the object's children and related objects are known, which they are not for one from [Kinds.Open].
func (s *Source) InOwnHook() bool { return s.tracker != nil }
