package claim

import (
	"cmp"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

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

// claim makes an Exposure for each desired claim, and reads its status. If the object
// is moving between a group and a device, it also keeps the claims that it is leaving.
func (s *Source) claim() *Result {
	toDevice := s.WantsDevice()
	desired := s.Object.Read(s, toDevice)
	specs, invalid := s.validSpecs(desired, s.Group(), s.Group() == "" && s.followsDefaultGroup())
	result := &Result{source: s, Invalid: cmp.Or(desired.Refused, invalid)}
	result.Warn(desired.Refused, invalid)
	result.Warn(desired.Warnings...)

	statuses, leaving := make([]*Status, len(specs)), s.leaving(toDevice)
	for i, spec := range specs {
		if spec.Device != nil {
			name := s.verdicts[spec.Device.Hostname]
			spec.FromGroup = len(leaving) > 0 || name.Held || name.Kept
		}
		statuses[i] = s.status(s.exposure(spec, s.onlookers(spec, specs)...))
	}
	unwritten, earlier := s.checkWritten(statuses, &result.response), len(s.claims())
	for i, status := range statuses {
		if s.overCap(status) {
			result.overCap(status, i < earlier)
		} else {
			result.add(status, unwritten[i])
		}
	}
	for _, spec := range leaving {
		exposure := s.exposure(spec, names.SubjectDevice)
		result.Leaving, result.made = append(result.Leaving, s.status(exposure)), append(result.made, made{exposure: exposure})
	}
	if desired.Refused != nil && desired.Refused.Reason == reasons.UnsupportedProtection {
		result.others = s.closure(desired.Offers)
	}
	return result
}

// validSpecs returns the claims to make in a group, and why they are fewer than desired.
func (s *Source) validSpecs(desired Desired, group string, defaultGroup bool) ([]v1alpha1.ExposureSpec, *v1alpha1.Problem) {
	specs := s.specs(desired, group, v1alpha1.TermsOf(s.Settings, defaultGroup))
	invalid := cmp.Or(desired.Invalid, s.badGroupName(), tooLarge(specs))
	switch {
	case desired.Refused != nil:
		return nil, invalid
	case invalid != nil:
		return s.common(specs), invalid
	default:
		return specs, nil
	}
}

func (s *Source) specs(desired Desired, group string, terms v1alpha1.Terms) []v1alpha1.ExposureSpec {
	base := v1alpha1.ExposureSpec{ProxyGroup: group, Since: s.Meta.CreationTimestamp, Egress: desired.Egress, Device: desired.Device}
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

// tooLarge has a higher limit for what only a router serves, which is kept apart from the config of the proxies.
func tooLarge(specs []v1alpha1.ExposureSpec) *v1alpha1.Problem {
	if len(specs) > 0 && specs[0].Offer != nil && specs[0].Offer.Tenant != "" {
		return nil // The Gateway bounds each name, and the tenants' caps their number. A limit on the sum would let one tenant stop all.
	}
	unrouted := slices.Clone(specs)
	for i, spec := range specs {
		if spec.Offer != nil {
			unrouted[i].Offer = new(*spec.Offer)
			unrouted[i].Offer.Domains, unrouted[i].Offer.Routed = nil, nil
		}
	}
	return cmp.Or(largerThan(unrouted, v1alpha1.MaxClaimBytes), largerThan(specs, v1alpha1.MaxRoutedClaimBytes))
}

func largerThan(specs []v1alpha1.ExposureSpec, limit int) *v1alpha1.Problem {
	if text, err := json.Marshal(specs); err == nil && len(text) <= limit {
		return nil
	}
	return v1alpha1.Problemf(reasons.ClaimTooLarge,
		"its hosts, paths and ports come to more than the %d KiB that one object may claim; split it up", limit>>10)
}

// common returns the part of an invalid object's last good claims that it still asks for.
func (s *Source) common(wanted []v1alpha1.ExposureSpec) (specs []v1alpha1.ExposureSpec) {
	for _, next := range wanted {
		earlier := s.claimOn(next.Subject())
		if earlier == nil {
			continue
		}
		spec := earlier.Spec
		switch {
		case spec.Offer != nil:
			spec.Offer = spec.Offer.Common(next.Offer)
		case spec.Device != nil:
			spec.Device = spec.Device.Common(next.Device)
		default:
			spec.Egress = spec.Egress.Common(next.Egress)
		}
		if spec.Leaving = false; spec.Subject() != "" {
			specs = append(specs, spec)
		}
	}
	return specs
}

// leaving returns the claims that the object has on the side that it is not moving to. They are served until the destination can be:
//  1. The object makes its new claim, and keeps the old ones, marked as leaving.
//  2. Once the new claim can be granted, the old ones are disregarded.
//  3. The object sees that they are no longer served, and withdraws them.
func (s *Source) leaving(toDevice bool) []v1alpha1.ExposureSpec {
	served := slices.DeleteFunc(s.claims(), func(exposure *v1alpha1.Exposure) bool {
		status := s.status(exposure)
		return (exposure.Spec.Device != nil) == toDevice || !status.Unanswered && !status.Granted && status.Name == nil
	})
	if len(served) == 0 {
		return nil
	}
	old := served[0].Spec
	defaultGroup := old.ProxyGroup == "" && (old.Device == nil || old.Device.Terms.DefaultGroup)
	specs, _ := s.validSpecs(s.Object.Read(s, !toDevice), old.ProxyGroup, defaultGroup)
	for i := range specs {
		specs[i].Leaving = true
	}
	return slices.DeleteFunc(specs, func(spec v1alpha1.ExposureSpec) bool {
		return !slices.ContainsFunc(served, func(exposure *v1alpha1.Exposure) bool { return exposure.Spec.Subject() == spec.Subject() })
	})
}

// onlookers returns the subjects whose Shards must see a claim besides its own. What the object is giving up is kept until the
// claim is granted. And the Binder may have a device for an object that is bound for a group.
func (s *Source) onlookers(spec v1alpha1.ExposureSpec, all []v1alpha1.ExposureSpec) (subjects []string) {
	granted := s.verdicts[spec.Subject()].Granted
	if s.verdicts[names.SubjectDevice].Held || spec.ProxyGroup == "" && !granted {
		subjects = append(subjects, names.SubjectDevice)
	}
	if granted {
		return subjects
	}
	for subject, verdict := range s.verdicts {
		if (verdict.Held || verdict.Kept) &&
			!slices.ContainsFunc(all, func(other v1alpha1.ExposureSpec) bool { return other.Subject() == subject }) {
			subjects = append(subjects, subject)
		}
	}
	return subjects
}

// exposure keeps the name of an Exposure that has the same subject.
func (s *Source) exposure(spec v1alpha1.ExposureSpec, onlookers ...string) *v1alpha1.Exposure {
	name := s.exposureName(spec.Subject())
	if earlier := s.claimOn(spec.Subject()); earlier != nil {
		name = earlier.Name
	}
	return &v1alpha1.Exposure{
		TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "Exposure"),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: s.Meta.Namespace, Name: name, Labels: spec.Labels(onlookers...),
			// `syncer status` tells by this whether an edit has been answered.
			Annotations: map[string]string{asks.DigestAnnotation: s.Object.Digest()},
		},
		Spec: spec,
	}
}

