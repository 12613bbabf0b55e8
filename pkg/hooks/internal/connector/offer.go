package connector

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"tailscale.com/net/netutil"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/proxyconfig"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

// offer is what every replica is to advertise.
type offer struct {
	// routes are sorted, and include the default routes of an exit node.
	routes       []netip.Prefix
	appConnector bool
}

// offerOf checks again what the CRD checks, as a route that tailscaled refuses stops it.
func offerOf(spec tailscale.ConnectorSpec) (offer, error) {
	var field string
	var listed []string
	switch {
	case spec.AppConnector != nil && (spec.SubnetRouter != nil || spec.ExitNode):
		return offer{}, errors.New("spec.appConnector cannot be combined with subnetRouter or exitNode; use two Connectors")
	case spec.AppConnector != nil:
		field, listed = "spec.appConnector.routes", spec.AppConnector.Routes
	case spec.SubnetRouter != nil:
		field, listed = "spec.subnetRouter.advertiseRoutes", spec.SubnetRouter.AdvertiseRoutes
	}
	routes, err := netutil.CalcAdvertiseRoutes(strings.Join(listed, ","), spec.ExitNode)
	switch {
	case err != nil:
		return offer{}, fmt.Errorf("%s: %w", field, err)
	case len(routes) == 0 && spec.AppConnector == nil:
		return offer{}, errors.New("it routes nothing; set spec.subnetRouter.advertiseRoutes, spec.exitNode or spec.appConnector")
	default:
		return offer{routes: routes, appConnector: spec.AppConnector != nil}, nil
	}
}

// configFor returns what a replica is told.
//
// An app connector with no routes of its own gets no list, because any list
// replaces the routes that it has learned. But with no list it would keep those
// of an earlier spec too. So:
//
//  1. Give it an empty list, and turn it off, so that it learns nothing.
//  2. Wait until its preferences show that.
//  3. Drop the list, and turn it on.
func (o offer) configFor(r proxyset.Replica) *proxyconfig.Routing {
	if o.withdrawing(r) {
		return &proxyconfig.Routing{Routes: []netip.Prefix{}}
	}
	return &proxyconfig.Routing{Routes: o.routes, AppConnector: o.appConnector}
}

func (o offer) withdrawing(r proxyset.Replica) bool {
	if len(o.routes) > 0 || r.Config.Routes == nil {
		return false
	}
	current := r.Routing()
	return len(r.Config.Routes) > 0 || len(current.Routes) > 0 || current.AppConnector.Advertise
}

// madeBy reports whether a replica advertises the offer, and nothing of an earlier one.
func (o offer) madeBy(r proxyset.Replica) bool {
	current := r.Routing()
	advertised, wanted := sets.New(current.Routes...), sets.New(o.routes...)
	if o.appConnector {
		// Its preferences do not tell learned routes from old ones, so its config has to.
		return current.AppConnector.Advertise && advertised.IsSuperset(wanted) && slices.Equal(r.Config.Routes, o.routes) && !o.withdrawing(r)
	}
	return !current.AppConnector.Advertise && advertised.Equal(wanted)
}

// awaited names the first replica that has yet to make the offer.
func (o offer) awaited(set proxyset.Set) *v1alpha1.Problem {
	for _, r := range set.Wanted() {
		if !o.madeBy(r) {
			return v1alpha1.Problemf(reasons.ConnectorCreating, "%s has not loaded its new routes yet", r.Name)
		}
	}
	return nil
}
