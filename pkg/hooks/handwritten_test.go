package hooks_test

import (
	"encoding/base64"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
)

var base64Value = regexp.MustCompile(`"eyJ[A-Za-z0-9+/]+=*"`)

// expectAnswer posts a file of examples/hooks to the hook that it is named after. The
// answer, with its config files decoded, must have each text, or lack one marked with !.
func expectAnswer(t *testing.T, api *embedded.Tailnet, file string, texts ...string) {
	t.Helper()
	answer, err := callFresh(t, api, strings.TrimLeft(filepath.Base(file), "0123456789-"), readExample(t, file))
	if err != nil {
		t.Fatalf("%s: %v", file, err)
	}
	readable := base64Value.ReplaceAllStringFunc(string(answer), func(quoted string) string {
		decoded, _ := base64.StdEncoding.DecodeString(strings.Trim(quoted, `"`))
		return string(decoded)
	})
	for _, text := range texts {
		if wanted, negated := strings.CutPrefix(text, "!"); strings.Contains(readable, wanted) == negated {
			t.Errorf("%s: want %s of the answer:\n%s", file, text, readable)
		}
	}
}

func TestEveryControllerHasAMinimalRequest(t *testing.T) {
	answers := map[string][]string{
		"ingress-sync":          {`"kind":"Exposure"`, `"host":"10.96.0.10"`, `"tailsyncer.dev/status":null`},
		"service-sync":          {`"kind":"Exposure"`, `"hostname":"default-db"`},
		"binder-sync":           {`"phase":"Bound"`, `"fqdn":"web.example.ts.net"`},
		"vipservice-sync":       {`"kind":"Secret"`, `"addresses":["100.96.0.1"`},
		"proxygroup-sync":       {`"kind":"StatefulSet"`, `"AuthKey":"tskey-auth-`},
		"connector-sync":        {`"clusterIP":"None"`, `"AdvertiseRoutes":["10.96.0.0/12"]`},
		"recorder-sync":         {`"name":"audit-auth-0"`, `"value":"/data/recordings"`},
		"unwatched-sync":        {`"tailscale.com/proxy-group":""`},
		"admission-sync":        {`"caBundle":"Y2VydGlmaWNhdGU="`, `"url":"https://hooks.example.com:10250/v1/admit/services"`},
		"anchor-sync":           {`"kind":"Binder"`},
		"dnsconfig-sync":        {`"kind":"Deployment"`, `{\"db.example.ts.net\":[\"10.96.0.20\"]}`},
		"peerrelay-sync":        {`"type":"LoadBalancer"`, `"RelayServerPort":41641`},
		"pod-sync":              {`"kind":"ConfigWatch"`, `"secret":"edge-0-config"`, "!config-version"},
		"exposurepolicy-sync":   {`"namespaces":["team-a"]`},
		"giveback-sync":         {`"tailsyncer.dev/binder":null`},
		"configwatch-sync":      {`"version":"42"`},
		"tailnet-sync":          {`"name":"tailsyncer-tailnet-partner"`},
		"proxyclass-sync":       {`"type":"ProxyClassReady","status":"True"`},
		"marker-sync":           {`"labels":{"tailsyncer.dev/ungrouped":"true"}`},
		"ungroupedingress-sync": {`"device":`, `"funnel":true`, `"host":"10.96.0.10"`},
		"ungroupedservice-sync": {`"device":`, `"tailnetFQDN":"db.example.ts.net"`},
		"dedicatedproxy-sync":   {`"AuthKey":"tskey-auth-`, `"Hostname":"db"`, `!"kind":"StatefulSet"`},
	}
	for _, name := range shippedHooks(t) {
		if !strings.HasSuffix(name, "-sync") {
			continue
		}
		if answers[name] == nil {
			t.Errorf("%s has no expected answer", name)
		}
		expectAnswer(t, embedded.New(embedded.Options{}), "minimal/"+name, answers[name]...)
	}
}

func TestTheDrainRequestsShowADrain(t *testing.T) {
	api := embedded.New(embedded.Options{})
	expectAnswer(t, api, "minimal/vipservice-sync")
	expectAnswer(t, api, "drain/1-ingress-finalize", `"attachments":[]`, `!"finalized"`)
	expectAnswer(t, api, "drain/2-binder-sync", `"phase":"Draining"`)
	expectAnswer(t, api, "drain/3-proxygroup-sync", `{"Services":{"svc:web":`, `"Hostname":"edge-0"`, "!AdvertiseServices")
	expectAnswer(t, api, "drain/4-binder-sync", `"phase":"Draining"`)
	expectAnswer(t, api, "drain/5-binder-sync", `"children":[]`)
	if _, found := api.Service("svc:web"); !found {
		t.Error("the Tailscale Service is gone before it is released")
	}
	expectAnswer(t, api, "drain/6-vipservice-finalize", `"finalized":true`)
	if _, found := api.Service("svc:web"); found {
		t.Error("the Tailscale Service is still there")
	}
	expectAnswer(t, api, "drain/7-ingress-finalize", `"finalized":true`)
}
