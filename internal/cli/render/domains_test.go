package render_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

func TestAnOwnDomainIsShownOnlyIfItIsServed(t *testing.T) {
	own := edit(ingress, "{hosts: [app]}", "{hosts: [app.corp.example.com], secretName: app-tls}")
	routed := edit(group, "{name: web}", `{name: web, annotations: {tailsyncer.dev/router: "true"}}`)
	route, allowed := regexp.MustCompile(`(?m)^https://app\.corp\.example\.com/ +http://[\d.]+:80/$`), settings.Default()
	allowed.AllowOwnCertificates = true

	result := renderObjects(t, parse(t, routed, backend, own), allowed)
	if text := output(t, result, "text"); len(result.Problems) > 0 || !route.MatchString(text) {
		t.Errorf("with the router:\n%s", text)
	}
	if text := output(t, result, "yaml"); strings.Contains(text, "PRIVATE KEY") {
		t.Error("the output has a key")
	}

	result = renderObjects(t, parse(t, group, backend, own), allowed)
	text := output(t, result, "text")
	if len(result.Problems) != 1 || result.Problems[0].Reason != reasons.DomainNotServed || route.MatchString(text) {
		t.Errorf("without it:\n%s", text)
	}
}
