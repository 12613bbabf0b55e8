package tailnetpolicy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Document returns, as HuJSON, what a cluster needs of the policy of the syncer's own tailnet. What it needs of each
// further Tailnet follows in a comment, so that the whole is one document, and cannot change the wrong tailnet.
func Document(cluster Cluster) string {
	byTailnet := map[string][]need{}
	for _, need := range cluster.needs() {
		byTailnet[need.tailnet] = append(byTailnet[need.tailnet], need)
	}
	if len(byTailnet) == 0 {
		// An empty cluster still gets the tags that its first proxy will ask for.
		byTailnet[""] = []need{{tags: cluster.DefaultTags}}
	}

	text := "// Merge this into the policy of the syncer's own tailnet.\n" + planFor(byTailnet[""]).String()
	for _, name := range slices.Sorted(maps.Keys(byTailnet)) {
		if name != "" {
			text += fmt.Sprintf("\n/* Merge this into the policy of Tailnet %s.\n%s*/\n", inline(name), planFor(byTailnet[name]))
		}
	}
	return text
}

// plan is the policy of one tailnet.
type plan struct {
	owners approvers
	// askers are the objects that have each tag, so that an administrator sees whose wish a tag is.
	askers   map[string][]string
	approved autoApprovers
	// funnel and appConnectors are tags.
	funnel, appConnectors []string
	// grants are lines of JSON, each with a comment that names its object.
	grants []string
}

func planFor(needs []need) plan {
	used, askers := usage{}, map[string][]string{}
	for _, need := range needs {
		for _, tag := range need.tags {
			if used[tag]++; need.object != "" {
				askers[tag] = append(askers[tag], need.object)
			}
		}
	}
	p := plan{owners: ownersOf(slices.Collect(maps.Keys(used))), askers: askers}
	p.approved = autoApprovers{Services: approvers{}, Routes: approvers{}}
	if p.owners[ClientTag] == nil {
		p.owners[ClientTag] = []string{}
	}
	for _, need := range needs {
		tag := used.narrowest(need.tags)
		if tag == "" {
			continue
		}
		for _, hostTags := range need.hosts {
			p.approved.Services.add(tag, used.narrowest(hostTags))
		}
		p.approved.addRoutes(need.routes, tag)
		if need.funnel {
			p.funnel = append(p.funnel, tag)
		}
		if need.appConnector {
			p.appConnectors = append(p.appConnectors, tag)
		}
		for _, grant := range need.grants {
			if grant.Src == nil {
				grant.Src = []string{tag}
			} else if grant.Dst == nil {
				grant.Dst = []string{tag}
			}
			p.grants = append(p.grants, inline(grant)+","+remark(need.object))
		}
	}
	p.funnel, p.appConnectors = sortedSet(p.funnel), sortedSet(p.appConnectors)
	return p
}

func sortedSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

func (p plan) String() string {
	lines := slices.Concat(
		section("The syncer gives out these tags. If its OAuth client has another tag than "+ClientTag+", write that.",
			`"tagOwners": {`, p.ownerLines(), "},"),
		section("", `"autoApprovers": {`, p.approverLines(), "},"),
		section("", `"nodeAttrs": [`, p.attributeLines(), "],"),
		section("These grant nothing until you replace each FILL-IN and remove the slashes at the start of the line.",
			`"grants": [`, commented(p.grants...), "],"),
	)
	return "{\n" + strings.Join(indented(lines), "\n") + "\n}\n"
}

func (p plan) ownerLines() []string {
	lines := p.owners.lines()
	for i, tag := range slices.Sorted(maps.Keys(p.owners)) {
		if askers := sortedSet(p.askers[tag]); len(askers) == 1 {
			lines[i] += remark(askers[0])
		} else if len(askers) > 1 {
			lines[i] += remark(fmt.Sprintf("%s and %d more", askers[0], len(askers)-1))
		}
	}
	return lines
}

func (p plan) approverLines() []string {
	routes := p.approved.Routes.lines()
	if len(p.appConnectors) > 0 {
		routes = append(routes, "// To approve what an app connector learns, add these. They approve any route for its tag.")
		routes = append(routes, commented(approvers{"0.0.0.0/0": p.appConnectors, "::/0": p.appConnectors}.lines()...)...)
	}
	lines := slices.Concat(
		section("Devices with a tag on the right may host the Tailscale Services that have the tag on the left.",
			`"services": {`, p.approved.Services.lines(), "},"),
		section("", `"routes": {`, routes, "},"),
	)
	if len(p.approved.ExitNode) > 0 {
		lines = append(lines, `"exitNode": `+inline(p.approved.ExitNode)+",")
	}
	return lines
}

func (p plan) attributeLines() (lines []string) {
	if len(p.funnel) > 0 {
		lines = append(lines, "// Any device with such a tag may then open a name to the public internet.", inline(funnelFor(p.funnel...))+",")
	}
	for _, tag := range p.appConnectors {
		app := &capabilities{AppConnectors: []appConnector{{Name: "FILL-IN", Connectors: []string{tag}, Domains: []string{"FILL-IN"}}}}
		lines = append(lines, commented(inline(nodeAttr{Target: []string{"*"}, App: app})+",")...)
	}
	return lines
}

func (a approvers) lines() (lines []string) {
	for _, key := range slices.Sorted(maps.Keys(a)) {
		lines = append(lines, inline(key)+": "+inline(a[key])+",")
	}
	return lines
}

// section returns a member of an object under a comment, or nothing if it has no content.
func section(comment, opening string, content []string, closing string) (lines []string) {
	if len(content) == 0 {
		return nil
	}
	if comment != "" {
		lines = commented(comment)
	}
	return slices.Concat(lines, []string{opening}, indented(content), []string{closing})
}

// remark returns a comment for the end of a line. The text may be a user's.
func remark(text string) string {
	quoted := inline(text)
	return " // " + quoted[1:len(quoted)-1]
}

func commented(lines ...string) []string { return prefixed("// ", lines) }

func indented(lines []string) []string { return prefixed("  ", lines) }

func prefixed(prefix string, lines []string) (out []string) {
	for _, line := range lines {
		out = append(out, prefix+line)
	}
	return out
}
