// Package tailnetpolicy writes the parts of a tailnet's policy file that a cluster needs: all of them as a
// document, or one as a line for a message. It does no I/O.
package tailnetpolicy

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"tailscale.com/tailcfg"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

const (
	// ClientTag stands for the tag of the syncer's OAuth client, which the syncer is not told.
	ClientTag = "tag:k8s-operator"
	// The placeholders name nothing, so a tailnet refuses a grant that was not filled in.
	someGroup = "group:FILL-IN"
	someTag   = "tag:FILL-IN"
	somePort  = "tcp:FILL-IN"
)

// file is a policy file, as far as it is written here.
type file struct {
	TagOwners     approvers     `json:"tagOwners,omitempty"`
	AutoApprovers autoApprovers `json:"autoApprovers,omitzero"`
	NodeAttrs     []nodeAttr    `json:"nodeAttrs,omitempty"`
	Grants        []grant       `json:"grants,omitempty"`
}

// approvers maps a tag or a route to the tags that may use it.
type approvers map[string][]string

func (a approvers) add(key, tag string) {
	if key != "" && tag != "" && !slices.Contains(a[key], tag) {
		a[key] = append(a[key], tag)
		slices.Sort(a[key])
	}
}

type autoApprovers struct {
	Services approvers `json:"services,omitempty"`
	Routes   approvers `json:"routes,omitempty"`
	ExitNode []string  `json:"exitNode,omitempty"`
}

// addRoutes takes a default route for an exit node's, as tailscaled does.
func (a *autoApprovers) addRoutes(routes []string, tag string) {
	for _, route := range routes {
		switch prefix, err := netip.ParsePrefix(route); {
		case err != nil || prefix != prefix.Masked() || tag == "":
		case prefix.Bits() > 0:
			a.Routes.add(prefix.String(), tag)
		default:
			a.ExitNode = slices.Compact(slices.Sorted(slices.Values(append(a.ExitNode, tag))))
		}
	}
}

type nodeAttr struct {
	Target []string      `json:"target"`
	Attr   []string      `json:"attr,omitempty"`
	App    *capabilities `json:"app,omitempty"`
}

func funnelFor(tags ...string) nodeAttr { return nodeAttr{Target: tags, Attr: []string{"funnel"}} }

type grant struct {
	Src []string      `json:"src"`
	Dst []string      `json:"dst"`
	IP  []string      `json:"ip,omitempty"`
	App *capabilities `json:"app,omitempty"`
}

type capabilities struct {
	// Relay is present and empty in a grant of it.
	Relay         []struct{}      `json:"tailscale.com/cap/relay,omitzero"`
	Kubernetes    []impersonation `json:"tailscale.com/cap/kubernetes,omitempty"`
	AppConnectors []appConnector  `json:"tailscale.com/app-connectors,omitempty"`
}

type impersonation struct {
	Impersonate struct {
		Groups []string `json:"groups"`
	} `json:"impersonate"`
}

type appConnector struct {
	Name       string   `json:"name"`
	Connectors []string `json:"connectors"`
	Domains    []string `json:"domains"`
}

// HowToOwn says, for a message, how to let the syncer give out some tags.
func HowToOwn(tags []string) string {
	return "a tailnet administrator can add this to the tailnet's policy, with the tag of the syncer's OAuth client for " + ClientTag + ": " +
		members(file{TagOwners: ownersOf(tags)})
}

func ownersOf(tags []string) approvers {
	owners := approvers{}
	for _, tag := range validTags(tags) {
		owners.add(tag, ClientTag)
	}
	return owners
}

// Hosts returns the line that lets devices with hostTags host a Tailscale Service with serviceTags.
func Hosts(serviceTags, hostTags []string) string {
	services := approvers{}
	services.add(usage{}.narrowest(serviceTags), cmp.Or(usage{}.narrowest(hostTags), someTag))
	return members(file{AutoApprovers: autoApprovers{Services: services}})
}

// Routes returns the line that approves routes, and an exit node's default routes, for devices with some tags.
func Routes(routes, tags []string) string {
	approved := autoApprovers{Routes: approvers{}}
	approved.addRoutes(routes, usage{}.narrowest(tags))
	return members(file{AutoApprovers: approved})
}

// Funnel returns the line that lets devices with some tags use Funnel.
func Funnel(tags []string) string {
	return members(file{NodeAttrs: []nodeAttr{funnelFor(usage{}.narrowest(tags))}})
}

// Egress returns the line that lets proxies with some tags reach ports of a host that is known by name only.
func Egress(tags []string, egress *v1alpha1.Egress) string {
	return members(file{Grants: []grant{{Src: []string{usage{}.narrowest(tags)}, Dst: []string{someTag}, IP: egressPorts(egress)}}})
}

func orFillIn(ports []string) []string {
	if len(ports) == 0 {
		return []string{somePort}
	}
	return ports
}

// usage counts the devices and Tailscale Services that have each tag.
type usage map[string]int

// narrowest returns the one of an object's tags that the fewest others have, or "" if none is valid. A rule holds for
// whatever has any of its tags, so one is enough, and a further one would only permit more.
func (u usage) narrowest(tags []string) string {
	if tags = validTags(tags); len(tags) == 0 {
		return ""
	}
	common := func(tag string) int {
		if tag == tailscale.StockTag {
			return 1
		}
		return 0
	}
	return slices.MinFunc(tags, func(a, b string) int { return cmp.Or(u[a]-u[b], common(a)-common(b), cmp.Compare(a, b)) })
}

// validTags leaves out what a policy would read as something other than a tag, such as * or a group.
func validTags(tags []string) []string {
	return slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return tailcfg.CheckTag(tag) != nil })
}

// inline returns a value as one line of JSON that cannot end a comment of either kind.
func inline(value any) string {
	// The types here always marshal, and a string that is not UTF-8 is mended.
	text, _ := json.Marshal(value, json.Deterministic(true), jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true),
		jsontext.AllowInvalidUTF8(true), jsontext.EscapeForJS(true))
	return strings.ReplaceAll(string(text), "*/", `*\/`)
}

// members returns an object without its braces, to be put into the one that the policy is.
func members(object file) string {
	text := inline(object)
	return text[1 : len(text)-1]
}
