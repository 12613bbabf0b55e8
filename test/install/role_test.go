package install

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/hooks"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

type role []rbacv1.PolicyRule

func metacontrollerRole(t *testing.T) role {
	return typed[rbacv1.ClusterRole](t, read(t, "manifests/metacontroller/clusterrole.yaml")["ClusterRole metacontroller"]).Rules
}

// resource is how controllers and customize hooks name one.
type resource struct{ APIVersion, Resource string }

func (r resource) group() string { return schema.FromAPIVersionAndKind(r.APIVersion, "").Group }

func (r role) require(t *testing.T, target resource, subresource string, verbs ...string) {
	t.Helper()
	for _, verb := range verbs {
		if !slices.ContainsFunc(r, func(rule rbacv1.PolicyRule) bool {
			return slices.Contains(rule.APIGroups, target.group()) && slices.Contains(rule.Resources, target.Resource+subresource) &&
				slices.Contains(rule.Verbs, verb)
		}) {
			t.Errorf("Metacontroller may not %s %s%s in %s", verb, target.Resource, subresource, target.APIVersion)
		}
	}
}

func TestMetacontrollerValuesHaveTheRole(t *testing.T) {
	var values struct{ ClusterRole struct{ Rules role } }
	cluster.Must(t, yaml.Unmarshal(readFile(t, "manifests/metacontroller/values.yaml"), &values))
	if diff := cmp.Diff(metacontrollerRole(t), values.ClusterRole.Rules); diff != "" {
		t.Errorf("%s (-clusterrole.yaml +values.yaml):\n%s", regenerate, diff)
	}
}

func TestRoleCoversTheControllersAndNoMore(t *testing.T) {
	role := metacontrollerRole(t)
	used := map[string]bool{"compositecontrollers": true, "decoratorcontrollers": true, "controllerrevisions": true,
		"customresourcedefinitions": true, "leases": true}

	const optional = "proxies.serviceMonitors=true,gatewayAPI.enabled=true,gatewayAPI.dnsEndpoints=true,besideStock="
	for _, apiGroup := range []string{settings.StockAPIGroup, settings.OwnAPIGroup} {
		installed := helmTemplate(t, "--set", fmt.Sprint(optional, apiGroup == settings.OwnAPIGroup))
		for _, controller := range installed.controllers() {
			var spec struct {
				ParentResource                         *resource
				Resources, ChildResources, Attachments []resource
			}
			cluster.Must(t, json.Unmarshal([]byte(text(t, controller.Object["spec"])), &spec))
			parent := spec.ParentResource
			if parent == nil {
				parent = &spec.Resources[0]
			}
			role.require(t, *parent, "", "list", "watch")
			// The answers about these change nothing of the parent, so Metacontroller never writes to it.
			written := parent.Resource != "namespaces" && parent.Resource != "decoratorcontrollers"
			if written {
				role.require(t, *parent, "", "get", "update")
			}
			if written && parent.Resource != "secrets" {
				role.require(t, *parent, "/status", "update")
			}
			// An owner reference that blocks the parent's deletion takes this right.
			if len(spec.ChildResources)+len(spec.Attachments) > 0 {
				role.require(t, *parent, "/finalizers", "update")
			}
			used[parent.Resource] = true

			for _, child := range slices.Concat(spec.ChildResources, spec.Attachments) {
				role.require(t, child, "", "get", "list", "watch", "create", "update", "patch", "delete")
				used[child.Resource] = true
			}
			for _, related := range relatedResources(t, controller, *parent, apiGroup) {
				role.require(t, related, "", "list", "watch")
				used[related.Resource] = true
			}
		}
	}

	for _, rule := range role {
		for _, name := range rule.Resources {
			if name, _, _ = strings.Cut(name, "/"); !used[name] {
				t.Errorf("no controller uses %s", name)
			}
		}
		if slices.Contains(rule.APIGroups, "*") || slices.ContainsFunc(rule.Verbs, func(verb string) bool {
			return slices.Contains([]string{"*", "bind", "escalate", "impersonate", "deletecollection"}, verb)
		}) {
			t.Errorf("too wide: %v", rule)
		}
	}
}

// relatedResources asks a controller's customize hook about the sample parents of its kind.
func relatedResources(t *testing.T, controller *unstructured.Unstructured, parent resource, apiGroup string) (related []resource) {
	t.Helper()
	if _, has, _ := unstructured.NestedMap(controller.Object, "spec", "hooks", "customize"); !has {
		return nil
	}
	config := hooks.DefaultSettings()
	config.APIGroup = apiGroup
	all := newHooks(t, hooks.Options{Settings: config})

	asked := false
	for _, sample := range read(t, "test/install/testdata/parents.yaml") {
		if kind := kinds.Find(sample.GetKind()); kind == nil || kind.Plural != parent.Resource {
			continue
		}
		asked = true
		sample.SetAPIVersion(parent.APIVersion)
		sample.SetUID("0c0ffee0-0000-4000-8000-000000000000")
		answer, err := all.Call(t.Context(), strings.TrimPrefix(controller.GetName(), "tailsyncer-"), "customize",
			[]byte(text(t, map[string]any{"controller": controller, "parent": sample})))
		cluster.Must(t, err)
		var response struct{ RelatedResources []resource }
		cluster.Must(t, json.Unmarshal(answer, &response))
		related = append(related, response.RelatedResources...)
	}
	if !asked {
		t.Errorf("testdata/parents.yaml has none of the %s", parent.Resource)
	}
	return related
}

// newHooks returns hooks on a tailnet in memory.
func newHooks(t *testing.T, options hooks.Options) *hooks.Hooks {
	t.Helper()
	options.API = engine.API(embedded.New(embedded.Options{}))
	all, err := hooks.New(options)
	cluster.Must(t, err)
	return all
}

// Metacontroller reads a Shard's children and then its rules, in order, from a cache that changes meanwhile.
func TestAShardMissesNothingThatIsLabelledWhileItIsRead(t *testing.T) {
	shard := read(t, "test/install/testdata/parents.yaml")["Shard 00"]
	shard.SetUID("0c0ffee0-0000-4000-8000-000000000000")
	request := map[string]any{"controller": read(t, "compositecontrollers")["CompositeController tailsyncer-shard"], "parent": shard}
	answer, err := newHooks(t, hooks.Options{Settings: hooks.DefaultSettings()}).
		Call(t.Context(), "shard", "customize", []byte(text(t, request)))
	cluster.Must(t, err)
	var response struct {
		RelatedResources []struct {
			Resource      string
			LabelSelector *metav1.LabelSelector
		}
	}
	cluster.Must(t, json.Unmarshal(answer, &response))

	before := labels.Set{names.LabelBinder: "tailsyncer"}
	after := labels.Merge(before, labels.Set{
		names.LabelShard: "00", names.SeenBy("00"): "", names.LabelBinderID: names.Digest(8, string(shard.GetUID())),
	})
	for _, resource := range []string{"exposures", "vipservices"} {
		for labelledAt := range len(response.RelatedResources) + 1 {
			sent := false
			for i, rule := range response.RelatedResources {
				selector, err := metav1.LabelSelectorAsSelector(rule.LabelSelector)
				cluster.Must(t, err)
				sent = sent || rule.Resource == resource && (i < labelledAt && selector.Matches(before) || i >= labelledAt && selector.Matches(after))
			}
			if !sent {
				t.Errorf("one of the %s that is labelled before rule %d is not sent", resource, labelledAt)
			}
		}
	}
}
