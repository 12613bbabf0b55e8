package input

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// The API groups of the tools that deploy folders and charts.
const (
	fluxGroup     = "kustomize.toolkit.fluxcd.io"
	fluxHelmGroup = "helm.toolkit.fluxcd.io"
	argoGroup     = "argoproj.io"
	k3sHelmGroup  = "helm.cattle.io"
)

func (o Object) is(group string, kinds ...string) bool {
	return o.GroupVersionKind().Group == group && slices.Contains(kinds, o.GetKind())
}

func stringAt(fields map[string]any, path ...string) string {
	value, _, _ := unstructured.NestedString(fields, path...)
	return value
}

// asText returns decoded values as text to search.
func asText(value any) string {
	text, _ := json.Marshal(value) // It was decoded from JSON.
	return strings.NewReplacer(`\n`, "\n", `\"`, `"`).Replace(string(text))
}

// argoSources returns the one source of an Application, or its several.
func argoSources(application Object) (sources []map[string]any) {
	spec, _ := application.Object["spec"].(map[string]any)
	several, _ := spec["sources"].([]any)
	for _, source := range slices.Concat(several, []any{spec["source"]}) {
		if fields, ok := source.(map[string]any); ok {
			sources = append(sources, fields)
		}
	}
	return sources
}

// deployedBy returns the folders that an object deploys, by their paths in a repository.
func deployedBy(object Object) (folders []string, target placement) {
	switch {
	case object.is(fluxGroup, "Kustomization"):
		namespace := stringAt(object.Object, "spec", "targetNamespace")
		return []string{stringAt(object.Object, "spec", "path")}, placement{namespace, namespace != ""}
	case object.is(argoGroup, "Application"):
		for _, source := range argoSources(object) {
			folders = append(folders, stringAt(source, "path"))
		}
		return folders, placement{namespace: stringAt(object.Object, "spec", "destination", "namespace")}
	default:
		return nil, placement{}
	}
}

// installsInto returns the namespace that an object fills from a chart or another repository.
func installsInto(object Object, path string) (namespace string, installs bool) {
	switch {
	case object.is(fluxHelmGroup, "HelmRelease"), object.is(k3sHelmGroup, "HelmChart"):
		return cmp.Or(stringAt(object.Object, "spec", "targetNamespace"), object.GetNamespace()), true
	case object.is(argoGroup, "Application"):
		return stringAt(object.Object, "spec", "destination", "namespace"), slices.ContainsFunc(argoSources(object), func(source map[string]any) bool {
			folder := stringAt(source, "path")
			return stringAt(source, "chart") != "" || folder != "" && findFolder(path, folder) == ""
		})
	default:
		return "", false
	}
}

// noteForeignObject takes note of another controller's object that may make some of ours.
func (r *reader) noteForeignObject(object Object, path string) {
	what := object.GetKind() + " " + object.GetName()
	namespace, installs := installsInto(object, path)
	if installs {
		r.read.Installers = append(r.read.Installers, Installer{Source: object.Source, What: what, Namespace: namespace, Build: object.Build})
	}
	switch {
	case installs && mentions(asText(object.Object["spec"])):
		r.skip(object.Source, what, helmAdvice("CHART -f VALUES"), true)
	case object.is(fluxGroup, "Kustomization") && editsBuild(object):
		r.skip(object.Source, "what "+what+" changes", "check it with `flux build kustomization "+object.GetName()+" --path FOLDER"+pipe, false)
	case object.is("", "ConfigMap") && asks(asText(object.Object["data"])):
		r.skip(object.Source, what, derivedAdvice, true)
	case mayMakeObjects(object) && asks(asText([]any{object.Object["spec"], object.GetAnnotations()})):
		r.skip(object.Source, what, "check what its controller makes with `kubectl get ingress,service -A -o yaml"+pipe, true)
	}
}

// editsBuild reports whether a Kustomization of Flux may change our objects after Kustomize has built them.
func editsBuild(object Object) bool {
	spec, _ := object.Object["spec"].(map[string]any)
	return spec["components"] != nil || spec["namePrefix"] != nil || spec["nameSuffix"] != nil || hasUsersKind(asText(spec["patches"]))
}

// mayMakeObjects reports whether an object is a custom resource of someone else's.
func mayMakeObjects(object Object) bool {
	group := object.GroupVersionKind().Group
	builtIn := !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io") && group != "gateway.networking.k8s.io"
	return !builtIn && group != settings.StockAPIGroup && group != settings.OwnAPIGroup
}
