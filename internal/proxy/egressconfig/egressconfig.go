// Package egressconfig turns a group's EgressRoutes into the files that its
// proxies read, and the Services and EndpointSlices that lead to them. It does
// no I/O.
//
// The files are shared, and a proxy exits on an entry that it dislikes. So a
// route is checked before it goes in, and a bad one is left out alone.
package egressconfig

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"tailscale.com/kube/egressservices"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const (
	// pingsPerReplica is how many health checks must miss a Pod before it takes
	// itself to be out of rotation.
	pingsPerReplica = 3

	// A proxy looks for an unknown host again only when its ConfigMap changes.
	// While there is such a host, lookupFile changes at every lookupInterval.
	lookupFile     = "look-up-again"
	lookupInterval = 30 * time.Second
)

// Cost is a close upper bound of the bytes that a route takes in a group's files.
func Cost(egress *v1alpha1.Egress) int {
	const entryBytes, portBytes = 320, 56
	return entryBytes + len(egress.FQDN) + portBytes*len(egress.Ports)
}

// Group is an egress ProxyGroup.
type Group struct {
	Name          string
	Namespace     string
	ClusterDomain string
	Replicas      []*replica.Replica
	// HealthPort is where the Pods answer health checks, or 0 if they do not.
	HealthPort int32
	// Services are the group's own, as they were observed.
	Services webhook.Set[corev1.Service]
	// Guarded says that the group's NetworkPolicy exists.
	Guarded bool
}

// Config is what a group's proxies, and the cluster, should be told.
type Config struct {
	// Files is the content of the group's ConfigMap.
	Files map[string][]byte
	// Objects are the routes' Services and EndpointSlices.
	Objects []metav1.Object
	// Audiences is nil unless the group needs a NetworkPolicy.
	Audiences []workload.Audience
	// Expires is when the files will be out of date, if ever.
	Expires time.Time
}

// entry is egressservices.Config with its ports in order; that type writes them
// in a random one.
type entry struct {
	egressservices.Config
	Ports []egressservices.PortMap `json:"ports"`
}

// Build returns the config for the routes of a group, given sorted by name.
func Build(group Group, routes []*v1alpha1.EgressRoute, now time.Time) Config {
	var config Config
	entries := map[string]entry{}
	routes = usable(group.Name, routes)
	config.Audiences = group.audiences(routes)
	routes = slices.DeleteFunc(routes, group.awaitsGuard)
	for _, route := range routes {
		entries[route.Name] = group.entry(route)
		config.Objects = append(config.Objects, group.service(route))
		// Only the API server knows which IP families the Service gets.
		if service := group.Services.Get(group.Namespace, route.Name); service != nil {
			for _, family := range families(service) {
				config.Objects = append(config.Objects, group.endpointSlice(route, family))
			}
		}
	}

	text, _ := json.Marshal(entries) // Strings and numbers always marshal.
	config.Files = map[string][]byte{
		egressservices.KeyEgressServices: text,
		egressservices.KeyHEPPings:       []byte(strconv.Itoa(pingsPerReplica * len(group.Replicas))),
	}
	if slices.ContainsFunc(routes, group.unresolved) {
		config.Expires = now.Truncate(lookupInterval).Add(lookupInterval)
		config.Files[lookupFile] = []byte(config.Expires.UTC().Format(time.RFC3339))
	}
	return config
}

func (g Group) unresolved(route *v1alpha1.EgressRoute) bool {
	return slices.ContainsFunc(g.Replicas, func(proxy *replica.Replica) bool { return proxy.CannotResolve(route) })
}

func (g Group) entry(route *v1alpha1.EgressRoute) entry {
	egress := route.Spec.Egress
	var e entry
	e.TailnetTarget = egressservices.TailnetTarget{IP: egress.IP, FQDN: egress.FQDN}
	if g.HealthPort != 0 {
		host := names.ServiceDNS(route.Name, g.Namespace, g.ClusterDomain)
		e.HealthCheckEndpoint = fmt.Sprintf("http://%s/healthz", net.JoinHostPort(host, fmt.Sprint(healthCheckPort(egress))))
	}
	for _, port := range egress.Ports {
		e.Ports = append(e.Ports, egressservices.PortMap{
			Protocol:   string(port.Protocol),
			MatchPort:  uint16(port.ProxyPort), //nolint:gosec // Checked by usable.
			TargetPort: uint16(port.Number),    //nolint:gosec // Checked by usable.
		})
	}
	slices.SortFunc(e.Ports, func(a, b egressservices.PortMap) int {
		return cmp.Or(cmp.Compare(a.TargetPort, b.TargetPort), cmp.Compare(a.Protocol, b.Protocol))
	})
	return e
}
