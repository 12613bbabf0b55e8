package hooks_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/compositecontrollers"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/offline/storytest"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks"
)

func encode(tree any) []byte {
	text, _ := json.Marshal(tree)
	return text
}

// perNameParents returns customize requests, with their controllers, about each state that an Ingress, a Service or a
// VIPService has in the story. Each is also shown as being deleted, and a VIPService in every phase.
func perNameParents(t *testing.T) map[string]string {
	t.Helper()
	requests := map[string]string{}
	for _, call := range storytest.Calls(t) {
		if !slices.Contains([]string{"ingress", "service", "vipservice"}, call.Controller) {
			continue
		}
		request := decode(t, call.Body)
		parent, isComposite := request["parent"].(map[string]any)
		if !isComposite {
			parent = request["object"].(map[string]any)
		}
		for range 2 {
			for _, phase := range []v1alpha1.Phase{v1alpha1.PhaseUnbound, v1alpha1.PhaseBound, v1alpha1.PhaseDraining, v1alpha1.PhaseRetained} {
				if call.Controller == "vipservice" {
					parent["spec"].(map[string]any)["phase"] = phase
				}
				requests[string(encode(map[string]any{"controller": request["controller"], "parent": parent}))] = call.Controller
			}
			parent["metadata"].(map[string]any)["deletionTimestamp"] = "2026-01-01T00:00:00Z"
		}
	}
	return requests
}

// Metacontroller tries every rule of every parent on each event of the rule's kind. With
// such a rule on each name, the write for one name would cost as much as there are names.
func TestNoPerNameParentHasARuleOnAKindThatIsWrittenPerName(t *testing.T) {
	perName := []string{
		"exposures", "answers", "marks", "vipservices", "egressroutes", "dedicatedproxies", "namelists", "namewatches", "shards",
		"secrets", "ingresses", "services",
	}
	requests := perNameParents(t)
	for _, apiGroup := range []string{settings.StockAPIGroup, settings.OwnAPIGroup} {
		chosen := hooks.DefaultSettings()
		chosen.APIGroup = apiGroup
		all, err := hooks.New(hooks.Options{Settings: chosen, API: engine.API(newTailnet())})
		if err != nil {
			t.Fatal(err)
		}
		withRules, forbidden := map[string]bool{}, map[string]bool{}
		for request, controller := range requests {
			body, err := all.Call(t.Context(), controller, "customize", []byte(request))
			var answer struct{ RelatedResources []webhook.Rule }
			if err := errors.Join(err, json.Unmarshal(body, &answer)); err != nil {
				t.Fatal(err)
			}
			for _, rule := range answer.RelatedResources {
				withRules[controller] = true
				onItsBackend := controller == "ingress" && rule.Resource == "services" && slices.Equal(rule.Names, []string{"backend"})
				if slices.Contains(perName, rule.Resource) && !onItsBackend {
					forbidden[controller+" on "+rule.Resource] = true
				}
			}
		}
		if len(withRules) != 3 || len(forbidden) > 0 {
			t.Errorf("in %s, these have rules: %v; these must go: %v", apiGroup, withRules, slices.Sorted(maps.Keys(forbidden)))
		}
	}
	if slices.Contains(shippedHooks(t), "marker-customize") {
		t.Error("the marker, which sees the Ingresses and Services of others too, has a customize hook")
	}
}

func shippedManifest(t *testing.T, controller string) (manifest map[string]any) {
	t.Helper()
	text, err := compositecontrollers.Files.ReadFile(controller + ".yaml")
	if err := errors.Join(err, yaml.Unmarshal(text, &manifest)); err != nil {
		t.Fatal(err)
	}
	return manifest
}

// earlierChildren has the child resources of the manifests that have changed, as commit 1491c3e shipped them.
var earlierChildren = map[string]string{
	"binder":  "vipservices egressroutes dedicatedproxies exposures configwatches secrets configmaps",
	"ingress": "exposures events",
	"service": "exposures events",
	"marker":  "",
	"proxygroup": "statefulsets secrets configmaps serviceaccounts roles rolebindings services endpointslices " +
		"poddisruptionbudgets exposures events",
	"vipservice": "secrets",
}

// Under an earlier manifest, a hook would take the children that it is not sent for ones that do not exist.
func TestAManifestOfAnEarlierReleaseIsRefusedAndThisOnesIsServed(t *testing.T) {
	for _, name := range shippedHooks(t) {
		controller, hook, _ := strings.Cut(name, "-")
		request, manifest := decode(t, readExample(t, "minimal/"+name)), shippedManifest(t, controller)
		request["controller"] = manifest
		earlier, changed := earlierChildren[controller]
		route := controller
		if changed {
			route += kinds.Revision
		}
		if !bytes.Contains(encode(manifest), []byte("/v1/"+route+"/"+hook+`"`)) {
			t.Errorf("the manifest of %s does not call /v1/%s/%s", controller, route, hook)
		}
		want, err := callFresh(t, newTailnet(), name, encode(request))
		if got, _ := callFresh(t, newTailnet(), route+"-"+hook, encode(request)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s/%s answers %s, want %s (%v)", route, hook, got, want, err)
		}
		if !changed {
			continue
		}

		spec := manifest["spec"].(map[string]any)
		for _, key := range []string{"childResources", "attachments"} {
			children, _ := spec[key].([]any)
			spec[key] = slices.DeleteFunc(children, func(child any) bool {
				return !slices.Contains(strings.Fields(earlier), child.(map[string]any)["resource"].(string))
			})
		}
		api := newTailnet()
		_, err = callFresh(t, api, name, encode(request))
		if !errors.Is(err, hooks.ErrBadRequest) || !strings.Contains(err.Error(), "from an earlier release") || api.Calls() > 0 {
			t.Errorf("under its earlier manifest, %s gave %v after %d calls of the API", name, err, api.Calls())
		}
	}
}

// The Binder's status says which cluster and tailnet this is. Only a request that was written by hand may do without it.
func TestWithNoBinderOnlyARequestWrittenByHandReachesTheTailnet(t *testing.T) {
	const system = `{"Namespace.v1": {"kube-system": {"metadata": {"name": "kube-system", "uid": "cluster-uid"}}}}`
	for _, test := range []struct {
		related         string
		shipped, byHand bool
	}{
		{related: `{}`, byHand: true},
		{related: system, byHand: true},
		{related: `{"Binder.tailsyncer.dev/v1alpha1": {}}`},
		{related: `{}`, shipped: true},
		{related: system, shipped: true},
	} {
		api := newTailnet()
		call := func(hook string, changed bool) (exists bool) {
			request := decode(t, readExample(t, "minimal/"+hook))
			if changed {
				request["related"] = json.RawMessage(test.related)
			}
			if changed && test.shipped {
				request["controller"] = shippedManifest(t, "vipservice")
			}
			if _, err := callFresh(t, api, hook, encode(request)); err != nil {
				t.Fatal(err)
			}
			_, exists = api.Service("svc:web")
			return exists
		}
		made := call("vipservice-sync", true)
		if service, _ := api.Service("svc:web"); made && test.related == system && !bytes.Contains(encode(service), []byte("cluster-uid")) {
			t.Errorf("the Tailscale Service does not name the cluster: %s", encode(service))
		}
		if !made && !call("vipservice-sync", false) {
			t.Fatal("the example makes no Tailscale Service")
		}
		if released := !call("vipservice-finalize", true); made != test.byHand || released != test.byHand {
			t.Errorf("%+v: made: %t, released: %t", test, made, released)
		}
	}
}
