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

// routing is what every replica is to advertise.
type routing struct {
	// routes are sorted, and include the default routes of an exit node.
	routes       []netip.Prefix
	appConnector bool
}

// routingOf checks again what the CRD checks, as a route that tailscaled refuses stops it.
func routingOf(spec tailscale.ConnectorSpec) (routing, error) {
	var field string
	var listed []string
	switch {
	case spec.AppConnector != nil && (spec.SubnetRouter != nil || spec.ExitNode):
		return routing{}, errors.New("spec.appConnector cannot be combined with subnetRouter or exitNode; use two Connectors")
	case spec.AppConnector != nil:
		field, listed = "spec.appConnector.routes", spec.AppConnector.Routes
	case spec.SubnetRouter != nil:
		field, listed = "spec.subnetRouter.advertiseRoutes", spec.SubnetRouter.AdvertiseRoutes
	}
	routes, err := netutil.CalcAdvertiseRoutes(strings.Join(listed, ","), spec.ExitNode)
	switch {
	case err != nil:
		return routing{}, fmt.Errorf("%s: %w", field, err)
	case len(routes) == 0 && spec.AppConnector == nil:
		return routing{}, errors.New("it routes nothing; set spec.subnetRouter.advertiseRoutes, spec.exitNode or spec.appConnector")
	default:
		return routing{routes: routes, appConnector: spec.AppConnector != nil}, nil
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
func (want routing) configFor(r proxyset.Replica) *proxyconfig.Routing {
	if want.withdrawing(r) {
		return &proxyconfig.Routing{Routes: []netip.Prefix{}}
	}
	return &proxyconfig.Routing{Routes: want.routes, AppConnector: want.appConnector}
}

func (want routing) withdrawing(r proxyset.Replica) bool {
	if len(want.routes) > 0 || r.Config.Routes == nil {
		return false
	}
	current := r.Routing()
	return len(r.Config.Routes) > 0 || len(current.Routes) > 0 || current.AppConnector.Advertise
}

// advertisedBy reports whether a replica advertises the wanted routes, and none of an earlier spec.
func (want routing) advertisedBy(r proxyset.Replica) bool {
	current := r.Routing()
	advertised, wanted := sets.New(current.Routes...), sets.New(want.routes...)
	if want.appConnector {
		// Its preferences do not tell learned routes from old ones, so its config has to.
		configured := slices.Equal(r.Config.Routes, want.routes) && !want.withdrawing(r)
		return configured && current.AppConnector.Advertise && advertised.IsSuperset(wanted)
	}
	return !current.AppConnector.Advertise && advertised.Equal(wanted)
}

// awaited names the first replica that has yet to advertise the routes.
func (want routing) awaited(replicas proxyset.Replicas) *v1alpha1.Problem {
	for _, r := range replicas {
		if !want.advertisedBy(r) {
			return v1alpha1.Problemf(reasons.ConnectorCreating, "%s has not loaded its new routes yet", r.Name)
		}
	}
	return nil
}
