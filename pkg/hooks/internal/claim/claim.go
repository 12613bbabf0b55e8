// Package claim is what the ingress and service hooks have in common: turning
// what a source asks for into Exposures, and telling it what became of them.
package claim

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// Attachments are the children of an Ingress or a Service.
type Attachments struct {
	Exposures webhook.Set[v1alpha1.Exposure] `json:"Exposure.tailsyncer.dev/v1alpha1"`
}

// claims returns the Exposures that ask for something, which a fence (see awaitFence) does not.
func (a Attachments) claims() []*v1alpha1.Exposure {
	return slices.DeleteFunc(a.Exposures.Sorted(), func(exposure *v1alpha1.Exposure) bool { return !asksForSomething(exposure.Spec) })
}

// Related are the objects that show what became of a source's claims.
type Related struct {
	VIPServices      webhook.Set[v1alpha1.VIPService]     `json:"VIPService.tailsyncer.dev/v1alpha1"`
	EgressRoutes     webhook.Set[v1alpha1.EgressRoute]    `json:"EgressRoute.tailsyncer.dev/v1alpha1"`
	DedicatedProxies webhook.Set[v1alpha1.DedicatedProxy] `json:"DedicatedProxy.tailsyncer.dev/v1alpha1"`
	Binders          webhook.Set[v1alpha1.Binder]         `json:"Binder.tailsyncer.dev/v1alpha1"`
	StockGroups      webhook.Set[struct{}]                `json:"ProxyGroup.tailscale.com/v1alpha1"`
	OwnGroups        webhook.Set[struct{}]                `json:"ProxyGroup.tailsyncer.dev/v1alpha1"`
}

// Rules selects the Related objects that are the same for every source.
func Rules(config settings.Settings) []webhook.Rule {
	rules := []webhook.Rule{webhook.All(v1alpha1.Binders)}
	if config.BesideStock() {
		rules = append(rules, webhook.All(tailscale.ProxyGroups(settings.OwnAPIGroup)), webhook.All(tailscale.ProxyGroups(settings.StockAPIGroup)))
	}
	return rules
}

// Desired is what an object asks for, as far as it can be understood.
type Desired struct {
	Offers []v1alpha1.Offer
	Egress *v1alpha1.Egress
	Device *v1alpha1.Device
	// Refused says why the object is not served at all, not even as it last was.
	Refused *v1alpha1.Problem
	// Invalid says that the object is wrong. It gets only what its last good claims have too.
	Invalid *v1alpha1.Problem
	// Warnings are about parts that were left out.
	Warnings []*v1alpha1.Problem
}

// Reader returns what an object asks for, from a device of its own or from a group.
type Reader func(onDevice bool) Desired

// Source is an Ingress or a Service in one call of its hook.
type Source struct {
	Settings settings.Settings
	Now      time.Time
	Kind     schema.GroupVersionKind
	Object   *metav1.ObjectMeta
	// Digest stands for this version of the object, in its claims.
	Digest string
	// Asks says that the object is of our class, or annotated for the tailnet.
	Asks bool
	// NeedsDevice says that it asks for what no group can do.
	NeedsDevice bool
	// Ungrouped says that the call is from the decorator of the objects that name no group.
	Ungrouped bool
	Attachments
	Related
	// WithEvents says that the controller may attach Events.
	WithEvents bool
	// Unwritten is shared by the calls of one controller.
	Unwritten *Unwritten
}

// Group returns the name of the ProxyGroup that the object asks for.
func (s *Source) Group() string {
	return names.Normalize(s.Object.Annotations[names.AnnotationProxyGroup])
}

// NamesOurGroup reports whether the object's ProxyGroup is for us to serve.
// Beside the stock operator, a group that neither has stays with who had it.
func (s *Source) NamesOurGroup() bool {
	group := s.Group()
	if group == "" || !s.Settings.BesideStock() {
		return group != ""
	}
	return s.OwnGroups[group] != nil || (s.StockGroups[group] == nil && s.Touched())
}

// Touched reports whether we have acted on the object, and so may have written its status.
func (s *Source) Touched() bool {
	return len(s.claims()) > 0 || metav1.HasAnnotation(*s.Object, names.AnnotationStatus) || slices.ContainsFunc(s.VIPServices.Sorted(), s.releases)
}

