package input

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// The code here guesses what other tools would make of the input: Flux, Argo CD, Helm and other controllers.

// The API groups of the tools that deploy folders and charts.
const (
	fluxGroup     = "kustomize.toolkit.fluxcd.io"
	fluxHelmGroup = "helm.toolkit.fluxcd.io"
	argoGroup     = "argoproj.io"
	k3sHelmGroup  = "helm.cattle.io"
)

func (o Object) is(group, kind string) bool {
	return o.GroupVersionKind().Group == group && o.GetKind() == kind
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

// placement is the namespace that a folder's objects get: all of them if it is
// forced, and otherwise those that name none.
type placement struct {
	namespace string
	forced    bool
}

func (p placement) of(own string) string {
	if p.forced {
		return p.namespace
	}
	return cmp.Or(own, p.namespace)
}

// findDeployments returns the folders that objects of Flux or Argo CD deploy, by their resolved paths.
func findDeployments(objects []Object) map[string]placement {
	deployments := map[string]placement{}
	add := func(object Object, name string, target placement) {
		if folder := findFolder(object.path, name); folder != "" {
			deployments[folder] = cmp.Or(deployments[folder], target)
		}
	}
	for _, object := range objects {
		switch {
		case object.is(fluxGroup, "Kustomization"):
			namespace := stringAt(object.Object, "spec", "targetNamespace")
			add(object, stringAt(object.Object, "spec", "path"), placement{namespace, namespace != ""})
		case object.is(argoGroup, "Application"):
			for _, source := range argoSources(object) {
				add(object, stringAt(source, "path"), placement{namespace: stringAt(object.Object, "spec", "destination", "namespace")})
			}
		}
	}
	return deployments
}

// findFolder looks for a folder by its path in the repository that holds a file.
// The repository's root is not known, so each folder above the file is tried.
func findFolder(file, name string) string {
	if !filepath.IsLocal(name) || filepath.Clean(name) == "." {
		return ""
	}
	for _, root := range foldersAbove(file) {
		if isFolder(filepath.Join(root, name)) {
			return resolve(filepath.Join(root, name))
		}
	}
	return ""
}

func foldersAbove(path string) (folders []string) {
	for path != "" && path != filepath.Dir(path) {
		path = filepath.Dir(path)
		folders = append(folders, path)
	}
	return folders
}

// installsInto returns the namespace that an object fills from a chart or another repository.
func installsInto(object Object) (namespace string, installs bool) {
	switch {
	case object.is(fluxHelmGroup, "HelmRelease"), object.is(k3sHelmGroup, "HelmChart"):
		return cmp.Or(stringAt(object.Object, "spec", "targetNamespace"), object.GetNamespace()), true
	case object.is(argoGroup, "Application"):
		fromElsewhere := func(source map[string]any) bool {
			folder := stringAt(source, "path")
			return stringAt(source, "chart") != "" || folder != "" && findFolder(object.path, folder) == ""
		}
		return stringAt(object.Object, "spec", "destination", "namespace"), slices.ContainsFunc(argoSources(object), fromElsewhere)
	default:
		return "", false
	}
}

// noteForeignObject takes note of another controller's object that may make some of ours.
func (r *reader) noteForeignObject(object Object) {
	what := object.GetKind() + " " + object.GetName()
	namespace, installs := installsInto(object)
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
		advice := "check what its controller makes with `kubectl get ingress,service -A -o yaml" + pipe
		if object.GroupVersionKind().Group == gatewayapi.Group {
			advice = "pass its GatewayClass too if that is tailsyncer's, or else " + advice
		}
		r.skip(object.Source, what, advice, true)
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
	builtIn := !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io") && group != gatewayapi.Group
	return !builtIn && group != settings.StockAPIGroup && group != settings.OwnAPIGroup
}

// mentions reports whether a text speaks of Tailscale at all.
func mentions(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "tailscale") || strings.Contains(text, "tailsyncer")
}

var ourKeyOrClass = regexp.MustCompile(
	`(?i)(^|[^/.\w])(tailscale\.com|tailsyncer\.dev)(/|~1)|class\w*["']?\s*[:=]\s*["']?tail(scale|syncer)\b`)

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
