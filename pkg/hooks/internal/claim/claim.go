// Package claim is what the ingress and service hooks have in common: turning
// an object's wish into Exposures, and telling the object what became of them.
package claim

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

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

// claims returns the Exposures that ask for something, which a fence does not.
func (a Attachments) claims() []*v1alpha1.Exposure {
	return slices.DeleteFunc(a.Exposures.Sorted(), func(exposure *v1alpha1.Exposure) bool {
		return exposure.Spec.Offer == nil && exposure.Spec.Egress == nil
	})
}

// Answers are the related objects that tell a claimant where it stands.
type Answers struct {
	VIPServices  webhook.Set[v1alpha1.VIPService]  `json:"VIPService.tailsyncer.dev/v1alpha1"`
	EgressRoutes webhook.Set[v1alpha1.EgressRoute] `json:"EgressRoute.tailsyncer.dev/v1alpha1"`
	Binders      webhook.Set[v1alpha1.Binder]      `json:"Binder.tailsyncer.dev/v1alpha1"`
	StockGroups  webhook.Set[struct{}]             `json:"ProxyGroup.tailscale.com/v1alpha1"`
	OwnGroups    webhook.Set[struct{}]             `json:"ProxyGroup.tailsyncer.dev/v1alpha1"`
}

// Rules selects the Answers that are the same for every claimant.
func Rules(config settings.Settings) []webhook.Rule {
	rules := []webhook.Rule{webhook.All(v1alpha1.Binders)}
	if config.BesideStock() {
		rules = append(rules, webhook.All(tailscale.ProxyGroups(settings.OwnAPIGroup)), webhook.All(tailscale.ProxyGroups(settings.StockAPIGroup)))
	}
	return rules
}

// Wish is what an object asks for, as far as it can be understood.
type Wish struct {
	Offers []v1alpha1.Offer
	Egress *v1alpha1.Egress
	// Invalid says that the object cannot be understood. Its last good claims stay.
	Invalid *v1alpha1.Problem
	// Warnings are about parts that were left out.
	Warnings []*v1alpha1.Problem
}

// Claimant is an Ingress or a Service in one call of its hook.
type Claimant struct {
	Settings settings.Settings
	Now      time.Time
	Kind     schema.GroupVersionKind
	Object   *metav1.ObjectMeta
	Attachments
	Answers
	// WithEvents says that the controller may attach Events.
	WithEvents bool
}

// Group returns the name of the ProxyGroup that the object asks for.
func (c *Claimant) Group() string {
	return names.Normalize(c.Object.Annotations[names.AnnotationProxyGroup])
}

// NamesOurGroup reports whether the object's ProxyGroup is for us to serve.
// Beside the stock operator, a group that neither has stays with who had it.
func (c *Claimant) NamesOurGroup() bool {
	group := c.Group()
	if group == "" || !c.Settings.BesideStock() {
		return group != ""
	}
	return c.OwnGroups[group] != nil || (c.StockGroups[group] == nil && c.Touched())
}

// Touched reports whether we have acted on the object, and so may have written its status.
func (c *Claimant) Touched() bool {
	return len(c.claims()) > 0 || metav1.HasAnnotation(*c.Object, names.AnnotationStatus)
}

// AwaitsTakeover reports whether the object's status is still the stock operator's to keep.
func (c *Claimant) AwaitsTakeover() bool {
	return slices.ContainsFunc(c.Object.Finalizers, func(finalizer string) bool {
		return finalizer == names.StockIngressFinalizer || finalizer == names.StockServiceFinalizer
	})
}

// File makes the claims for a wish, and finds where each stands.
func (c *Claimant) File(wish Wish) *Filing {
	specs, earlier := c.specs(wish), c.claims()
	filing := &Filing{claimant: c, Invalid: cmp.Or(wish.Invalid, c.badGroupName(), tooLarge(specs))}
	if filing.Invalid != nil {
		specs = specs[:0]
		for _, exposure := range earlier {
			specs = append(specs, exposure.Spec)
		}
	}
	filing.Warn(filing.Invalid)
	filing.Warn(wish.Warnings...)

	for i, spec := range specs {
		standing := c.standing(c.exposure(spec))
		if standing.Unanswered && c.namespaceFull() {
			filing.overCap(standing, i < len(earlier))
		} else {
			filing.add(standing)
		}
	}
	return filing
}

func (c *Claimant) specs(wish Wish) []v1alpha1.ExposureSpec {
	base := v1alpha1.ExposureSpec{ProxyGroup: c.Group(), Since: c.Object.CreationTimestamp, Egress: wish.Egress}
	if wish.Egress != nil {
		return []v1alpha1.ExposureSpec{base}
	}
	specs := make([]v1alpha1.ExposureSpec, len(wish.Offers))
	for i := range wish.Offers {
		specs[i] = base
		specs[i].Offer = &wish.Offers[i]
	}
	return specs
}

func (c *Claimant) badGroupName() *v1alpha1.Problem {
	if len(validation.IsDNS1123Subdomain(c.Group())) == 0 {
		return nil
	}
	return v1alpha1.Problemf(reasons.GroupNotFound,
		"annotation %s: %.100q cannot be the name of a ProxyGroup", names.AnnotationProxyGroup, c.Group())
}

func tooLarge(specs []v1alpha1.ExposureSpec) *v1alpha1.Problem {
	if text, err := json.Marshal(specs); err == nil && len(text) <= v1alpha1.MaxClaimBytes {
		return nil
	}
	return v1alpha1.Problemf(reasons.ClaimTooLarge,
		"its hosts, paths and ports come to more than the %d KiB that one object may claim; split it up", v1alpha1.MaxClaimBytes>>10)
}

func (c *Claimant) exposure(spec v1alpha1.ExposureSpec) *v1alpha1.Exposure {
	hostname := ""
	if spec.Offer != nil {
		hostname = spec.Offer.Hostname
	}
	return &v1alpha1.Exposure{
		TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "Exposure"),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: c.Object.Namespace,
			Name:      names.Exposure(c.Object.Name, c.Object.UID, hostname),
			Labels:    map[string]string{names.LabelBinder: v1alpha1.BinderName},
		},
		Spec: spec,
	}
}

func (c *Claimant) namespaceFull() bool {
	binder := c.Binders.Get("", v1alpha1.BinderName)
	return binder != nil && slices.Contains(binder.Status.FullNamespaces, c.Object.Namespace)
}
