package engine

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tailsyncer/tailsyncer/internal/admission"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/tailsyncer/tailsyncer/compositecontrollers"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/metacontroller"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/manifests"
)

// installation is the shipped manifests, parsed once and shared by all engines.
type installation struct {
	resources   []*apiserver.Resource
	controllers []*metacontroller.Manifest
	binder      apiserver.Fields
}

var (
	alone       = sync.OnceValues(func() (*installation, error) { return readInstallation(settings.StockAPIGroup) })
	besideStock = sync.OnceValues(func() (*installation, error) { return readInstallation(settings.OwnAPIGroup) })
)

func installationFor(chosen settings.Settings) (*installation, error) {
	if chosen.BesideStock() {
		return besideStock()
	}
	return alone()
}

// readInstallation reads the manifests for ProxyGroups that are served under an API group.
func readInstallation(apiGroup string) (*installation, error) {
	resources, resourceErr := parseAll(manifests.Files, "crds/*.yaml", apiserver.CustomResource)
	if apiGroup == settings.OwnAPIGroup {
		own, err := parseAll(manifests.Files, "beside/crds/*.yaml", apiserver.CustomResource)
		resources, resourceErr = slices.Concat(resources, own), errors.Join(resourceErr, err)
	}
	controllers, controllerErr := parseAll(compositecontrollers.Files, "*.yaml", func(text []byte) (*metacontroller.Manifest, error) {
		return metacontroller.ParseManifest(bytes.ReplaceAll(text, []byte(settings.StockAPIGroup+"/v1alpha1"), []byte(apiGroup+"/v1alpha1")))
	})
	binders, binderErr := parseAll(manifests.Files, "binder.yaml", func(text []byte) (fields apiserver.Fields, err error) {
		err = yaml.Unmarshal(text, &fields)
		return fields, err
	})
	if err := errors.Join(resourceErr, controllerErr, binderErr); err != nil {
		return nil, err
	}
	controllers = slices.DeleteFunc(controllers, func(controller *metacontroller.Manifest) bool {
		// The engine admits Services by itself, and has no webhook to register.
		return controller.Metadata.Name == kinds.Admission.Name() ||
			apiGroup == settings.OwnAPIGroup && metav1.HasAnnotation(controller.Metadata, names.AnnotationNotBesideStock)
	})
	return &installation{resources, controllers, binders[0]}, nil
}

func parseAll[T any](files fs.FS, pattern string, parse func([]byte) (T, error)) ([]T, error) {
	paths, err := fs.Glob(files, pattern)
	if err != nil {
		return nil, err
	}
	parsed := make([]T, len(paths))
	for i, path := range paths {
		text, err := fs.ReadFile(files, path)
		if err == nil {
			parsed[i], err = parse(text)
		}
		if err != nil {
			return nil, fmt.Errorf("the built-in manifest %s: %w", path, err)
		}
	}
	return parsed, nil
}

func (i *installation) populate(server *apiserver.Server, proxyNamespace string) error {
	const manager = "installation"
	for _, name := range []string{metav1.NamespaceDefault, metav1.NamespaceSystem, proxyNamespace} {
		if _, err := server.Apply(apiserver.Namespaces.Key("", name), manager, apiserver.Fields{}); err != nil {
			return err
		}
	}
	binders := server.ResourceNamed(v1alpha1.GroupVersion.String(), v1alpha1.Binders.Resource)
	_, err := server.Apply(binders.Key("", v1alpha1.BinderName), manager, i.binder)
	return err
}

// admissionPort stands for the port of a webhook that is called in memory.
const admissionPort = 443

// admit does what the API server and the syncer's admission webhook do between them.
func (e *Engine) admit(draft *apiserver.Object) {
	if draft.Resource != apiserver.Services || e.hooks == nil || e.options.NoWebhook {
		return
	}
	spec, isObject := draft.Body["spec"].(apiserver.Fields)
	changes := admission.Changes(asService(draft), asService(e.server.Get(draft.Key())), e.options.Settings)
	if !isObject || changes == nil {
		return
	}
	spec = maps.Clone(spec)
	for _, change := range changes {
		spec[change.Field] = change.Value
	}
	draft.Body["spec"] = spec
}

// asService returns an empty Service for nil.
func asService(object *apiserver.Object) *corev1.Service {
	service := &corev1.Service{}
	if object != nil {
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Body, service) // The server refuses what does not fit.
		service.ObjectMeta = object.ObjectMeta
	}
	return service
}
