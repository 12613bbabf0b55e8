package v1alpha1

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
)

// Verdict is the body of an [Answer].
type Verdict struct {
	Source  Source `json:"source"`
	Subject string `json:"subject"`
	// Claim is the digest of the claim that is answered. It is empty if the source makes none.
	Claim string `json:"claim,omitempty"`

	// OverCap says that the claim's namespace has no room for it.
	OverCap bool `json:"overCap,omitzero"`
	// Problem is why the claim is not served as asked. Since is when that began, if it is known.
	Problem *Problem  `json:"problem,omitempty"`
	Since   time.Time `json:"since,omitzero"`
	// Warnings do not keep the claim from being served.
	Warnings []*Problem `json:"warnings,omitempty"`

	// Held says that the source has something that is in use, and Kept that something is kept for it without a claim.
	Held bool `json:"held,omitzero"`
	Kept bool `json:"kept,omitzero"`
	// Stuck says why what the source held cannot be released.
	Stuck *Problem `json:"stuck,omitempty"`
	// Granted says that the claim has its address, its device or its route.
	Granted bool `json:"granted,omitzero"`
	// Terms are those of the hostname that the source holds, or of the device that an object of its name has.
	Terms *Terms `json:"terms,omitzero"`
	// Tenant is the namespace for which a Gateway holds the hostname.
	Tenant string `json:"tenant,omitempty"`
	// Move is set for a claim on a hostname whose source has a device.
	Move Move `json:"move,omitempty"`

	// At most one of these is set, and only if the source has it.
	Name   *NameState       `json:"name,omitzero"`
	Route  *EgressRouteSpec `json:"route,omitzero"`
	Device *DeviceState     `json:"device,omitzero"`
}

// Move says whether a group could take over from a device.
type Move string

// The states of a move.
const (
	MoveReady   Move = "Ready"
	MoveBlocked Move = "Blocked"
)

// NameState is a bound hostname as its source needs to know it.
type NameState struct {
	FQDN string `json:"fqdn,omitempty"`
	// Served says that some replica answers for the name, and that the tailnet allows it.
	Served bool `json:"served,omitzero"`
	// LacksPorts says that the shared Tailscale Service lists a port that is not served here, so the tailnet sends no traffic.
	LacksPorts bool `json:"lacksPorts,omitzero"`
	// Ports are those of a web or routed offer that answer now.
	Ports []int32 `json:"ports,omitempty"`
	// Addresses are set for a name that a router serves, as soon as it has them. Domains are the hosts that a web offer has there.
	Addresses []string `json:"addresses,omitempty"`
	Domains   []string `json:"domains,omitempty"`
	// Certificates are the problems of the router's listeners.
	Certificates []ListenerProblem `json:"certificates,omitempty"`
	// Working are the addresses of a stream that reach its Service, and Idle those that do not.
	Working []string `json:"working,omitempty"`
	Idle    []string `json:"idle,omitempty"`
	// Advertising and Replicas count the group's replicas, for a stream.
	Advertising int32 `json:"advertising,omitzero"`
	Replicas    int32 `json:"replicas,omitzero"`
}

// DeviceState is a DedicatedProxy as its source needs to know it.
type DeviceState struct {
	// Hostname is the name that was last granted, and FQDN the one that the tailnet gave.
	Hostname  string   `json:"hostname,omitempty"`
	FQDN      string   `json:"fqdn,omitempty"`
	Addresses []string `json:"addresses,omitempty"`
	// Service names the headless Service, in the proxies' namespace.
	Service string `json:"service,omitempty"`
	// Runs says that the proxy is to have a Pod, and Carries that the Pod carries traffic.
	Runs    bool `json:"runs,omitzero"`
	Carries bool `json:"carries,omitzero"`
	// Ports are those on which it serves an Ingress's routes.
	Ports []int32 `json:"ports,omitempty"`
}

// Adverts is the body of the [NameList] from a group to a Shard.
type Adverts struct {
	Group string `json:"group"`
	// GroupUID tells the list from one that an earlier group of the name left.
	GroupUID types.UID         `json:"groupUID"`
	Names    map[string]Advert `json:"names"`
}

// Advert is what a group's replicas say about one hostname.
type Advert struct {
	// Advertised says that some replica, even a failing one, draws traffic for the name.
	Advertised bool `json:"advertised,omitzero"`
	// Serving counts the replicas that draw traffic for the name and can answer it.
	Serving int32 `json:"serving,omitzero"`
	// Issuing says that the first replica is keeping up the name's certificate.
	Issuing bool `json:"issuing,omitzero"`
	// Router is set once the group's router Secret has the name.
	Router *RouterState `json:"router,omitzero"`
	// Stopped says that the group has been told to restart the certificate, and the first replica has let go of it.
	// The lack of Issuing does not show that, since the list may be older than the certificate.
	Stopped bool `json:"stopped,omitzero"`
}

// Pending is the problem of a claim of which nothing is known yet.
var Pending = Problemf(reasons.Pending, "the claim has not been answered yet; if this lasts, ask an administrator to run: syncer doctor")

// FirstAnswerWithin bounds how long a Shard that is busy with a bulk apply leaves a new hostname of an Ingress without an Answer.
const FirstAnswerWithin = 15 * time.Minute

// GroupState is the body of the [NameList] from a group to the Binder.
type GroupState struct {
	// GroupUID tells the list from one that an earlier group of the name left.
	GroupUID types.UID `json:"groupUID"`
	// Suffixes are the MagicDNS suffixes that the replicas report, that of the lowest ordinal first.
	Suffixes []string `json:"suffixes,omitempty"`
	// Ready says that some replica is, and NoHTTPS that one has found HTTPS turned off on the tailnet.
	Ready   bool `json:"ready,omitzero"`
	NoHTTPS bool `json:"noHTTPS,omitzero"`
	// Routes are those of an egress group, by name.
	Routes map[string]RouteState `json:"routes,omitempty"`
}

// RouteState is what a group's replicas say about one EgressRoute.
type RouteState struct {
	// Egress is the digest of the target and ports that this is about.
	Egress string `json:"egress"`
	// Ready counts the replicas that route it. Problem says why none can, if they know.
	Ready   int32    `json:"ready,omitzero"`
	Problem *Problem `json:"problem,omitempty"`
}
