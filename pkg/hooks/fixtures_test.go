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
	"github.com/tailsyncer/tailsyncer/internal/offline/storytest"
	"github.com/tailsyncer/tailsyncer/pkg/hooks"
)

const examples = "../../examples/hooks/"

func readExample(t testing.TB, name string) []byte {
	t.Helper()
	request, err := os.ReadFile(examples + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	return request
}

func fixedTime() time.Time { return time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC) }

func newTailnet() *embedded.Tailnet { return embedded.New(embedded.Options{Now: fixedTime}) }

// requestsFor returns a hook's example and, if the story calls that hook, its full-size request.
func requestsFor(t testing.TB, name string) [][]byte {
	t.Helper()
	requests := [][]byte{readExample(t, "minimal/"+name)}
	if full := storytest.Fullest(t)[name]; full != nil {
		requests = append(requests, full)
	}
	return requests
}

func decode(t testing.TB, text []byte) (tree map[string]any) {
	t.Helper()
	if err := json.Unmarshal(text, &tree); err != nil {
		t.Fatal(err)
	}
	return tree
}

// callFresh calls the hook named <controller>-<operation> with empty caches.
func callFresh(t *testing.T, api *embedded.Tailnet, name string, request []byte) ([]byte, error) {
	t.Helper()
	settings := hooks.DefaultSettings()
	settings.AdmissionPort = 10250
	all, err := hooks.New(hooks.Options{Settings: settings, API: engine.API(api), Now: fixedTime})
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

func TestEveryReplicaGivesTheSameAnswer(t *testing.T) {
	outsideTheStory := []string{"admission", "giveback", "tailnet"}
	for _, name := range shippedHooks(t) {
		requests := requestsFor(t, name)
		if controller, _, _ := strings.Cut(name, "-"); len(requests) == 1 && !slices.Contains(outsideTheStory, controller) {
			t.Errorf("nothing in internal/offline/storytest/story.yaml leads to a call of %s", name)
		}
		for _, request := range requests {
			answer, err := callFresh(t, newTailnet(), name, request)
			if again, _ := callFresh(t, newTailnet(), name, request); err != nil || !bytes.Equal(answer, again) {
				t.Errorf("%s gave the error %v, and the answers\n%s\n%s", name, err, answer, again)
			}
		}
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
	t.Parallel()
	for _, name := range shippedHooks(t) {
		for _, whole := range requestsFor(t, name) {
			tree := decode(t, whole)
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
				_, err := callFresh(t, newTailnet(), name, request)
				if err != nil && !essential.MatchString(path) && (name != "shard-sync" || !provesTheView.MatchString(path)) {
					t.Errorf("%s without %s: %v", name, path, err)
				}
			})
		}
	}
}

// provesTheView matches the keys by which a Shard tells that its view is from this cluster.
var provesTheView = regexp.MustCompile(`^/(parent/spec/view|related/Namespace.v1(/kube-system(/metadata/uid)?)?)$`)

// essential matches the keys that Metacontroller always sends, and by which an object is found.
var essential = regexp.MustCompile(`^/(controller|finalizing|(parent|object)(/apiVersion|/kind|/spec|/metadata(/name|/namespace|/uid)?)?|` +
	`(children|attachments|related)(/.*/metadata(/name|/namespace)?)?)$`)

// Without these a hook would answer that objects must go, or would delete a Tailscale Service.
func TestAPartialOrMisdirectedRequestChangesNothing(t *testing.T) {
	api := newTailnet()
	if _, err := callFresh(t, api, "vipservice-sync", readExample(t, "minimal/vipservice-sync")); err != nil {
		t.Fatal(err)
	}
	writes := api.Writes()
	expectRefusal := func(name string, request []byte, key string) {
		t.Helper()
		_, err := callFresh(t, api, name, request)
		if !errors.Is(err, hooks.ErrBadRequest) || !strings.Contains(err.Error(), strconv.Quote(key)) {
			t.Errorf("%s gave %v, want a bad request that names %q", name, err, key)
		}
	}

	for _, name := range shippedHooks(t) {
		controller, hook, _ := strings.Cut(name, "-")
		if hook == "customize" {
			continue
		}
		request := readExample(t, "minimal/"+name)
		expectRefusal(controller+map[string]string{"sync": "-finalize", "finalize": "-sync"}[hook], request, "finalizing")
		tree := decode(t, request)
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
		for _, request := range requestsFor(f, name) {
			f.Add(uint(index), request)
		}
	}
	f.Fuzz(func(t *testing.T, index uint, request []byte) {
		name := names[index%uint(len(names))]
		if _, err := callFresh(t, newTailnet(), name, request); err != nil && !errors.Is(err, hooks.ErrBadRequest) {
			t.Errorf("%s: %v", name, err)
		}
	})
}
