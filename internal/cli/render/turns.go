package render

import (
	"cmp"
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/proxy/egressconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
)

// Shards that are sent their claims at one moment can together pass a limit, and render applies everything at one moment.
// So it shows them the claims in turns. Each turn has only claims whose order cannot matter, and an input that is far
// from every limit takes one. The hooks still decide which claims fit.

// showClaimsInTurns runs the cluster until every claim has been decided. The VIPServices are held back until
// then, so that they get their addresses in the order of their holders, and not in that of their Shards.
func (c *cluster) showClaimsInTurns(ctx context.Context) error {
	exposures, services, shown := c.resource(kinds.Exposure.Name), c.resource(kinds.VIPService.Name), map[apiserver.Key]bool{}
	defer c.Metacontroller().Release(byHolder)
	settle := func() error {
		c.Metacontroller().Withhold(func(object *apiserver.Object) bool {
			return object.Resource == services || object.Resource == exposures && !shown[object.Key()]
		})
		return c.Settle(ctx)
	}
	if err := settle(); err != nil {
		return err
	}

	claims := slices.SortedFunc(slices.Values(all[v1alpha1.Exposure](c, kinds.Exposure.Name)), inOrderOfAdmission)
	for done := 0; done < len(claims); {
		for end := done + c.measure(claims[:done]).turn(claims[done:]); done < end; done++ {
			shown[exposures.Key(claims[done].Namespace, claims[done].Name)] = true
		}
		if err := settle(); err != nil {
			return err
		}
	}
	return nil
}

func byHolder(a, b *apiserver.Object) int {
	rank := func(object *apiserver.Object) []string {
		namespace, _ := object.Field("spec", "holder", "namespace").(string)
		name, _ := object.Field("spec", "holder", "name").(string)
		return []string{namespace, name, object.Name}
	}
	return slices.Compare(rank(a), rank(b))
}

// inOrderOfAdmission is the Shards' order for claims of one age. Exposures that only close paths are never refused, and come first.
func inOrderOfAdmission(a, b *v1alpha1.Exposure) int {
	rank := func(exposure *v1alpha1.Exposure) []string {
		source := cmp.Or(metav1.GetControllerOfNoCopy(exposure), &metav1.OwnerReference{})
		if exposure.Spec.Subject() == "" {
			return []string{"", exposure.Namespace, exposure.Name}
		}
		return []string{exposure.Namespace, source.Name, source.Kind, exposure.Spec.Subject()}
	}
	return slices.Compare(rank(a), rank(b))
}

// amounts has a number for each namespace's claims and bytes of config, and for each group's bytes.
type amounts struct{ claims, bytes, groups map[string]int }

// usage is how much of the limits is in use, with what it takes to tell what a claim would add.
type usage struct {
	amounts
	maxClaims int
	suffix    string
	known     map[string]*tailscale.ProxyGroup
	// defaultGroup is the one that the claims which name none have gone to so far.
	defaultGroup string
}

// measure returns the usage of a settled cluster, given the claims that its Shards have been shown.
func (c *cluster) measure(shown []*v1alpha1.Exposure) usage {
	u := usage{
		amounts:   amounts{map[string]int{}, map[string]int{}, map[string]int{}},
		maxClaims: c.options.Settings.MaxClaimsPerNamespace,
		suffix:    cmp.Or(c.options.Tailnet, embedded.DefaultSuffix),
		known:     kube.ByName(all[tailscale.ProxyGroup](c, kinds.ProxyGroup.Name)),
	}
	for _, claim := range shown {
		u.claims[claim.Namespace]++
	}
	for _, service := range all[v1alpha1.VIPService](c, kinds.VIPService.Name) {
		if spec := &service.Spec; spec.InUse() && spec.FQDN != "" {
			u.add(need{spec.Holder.Namespace, spec.ProxyGroup, ingressconfig.Cost(spec)})
			if spec.Offer.Terms.DefaultGroup {
				u.defaultGroup = spec.ProxyGroup
			}
		}
	}
	for _, route := range all[v1alpha1.EgressRoute](c, kinds.EgressRoute.Name) {
		if spec := &route.Spec; spec.Egress != nil {
			u.bytes[spec.Holder.Namespace] += egressconfig.Cost(spec.Egress)
		}
	}
	return u
}

// need is the config that one claim takes.
type need struct {
	namespace, group string
	bytes            int
}

// needOf leaves out an egress group, whose room the Binder counts alone.
func (u usage) needOf(claim *v1alpha1.Exposure) need {
	switch spec := &claim.Spec; {
	case spec.Egress != nil:
		return need{namespace: claim.Namespace, bytes: egressconfig.Cost(spec.Egress)}
	case spec.Offer != nil:
		group, offer := cmp.Or(spec.ProxyGroup, u.defaultGroup), *spec.Offer
		if offer.Stream != nil && u.known[group] != nil && u.known[group].Userspace() {
			offer.Stream = new(*offer.Stream)
			offer.Stream.Forward = true
		}
		bound := v1alpha1.VIPServiceSpec{Phase: v1alpha1.PhaseBound, Offer: offer, FQDN: offer.Hostname + "." + u.suffix}
		return need{claim.Namespace, group, ingressconfig.Cost(&bound)}
	default:
		return need{}
	}
}

func (a amounts) add(n need) {
	a.bytes[n.namespace] += n.bytes
	a.groups[n.group] += n.bytes
}

func (a amounts) fits(n need, maxClaims int) bool {
	return a.bytes[n.namespace]+n.bytes <= ingressconfig.NamespaceBudget(maxClaims) && a.groups[n.group]+n.bytes <= ingressconfig.Budget
}

// turn returns how many of the first waiting claims can be shown together. It ends before
// a claim that fits now, and might not once those before it have been admitted.
func (u usage) turn(waiting []*v1alpha1.Exposure) int {
	planned := amounts{maps.Clone(u.claims), maps.Clone(u.bytes), maps.Clone(u.groups)}
	for i, claim := range waiting {
		if u.claims[claim.Namespace] >= u.maxClaims {
			continue
		}
		if planned.claims[claim.Namespace]++; planned.claims[claim.Namespace] > u.maxClaims {
			return i
		}
		if n := u.needOf(claim); u.fits(n, u.maxClaims) {
			// A need is an estimate, so it counts twice. The next turn starts from what was stored.
			if n.bytes *= 2; i > 0 && !planned.fits(n, u.maxClaims) {
				return i
			}
			planned.add(n)
		}
	}
	return len(waiting)
}
