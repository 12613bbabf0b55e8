package hooks_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/compositecontrollers"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/pkg/hooks"
)

// exampleAnswers has what each request of examples/hooks must be answered with.
var exampleAnswers = map[string][]string{
	"ingress-customize":          {`"resource":"services"`, `"names":["backend"]`},
	"ingress-sync":               {`"kind":"Exposure"`, `"hostname":"web.example.ts.net"`},
	"ingress-finalize":           {`"attachments":[]`, `"finalized":true`},
	"service-customize":          {`"resource":"vipservices"`},
	"service-sync":               {`"kind":"Exposure"`, `"hostname":"db.example.ts.net"`},
	"service-finalize":           {`"attachments":[]`, `"finalized":true`},
	"binder-customize":           {`"resource":"exposures"`},
	"binder-sync":                {`"kind":"VIPService"`, `"fqdn":"web.example.ts.net"`},
	"vipservice-customize":       {`"names":["tailsyncer-default-tailnet","web.example.ts.net"]`},
	"vipservice-sync":            {`"kind":"Secret"`, `"addresses":["100.96.0.1"`},
	"vipservice-finalize":        {`"children":[]`, `"finalized":true`},
	"proxygroup-customize":       {`"resource":"vipservices"`},
	"proxygroup-sync":            {`"kind":"StatefulSet"`, `"web.example.ts.net"`},
	"proxygroup-finalize":        {`"finalized":true`},
	"connector-customize":        {`"tailscale.com/parent-resource-type":"connector"`},
	"connector-sync":             {`"kind":"StatefulSet"`, `"reason":"ConnectorCreated"`, `"advertisedRoutes":["10.96.0.0/12"]`},
	"connector-finalize":         {`"finalized":true`},
	"recorder-customize":         {`"app.kubernetes.io/instance":"audit"`},
	"recorder-sync":              {`"kind":"StatefulSet"`, `"command":["/tsrecorder"]`},
	"recorder-finalize":          {`"finalized":true`},
	"unwatched-customize":        {`"resource":"exposures"`},
	"unwatched-sync":             {`"attachments":[]`},
	"admission-customize":        {`"names":["tailsyncer-hook"]`},
	"admission-sync":             {`"kind":"MutatingWebhookConfiguration"`, `"failurePolicy":"Ignore"`, `"namespace":"tailsyncer"`},
	"anchor-customize":           {`"resource":"binders"`},
	"anchor-sync":                {`"attachments":[]`},
	"dnsconfig-customize":        {`"resource":"egressroutes"`},
	"dnsconfig-sync":             {`"kind":"Deployment"`, `"reason":"NameserverCreated"`, `db.example.ts.net`},
	"peerrelay-customize":        {`"peerrelay-relay-0"]`},
	"peerrelay-sync":             {`"type":"LoadBalancer"`, `"reason":"EndpointsPending"`},
	"peerrelay-finalize":         {`"finalized":true`},
	"proxyclass-customize":       {`"relatedResources"`},
	"pod-sync":                   {`"kind":"ConfigWatch"`, `"tailsyncer.dev/config-version"`},
	"configwatch-customize":      {`"names":["ingress-0-config"]`, `"names":["ingress-ingress-config"]`},
	"exposurepolicy-sync":        {`"reason":"PolicyValid"`},
	"giveback-sync":              {`"tailsyncer.dev/binder":null`},
	"exposurepolicy-customize":   {`"resource":"namespaces"`},
	"configwatch-sync":           {`"version"`},
	"tailnet-customize":          {`"names":["partner-oauth","tailsyncer-tailnet-partner"]`},
	"tailnet-sync":               {`"reason":"InvalidSecret"`, `"children":[]`},
	"tailnet-finalize":           {`"reason":"TailnetInUse"`, "ProxyGroup partner"},
	"proxyclass-sync":            {`"type":"ProxyClassReady","status":"True"`},
	"marker-sync":                {`"labels":{"tailsyncer.dev/ungrouped":"true"}`},
	"ungroupedingress-customize": {`"resource":"dedicatedproxies"`, `"names":["backend"]`},
	"ungroupedingress-sync":      {`"funnel":true`, `"hostname":"blog.example.ts.net"`},
	"ungroupedingress-finalize":  {`"attachments":[]`, `"finalized":true`},
	"ungroupedservice-customize": {`"resource":"dedicatedproxies"`},
	"ungroupedservice-sync":      {`"hostname":"default-ledger"`, `"reason":"ProxyCreated"`},
	"ungroupedservice-finalize":  {`"attachments":[]`, `"finalized":true`},
	"dedicatedproxy-customize":   {`"resource":"pods"`},
	"dedicatedproxy-sync":        {`"kind":"StatefulSet"`, `"fqdn":"blog.example.ts.net"`},
	"dedicatedproxy-finalize":    {`"children":[]`, `"finalized":true`},
}

func readExample(t testing.TB, name string) []byte {
	t.Helper()
	request, err := os.ReadFile("../../examples/hooks/" + name + ".json")
	if err != nil {
		t.Fatalf("%v; add it to test/tools/record and run make record", err)
	}
	return request
}

// callFresh calls the hook named <controller>-<operation> with empty caches.
func callFresh(t *testing.T, api *embedded.Tailnet, name string, request []byte) ([]byte, error) {
	t.Helper()
	settings := hooks.DefaultSettings()
	settings.AdmissionPort = 10250
	all, err := hooks.New(hooks.Options{
		Settings: settings, API: engine.API(api),
		Now: func() time.Time { return time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC) },
	})
	if err != nil {
		t.Fatal(err)
	}
	controller, hook, _ := strings.Cut(name, "-")
	return all.Call(t.Context(), controller, hook, request)
}

