package scenario

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	table "github.com/tailsyncer/tailsyncer/internal/api/kinds"
)

// kind is a sort of object that scenarios can name.
type kind struct {
	apiVersion, name, resource string
	namespaced                 bool
}

var kinds = append(servedKinds(), []kind{
	{"apps/v1", "StatefulSet", "statefulsets", true},
	{"apps/v1", "Deployment", "deployments", true},
	{"discovery.k8s.io/v1", "EndpointSlice", "endpointslices", true},
	{"networking.k8s.io/v1", "IngressClass", "ingressclasses", false},
	{"networking.k8s.io/v1", "NetworkPolicy", "networkpolicies", true},
	{"policy/v1", "PodDisruptionBudget", "poddisruptionbudgets", true},
	{"rbac.authorization.k8s.io/v1", "Role", "roles", true},
	{"rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings", true},
	{"v1", "ConfigMap", "configmaps", true},
	{"v1", "Event", "events", true},
	{"v1", "Namespace", "namespaces", false},
	{"v1", "Node", "nodes", false},
	{"v1", "Pod", "pods", true},
	{"v1", "Secret", "secrets", true},
	{"v1", "ServiceAccount", "serviceaccounts", true},
}...)

func servedKinds() (served []kind) {
	for _, k := range table.WithRole(table.Annotated, table.Custom, table.Record, table.Message, table.Routing) {
		served = append(served, kind{k.GroupVersion.String(), k.Name, k.Plural, k.Namespaced})
	}
	return served
}

// summarized names the kinds that tell by one condition whether they work.
func summarized() (found []string) {
	for _, k := range table.Where(func(k *table.Kind) bool { return k.Summary != "" }) {
		found = append(found, k.Name)
	}
	return found
}

// summaryOf returns that condition of a kind, or "".
func summaryOf(name string) string {
	if k := table.Find(name); k != nil {
		return k.Summary
	}
	return ""
}

// findKind takes a kind's name or its resource's, in any case.
func findKind(name string) (kind, error) {
	i := slices.IndexFunc(kinds, func(k kind) bool {
		return strings.EqualFold(name, k.name) || strings.EqualFold(name, k.resource)
	})
	if i < 0 {
		return kind{}, mistakef("unknown kind %q", name)
	}
	return kinds[i], nil
}

func mustKind(name string) kind {
	kind, err := findKind(name)
	if err != nil {
		panic(err)
	}
	return kind
}

func (k kind) groupVersionResource() schema.GroupVersionResource {
	return schema.FromAPIVersionAndKind(k.apiVersion, k.name).GroupVersion().WithResource(k.resource)
}

// ref names one object, or with no name all of a kind that fit the rest.
type ref struct {
	kind
	namespace, name, selector string
}

func (k kind) ref(namespace, name string) ref {
	if !k.namespaced {
		return ref{kind: k, name: name}
	}
	return ref{kind: k, namespace: cmp.Or(namespace, "default"), name: name}
}

// parseRef reads kind, kind/name or kind/namespace/name.
func parseRef(text string, options map[string]string) (ref, error) {
	kindName, path, named := strings.Cut(text, "/")
	kind, err := findKind(kindName)
	if !named {
		return ref{kind: kind, namespace: options["namespace"], selector: options["selector"]}, err
	}
	namespace, name := splitName(path)
	if err == nil && (name == "" || strings.Contains(namespace, "/") || namespace != "" && !kind.namespaced) {
		err = mistakef("%q does not name a %s", text, kind.name)
	}
	return kind.ref(cmp.Or(namespace, options["namespace"]), name), err
}

// splitName reads name or namespace/name.
func splitName(path string) (namespace, name string) {
	i := strings.LastIndex(path, "/")
	return path[:max(i, 0)], path[i+1:]
}

func (r ref) String() string {
	if r.name == "" {
		return r.resource
	}
	return strings.ReplaceAll(strings.ToLower(r.kind.name)+"/"+r.namespace+"/"+r.name, "//", "/")
}
