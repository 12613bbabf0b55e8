package input

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
)

// mentions reports whether a text speaks of Tailscale at all.
func mentions(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "tailscale") || strings.Contains(text, "tailsyncer")
}

var ourKeyOrClass = regexp.MustCompile(`(?i)(^|[^/.\w])(tailscale\.com|tailsyncer\.dev)(/|~1)|class\w*["']?\s*[:=]\s*["']?tail(scale|syncer)\b`)

// asks reports whether a text has an annotation, an API version or a class of ours.
// That tells manifests from the playbooks and links that also speak of Tailscale.
func asks(text string) bool { return mentions(text) && ourKeyOrClass.MatchString(text) }

var kindLine = regexp.MustCompile(`kind["']?\s*:\s*["']?(\w+)`)

// hasOurKind reports whether a text, which need not parse, has an object of a kind that we serve.
func hasOurKind(text string) bool {
	for _, match := range kindLine.FindAllStringSubmatch(text, -1) {
		if kinds.Find(strings.TrimSuffix(match[1], "List")) != nil {
			return true
		}
	}
	return false
}

// hasUsersKind is hasOurKind for the kinds by which users ask for the tailnet.
func hasUsersKind(text string) bool {
	return slices.ContainsFunc(kindLine.FindAllStringSubmatch(text, -1), func(match []string) bool {
		return slices.Contains(kinds.WithRole(kinds.Annotated, kinds.Custom), kinds.Find(match[1]))
	})
}

func isTemplate(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "{%")
}

var commentLine = regexp.MustCompile(`(?m)^\s*#.*$`)

func withoutComments(text string) string { return commentLine.ReplaceAllString(text, "") }
