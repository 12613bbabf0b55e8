package ignored

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/reference"
)

var update = flag.Bool("update", false, "rewrite the annotations in docs/reference.md")

// meanings are for the manual.
var meanings = map[string]string{
	names.AnnotationProxyGroup:         "The ProxyGroup that serves it",
	names.AnnotationExclusive:          "`false` shares the name with other clusters. The default is `--exclusive`",
	names.AnnotationRetain:             "How long the name is kept after a deletion, such as `30m`, `12h` or `7d`",
	names.AnnotationHTTPEndpoint:       "`enabled` serves the routes on port 80 too",
	names.AnnotationHTTPRedirect:       "`true` redirects port 80 to HTTPS",
	names.AnnotationHTTPOnly:           "`true` serves port 80 alone",
	names.AnnotationFailover:           "`true` shares the name, and advertises it only while a backend is ready",
	names.AnnotationExpose:             "`true` exposes a Service of any type",
	names.AnnotationTCPForward:         "`true` opens only the declared TCP ports",
	names.AnnotationProxyProtocol:      "`1` or `2` sends the backend a PROXY header",
	names.AnnotationTerminateTLS:       "The ports, by name or number, on which the proxies end TLS",
	names.AnnotationCertificate:        "The Secret to make with the name's certificate",
	names.AnnotationTailnetFQDN:        "The MagicDNS name to reach",
	names.AnnotationTailnetIP:          "The address to reach, in place of a name",
	names.AnnotationOldTailnetIP:       "The old spelling of `tailscale.com/tailnet-ip`",
	names.AnnotationRouter:             "`true` adds the router to an ingress group",
	names.AnnotationRouterAccessLog:    "`true` has the router log each request",
	names.AnnotationUserspace:          "`true` runs an ingress group without privileges",
	names.AnnotationDefaultGroup:       "`true` makes it the default group of its type",
	names.AnnotationServicePerHostname: "`true` gives each hostname its own Tailscale Service",
	names.AnnotationPolicySuffices:     "The keys of the [protections](ingress.md#protection) for which the tailnet's policy is enough",
	names.AnnotationTags:               "Tags, separated by commas. The default is `--proxy-tags`",
	names.AnnotationHostname:           "The name on the tailnet, which is one DNS label",
	names.AnnotationShareACMEAccount:   "`true` uses the tailnet's shared ACME account. The default is `--share-acme-account`",
	names.AnnotationFunnel:             "Exactly `true` opens it to the public internet",
	names.AnnotationForwardVia:         "`true` also serves clients in the cluster",
	names.KeyProxyClass:                "The ProxyClass. A label of this name works too, and wins",
}

// shortPlaces are the places as a table names them.
var shortPlaces = map[place]string{
	onIngress: "Ingress", onExposed: "exposed Service", onEgress: "egress Service",
	onOwnIngress: "dedicated Ingress", onOwnExposed: "dedicated exposed Service", onOwnEgress: "dedicated egress Service",
	onGroup: "ProxyGroup", onGateway: "Gateway", onSplitGateway: "Gateway", onRoute: "route", onSplitRoute: "route with its own address",
}

func TestTheManualListsEveryAnnotation(t *testing.T) {
	var table strings.Builder
	table.WriteString("| Annotation | On | Value |\n|---|---|---|\n")
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if meanings[key] == "" {
			t.Errorf("%s has no meaning for the manual", key)
		}
		var places []string
		for _, where := range annotations[key].on {
			if where != onSplitRoute || !slices.Contains(annotations[key].on, onRoute) {
				places = append(places, shortPlaces[where])
			}
		}
		fmt.Fprintf(&table, "| `%s` | %s | %s |\n", key, strings.Join(slices.Compact(places), ", "), meanings[key])
	}
	reference.Page{Root: "../../../..", Update: *update}.Check(t, "annotations", table.String())
}
