package connector

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/expiring"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/tailnetpolicy"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

const (
	// nextTurn is how soon a sync follows one that left a device unasked.
	nextTurn = 100 * time.Millisecond
	// The pause after an answer that leaves a route unapproved grows from firstPause to longestPause.
	firstPause   = 2 * time.Second
	longestPause = time.Minute
	// routesNamed is how many routes a message lists.
	routesNamed = 5
)

// approvals asks the API which routes the devices may carry. What it remembers
// only saves calls.
type approvals struct {
	// interval is the pause after an answer that approves every route.
	interval time.Duration
	answers  expiring.Cache[question, answer]
}

// device is an entry of the status, and the ID by which the API knows it.
type device struct {
	tailscale.ConnectorDevice
	id string
	// upToDate says that it advertises what the spec asks for now.
	upToDate bool
}

// devicesOf lists the replicas that are logged in, without their approvals.
func devicesOf(replicas proxyset.Replicas, want routing) []device {
	var devices []device
	wanted := sets.New(want.routes...)
	for _, r := range replicas {
		if !r.Live() || !r.LoggedIn() || r.FQDN() == "" || r.Invalid {
			continue
		}
		entry := tailscale.ConnectorDevice{Hostname: r.FQDN(), TailnetIPs: r.TailnetIPs(), StaticEndpoints: r.StaticEndpoints()}
		for _, route := range r.Routing().Routes {
			// An app connector may have learned thousands.
			if !want.appConnector || wanted.Has(route) {
				entry.AdvertisedRoutes = append(entry.AdvertisedRoutes, route.String())
			}
		}
		devices = append(devices, device{ConnectorDevice: entry, id: r.DeviceID(), upToDate: want.advertisedBy(r)})
	}
	return devices
}

// question is about one device while it advertises one list of routes.
type question struct{ device, routes string }

type answer struct {
	approved, unapproved []string
	// firstAsked paces the next call, which is due at expires.
	firstAsked, expires time.Time
}

// check returns the devices with their approvals, and when to ask again. The entries
// of the last status, in earlier, stand while the API cannot be asked.
//
// A slow API must not hold up a change of routes. So a sync makes one call at
// most, and none about a device that has yet to load its routes.
func (a approvals) check(ctx context.Context, api tailnet.API, devices []device, earlier []tailscale.ConnectorDevice,
	now time.Time,
) ([]tailscale.ConnectorDevice, time.Time) {
	var entries []tailscale.ConnectorDevice
	var part proxyset.Part
	called := false
	for _, device := range devices {
		known := recorded(device, earlier)
		switch last, fresh := a.recall(device, known, now); {
		case fresh:
			known = last
		case len(device.AdvertisedRoutes) == 0 || !device.upToDate:
		case called:
			known.expires = now.Add(nextTurn)
		default:
			known.firstAsked = cmp.Or(last.firstAsked, now)
			known, called = a.ask(ctx, api, device, known, now), true
		}
		device.ApprovedRoutes, device.UnapprovedRoutes = known.approved, known.unapproved
		entries, part = append(entries, device.ConnectorDevice), part.DueBy(known.expires)
	}
	return entries, part.Due
}

// recorded returns what the last status says of the routes that a device advertises now.
func recorded(device device, earlier []tailscale.ConnectorDevice) answer {
	for _, entry := range earlier {
		if entry.Hostname == device.Hostname && slices.Equal(entry.TailnetIPs, device.TailnetIPs) {
			return sortOut(device.AdvertisedRoutes, entry.UnapprovedRoutes, entry.ApprovedRoutes)
		}
	}
	return answer{}
}

// sortOut parts routes into approved and unapproved ones. It leaves out a route that the tailnet has not heard of yet.
func sortOut(routes, heardOf, approved []string) (sorted answer) {
	for _, route := range routes {
		if slices.Contains(approved, route) {
			sorted.approved = append(sorted.approved, route)
		} else if slices.Contains(heardOf, route) {
			sorted.unapproved = append(sorted.unapproved, route)
		}
	}
	return sorted
}

func questionAbout(device device) question {
	return question{device.id, strings.Join(device.AdvertisedRoutes, ",")}
}

// recall returns the last answer about a device, and whether it still stands.
func (a approvals) recall(device device, recorded answer, now time.Time) (last answer, fresh bool) {
	last, _ = a.answers.Get(questionAbout(device))
	// A status that disagrees may come from another syncer, which asked later.
	agreed := slices.Equal(last.approved, recorded.approved) && slices.Equal(last.unapproved, recorded.unapproved)
	return last, now.Before(last.expires) && agreed
}

// ask returns what is known of a device after a call. One that fails changes nothing.
func (a approvals) ask(ctx context.Context, api tailnet.API, device device, known answer, now time.Time) answer {
	if heardOf, approved, err := api.DeviceRoutes(ctx, device.id); err == nil {
		said := sortOut(device.AdvertisedRoutes, heardOf, approved)
		known.approved, known.unapproved = said.approved, said.unapproved
	}
	known.expires = now.Add(min(max(now.Sub(known.firstAsked), firstPause), longestPause))
	if len(known.approved) == len(device.AdvertisedRoutes) {
		known.expires = now.Add(a.interval)
	}
	// The answer outlives its freshness, so that the next one knows how long the asking has gone on.
	a.answers.Set(questionAbout(device), known, known.expires.Sub(now)+a.interval)
	return known
}

// reportApproval gives no condition while no device advertises a route of the spec.
func reportApproval(devices []tailscale.ConnectorDevice, tags []string) proxyset.Part {
	var found []metav1.Condition
	for _, device := range devices {
		switch {
		case len(device.UnapprovedRoutes) > 0:
			problem := notApproved(device, tags)
			found = []metav1.Condition{conditions.False(tailscale.ConditionRoutesApproved, problem)}
			return proxyset.Part{Conditions: found, Warnings: []*v1alpha1.Problem{problem}, Caveat: problem.Reason}
		case len(device.ApprovedRoutes) < len(device.AdvertisedRoutes):
			found = []metav1.Condition{{
				Type: tailscale.ConditionRoutesApproved, Status: metav1.ConditionUnknown, Reason: reasons.RouteApprovalUnknown,
				Message: "the Tailscale API has not said whether the routes of " + device.Hostname + " are approved",
			}}
		case found == nil && len(device.ApprovedRoutes) > 0:
			found = append(found, conditions.True(tailscale.ConditionRoutesApproved, reasons.RoutesApproved, "every advertised route is approved"))
		}
	}
	return proxyset.Part{Conditions: found}
}

func notApproved(device tailscale.ConnectorDevice, tags []string) *v1alpha1.Problem {
	routes, more, whole := device.UnapprovedRoutes, "", ""
	if len(routes) > routesNamed {
		routes, more, whole = routes[:routesNamed], " and more", ". For every route, run: syncer doctor -o policy"
	}
	return v1alpha1.Problemf(reasons.RoutesNotApproved,
		"the tailnet has not approved %s%s for %s; a tailnet administrator can approve them in the admin console, "+
			"or add this to the tailnet's policy: %s%s",
		strings.Join(routes, ", "), more, device.Hostname, tailnetpolicy.Routes(routes, tags), whole)
}