// shippedHooks names every hook that the controllers' manifests call.
func shippedHooks(t testing.TB) (names []string) {
	t.Helper()
	files, _ := fs.Glob(compositecontrollers.Files, "*.yaml")
	for _, file := range files {
		var manifest struct {
			Spec struct{ Hooks map[string]any }
		}
		text, _ := compositecontrollers.Files.ReadFile(file)
		if err := yaml.Unmarshal(text, &manifest); err != nil {
			t.Fatal(err)
		}
		for operation := range manifest.Spec.Hooks {
			names = append(names, strings.TrimSuffix(file, ".yaml")+"-"+operation)
		}
	}
	slices.Sort(names)
	return names
}

func TestEveryHookAnswersItsRecordedRequest(t *testing.T) {
	names := shippedHooks(t)
	if len(names) != len(exampleAnswers) {
		t.Errorf("the manifests have %d hooks, and %d have an expected answer", len(names), len(exampleAnswers))
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			answer, err := callFresh(t, embedded.New(embedded.Options{}), name, readExample(t, name))
			if err != nil {
				t.Fatal(err)
			}
			for _, want := range exampleAnswers[name] {
				if !bytes.Contains(answer, []byte(want)) {
					t.Errorf("the answer lacks %s:\n%s", want, answer)
				}
			}
			if again, _ := callFresh(t, embedded.New(embedded.Options{}), name, readExample(t, name)); !bytes.Equal(answer, again) {
				t.Errorf("another replica answers differently:\n%s\n%s", answer, again)
			}
		})
	}
}

// withoutEachField calls visit once for each field in the tree, with that field taken out.
func withoutEachField(tree any, path string, visit func(path string)) {
	switch node := tree.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			value := node[key]
			delete(node, key)
			visit(path + "/" + key)
			node[key] = value
			withoutEachField(value, path+"/"+key, visit)
		}
	case []any:
		for _, element := range node {
			withoutEachField(element, path+"[]", visit)
		}
	}
}

// Objects may be half made, or made by hand. A panic would fail the whole group.
func TestNoHookNeedsAFieldToBeThere(t *testing.T) {
	for _, name := range shippedHooks(t) {
		var tree any
		if err := json.Unmarshal(readExample(t, name), &tree); err != nil {
			t.Fatal(err)
		}
		withoutEachField(tree, "", func(path string) {
			defer func() {
				if cause := recover(); cause != nil {
					t.Errorf("%s without %s panics: %v", name, path, cause)
				}
			}()
			if strings.HasPrefix(path, "/controller/") {
				return
			}
			request, _ := json.Marshal(tree)
			_, err := callFresh(t, embedded.New(embedded.Options{}), name, request)
			if err != nil && !essential.MatchString(path) {
				t.Errorf("%s without %s: %v", name, path, err)
			}
		})
	}
}

// essential matches the keys that Metacontroller always sends, and by which an object is found.
var essential = regexp.MustCompile(`^/(controller|finalizing|(parent|object)(/apiVersion|/kind|/spec|/metadata(/name|/namespace|/uid)?)?|` +
	`(children|attachments|related)(/.*/metadata(/name|/namespace)?)?)$`)

// Without these a hook would answer that objects must go, or would delete a Tailscale Service.
func TestAPartialOrMisdirectedRequestChangesNothing(t *testing.T) {
	api := embedded.New(embedded.Options{})
	if _, err := callFresh(t, api, "vipservice-sync", readExample(t, "vipservice-sync")); err != nil {
		t.Fatal(err)
	}
	writes := api.Writes()
	expectRefusal := func(name string, request []byte, key string) {
		t.Helper()
		if _, err := callFresh(t, api, name, request); !errors.Is(err, hooks.ErrBadRequest) || !strings.Contains(err.Error(), strconv.Quote(key)) {
			t.Errorf("%s gave %v, want a bad request that names %q", name, err, key)
		}
	}

	for _, name := range shippedHooks(t) {
		controller, hook, _ := strings.Cut(name, "-")
		if hook == "customize" {
			continue
		}
		request := readExample(t, name)
		expectRefusal(controller+map[string]string{"sync": "-finalize", "finalize": "-sync"}[hook], request, "finalizing")
		var tree any
		if err := json.Unmarshal(request, &tree); err != nil {
			t.Fatal(err)
		}
		withoutEachField(tree, "", func(without string) {
			if slices.Contains([]string{"/children", "/attachments", "/related", "/parent/spec", "/object/spec"}, without) {
				partial, _ := json.Marshal(tree)
				expectRefusal(name, partial, path.Base(without))
			}
		})
	}
	if _, kept := api.Service("svc:web"); !kept || api.Writes() != writes {
		t.Errorf("the Tailscale Service is kept: %t, after %d more writes", kept, api.Writes()-writes)
	}
}

// A request that decodes gets an answer, whatever its objects hold.
func FuzzHooks(f *testing.F) {
	names := shippedHooks(f)
	for index, name := range names {
		compact, err := yaml.YAMLToJSON(readExample(f, name))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(uint(index), compact)
	}
	f.Fuzz(func(t *testing.T, index uint, request []byte) {
		name := names[index%uint(len(names))]
		if _, err := callFresh(t, embedded.New(embedded.Options{}), name, request); err != nil && !errors.Is(err, hooks.ErrBadRequest) {
			t.Errorf("%s: %v", name, err)
		}
	})
}