// AwaitsTakeover reports whether the object's status is still the stock operator's to keep.
func (s *Source) AwaitsTakeover() bool {
	return slices.ContainsFunc(s.Object.Finalizers, func(finalizer string) bool {
		finalizer = names.PlainFinalizer(finalizer)
		return finalizer == names.StockIngressFinalizer || finalizer == names.StockServiceFinalizer || (s.Ungrouped && finalizer == names.StockFinalizer)
	})
}

// Claim makes an Exposure for each desired claim, and reads its status. If the object
// is moving between a group and a device, it also keeps the claims that it is leaving.
func (s *Source) Claim(read Reader) *Result {
	desired := read(s.WantsDevice())
	specs, invalid := s.validSpecs(desired, s.Group())
	result := &Result{source: s, Invalid: cmp.Or(desired.Refused, invalid)}
	result.Warn(desired.Refused, invalid)
	result.Warn(desired.Warnings...)
	for i, spec := range specs {
		status := s.status(s.exposure(spec))
		if status.Unanswered && !s.hasRecord(spec) && s.namespaceFull() {
			result.overCap(status, i < len(s.claims()))
		} else {
			result.add(status)
		}
	}
	for _, exposure := range s.leaving(read, s.WantsDevice()) {
		result.Leaving, result.made = append(result.Leaving, s.status(exposure)), append(result.made, made{exposure: exposure})
	}
	return result
}

// validSpecs returns the claims to make in a group, and why they are fewer than desired.
func (s *Source) validSpecs(desired Desired, group string) ([]v1alpha1.ExposureSpec, *v1alpha1.Problem) {
	specs := s.specs(desired, group)
	invalid := cmp.Or(desired.Invalid, s.badGroupName(), tooLarge(specs))
	switch {
	case desired.Refused != nil:
		return nil, invalid
	case invalid != nil:
		return common(s.claims(), specs), invalid
	default:
		return specs, nil
	}
}

func (s *Source) specs(desired Desired, group string) []v1alpha1.ExposureSpec {
	base := v1alpha1.ExposureSpec{ProxyGroup: group, Since: s.Object.CreationTimestamp, Egress: desired.Egress, Device: desired.Device}
	terms := v1alpha1.TermsOf(s.Settings, s.Ungrouped && s.followsDefaultGroup())
	if desired.Device != nil {
		base.Device.Terms = terms
	}
	if desired.Egress != nil || desired.Device != nil {
		return []v1alpha1.ExposureSpec{base}
	}
	specs := make([]v1alpha1.ExposureSpec, len(desired.Offers))
	for i := range desired.Offers {
		specs[i] = base
		specs[i].Offer = &desired.Offers[i]
		specs[i].Offer.Terms = terms
	}
	return specs
}

func (s *Source) badGroupName() *v1alpha1.Problem {
	if s.Group() == "" || len(validation.IsDNS1123Subdomain(s.Group())) == 0 {
		return nil
	}
	return v1alpha1.Problemf(reasons.GroupNotFound,
		"annotation %s: %.100q cannot be the name of a ProxyGroup", names.AnnotationProxyGroup, s.Group())
}

func tooLarge(specs []v1alpha1.ExposureSpec) *v1alpha1.Problem {
	if text, err := json.Marshal(specs); err == nil && len(text) <= v1alpha1.MaxClaimBytes {
		return nil
	}
	return v1alpha1.Problemf(reasons.ClaimTooLarge,
		"its hosts, paths and ports come to more than the %d KiB that one object may claim; split it up", v1alpha1.MaxClaimBytes>>10)
}

func (s *Source) exposure(spec v1alpha1.ExposureSpec) *v1alpha1.Exposure {
	return &v1alpha1.Exposure{
		TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "Exposure"),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: s.Object.Namespace,
			Name:      s.nameFor(spec),
			Labels:    map[string]string{names.LabelBinder: v1alpha1.BinderName, names.LabelSource: string(s.Object.UID)},
			// `syncer status` tells by this whether an edit has been answered.
			Annotations: map[string]string{asks.DigestAnnotation: s.Digest},
		},
		Spec: spec,
	}
}

func (s *Source) namespaceFull() bool {
	binder := s.Binders.Get("", v1alpha1.BinderName)
	return binder != nil && slices.Contains(binder.Status.FullNamespaces, s.Object.Namespace)
}

// hasRecord reports whether a name is kept for the object, and so counts against the cap already.
func (s *Source) hasRecord(spec v1alpha1.ExposureSpec) bool {
	if spec.Offer == nil {
		return false
	}
	service := s.VIPServices[spec.Offer.Hostname]
	return service != nil && service.Spec.Holder.UID == s.Object.UID
}