func (s *Source) exposureName(subject string) string {
	return names.Exposure(s.Meta.Name, s.Meta.UID, subject)
}

// note returns an Exposure that claims nothing.
func (s *Source) note(purpose string, spec v1alpha1.ExposureSpec) *v1alpha1.Exposure {
	spec.Since = s.Meta.CreationTimestamp
	exposure := s.exposure(spec)
	exposure.Name = s.exposureName(purpose)
	return exposure
}

// closure returns an Exposure that closes the paths of offers which may not be served. Another Ingress
// with the same host would otherwise get their requests. A full namespace gets no further Exposure.
func (s *Source) closure(offers []v1alpha1.Offer) []metav1.Object {
	var spec v1alpha1.ExposureSpec
	for _, offer := range offers {
		closure := v1alpha1.Closure{Hostname: offer.Hostname}
		for _, route := range offer.AllRoutes() {
			closure.Routes = append(closure.Routes, route.Requests())
		}
		if closure.Routes != nil {
			spec.Closures = append(spec.Closures, closure)
		}
	}
	if tooLarge([]v1alpha1.ExposureSpec{spec}) != nil {
		for i := range spec.Closures {
			spec.Closures[i].Routes = nil
		}
	}
	if spec.Closures == nil || s.namespaceFull(s.Meta.Namespace) && len(s.Exposures) == 0 {
		return nil
	}
	return []metav1.Object{s.note("/closed", spec)}
}

func (s *Source) namespaceFull(namespace string) bool {
	binder := s.Binders.Get("", v1alpha1.BinderName)
	return binder != nil && slices.Contains(binder.Status.FullNamespaces, namespace)
}

// overCap reports whether a claim does not fit its namespace's cap. A name that is kept for the object counts against that already.
func (s *Source) overCap(status *Status) bool {
	isNew := s.claimOn(status.Exposure.Spec.Subject()) == nil && !status.Held && !status.Kept
	return (status.OverCap || isNew) && s.namespaceFull(s.account(status))
}
