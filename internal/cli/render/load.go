package render

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/cli/render/input"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

const (
	fieldManager = "render"
	// maxObjects bounds the work of the engine.
	maxObjects = 20_000
)

var (
	// consultedKinds are those that the hooks read wherever they are, and do not serve.
	consultedKinds = []string{"EndpointSlice", "IngressClass", "Namespace", "Node"}
	// nameKinds matter in the proxies' namespace only, where a group may need their name.
	nameKinds = []string{"ConfigMap", "PodDisruptionBudget", "Role", "RoleBinding", "Secret", "ServiceAccount", "StatefulSet"}
	// ownGroups are the API groups in which an unknown kind or version is worth a word.
	ownGroups = []string{settings.StockAPIGroup, settings.OwnAPIGroup}
)

// isRead reports whether the hooks read what users write of a kind.
func isRead(kind string) bool {
	return hasRole(kind, kinds.Annotated, kinds.Custom, kinds.Routing) || slices.Contains(consultedKinds, kind)
}

func hasRole(name string, roles ...kinds.Role) bool {
	kind := kinds.Find(name)
	return kind != nil && kind.Name == name && slices.Contains(roles, kind.Role)
}

// manifests are the input's objects that bear on tailsyncer.
type manifests struct {
	byKey map[apiserver.Key]manifest
	// order is the order in which to apply them.
	order []apiserver.Key
	// skipped counts the other objects.
	skipped int
}

// manifest is an object of the input, with made-up values in place of its variables.
type manifest struct {
	input.Object
	variables standIns
}

func (m manifests) has(key apiserver.Key) bool {
	_, given := m.byKey[key]
	return given
}

// choose picks the objects that matter. Of two with one name it takes the later.
func (c *cluster) choose(objects []input.Object) (given manifests, problems []Problem) {
	given.byKey = map[apiserver.Key]manifest{}
	for _, written := range objects {
		if _, matters := c.identify(written); !matters {
			problems = append(problems, c.unknownKind(written)...)
			given.skipped++
			continue
		}
		object, variables := withStandIns(written)
		key, _ := c.identify(object)
		if earlier, repeated := given.byKey[key]; repeated {
			problems = append(problems, repetition(key, earlier.Object, object)...)
		} else {
			given.order = append(given.order, key)
		}
		given.byKey[key] = manifest{object, variables}
	}
	// Services that choose an address or a node port get it before one is handed out.
	slices.SortStableFunc(given.order, func(a, b apiserver.Key) int {
		return allocationOrder(given.byKey[a].Object) - allocationOrder(given.byKey[b].Object)
	})
	return given, problems
}

// repetition tells an object that is defined twice by mistake from the variants that a repository keeps for several clusters.
func repetition(key apiserver.Key, earlier, later input.Object) []Problem {
	switch {
	case key.Resource == apiserver.Namespaces:
	case earlier.Build == later.Build:
		message := "it is also defined at " + earlier.Source.String() + ", which this replaces"
		return []Problem{{Warning, &later.Source, key.String(), reasons.DuplicateObject, message, key}}
	case earlier.AsksForTailnet() && !reflect.DeepEqual(earlier.Object, later.Object):
		message := "another kustomization or chart defines it at " + later.Source.String() +
			", and that was checked in its place; pass one cluster's manifests at a time"
		return []Problem{{Note, &earlier.Source, key.String(), reasons.NotChecked, message, key}}
	}
	return nil
}

func (c *cluster) identify(object input.Object) (key apiserver.Key, matters bool) {
	resource := c.server.ResourceOf(object.GetAPIVersion(), object.GetKind())
	if resource == nil {
		return key, false
	}
	key = resource.Key(cmp.Or(object.GetNamespace(), c.options.Namespace), object.GetName())
	// A dump of a cluster also holds what the hooks made, and will make again.
	made := object.GetLabels()[names.LabelManaged] == "true"
	return key, !made && (isRead(resource.Kind) ||
		slices.Contains(nameKinds, resource.Kind) && key.Namespace == c.options.Settings.Namespace)
}

// unknownKind tells a mistake in one of our kinds from a kind of someone else's.
func (c *cluster) unknownKind(object input.Object) []Problem {
	if c.server.ResourceOf(object.GetAPIVersion(), object.GetKind()) != nil {
		return nil
	}
	var meant *apiserver.Resource
	for _, resource := range c.server.Resources() {
		if strings.EqualFold(resource.Kind, object.GetKind()) && isRead(resource.Kind) {
			meant = resource
		}
	}
	group, _, _ := strings.Cut(strings.ToLower(object.GetAPIVersion()), "/")
	problem := Problem{Severity: Error, Source: &object.Source, Object: object.GetKind() + " " + object.GetName(), Reason: reasons.UnknownKind}
	switch own := slices.Contains(ownGroups, group); {
	case meant != nil && (own || group == cmp.Or(meant.Group, meant.Version) || group == "extensions" || group == "v1"):
		problem.Message = "want kind " + meant.Kind + " and apiVersion " + meant.APIVersion()
	case own && hasRole(object.GetKind(), kinds.Unserved):
		problem.Severity, problem.Message = Warning, "tailsyncer does not act on this kind"
	case own:
		problem.Message = "there is no such kind in " + object.GetAPIVersion()
	default:
		return nil
	}
	return []Problem{problem}
}

func allocationOrder(object input.Object) int {
	if address, _, _ := unstructured.NestedString(object.Object, "spec", "clusterIP"); address != "" {
		return 0
	}
	ports, _, _ := unstructured.NestedSlice(object.Object, "spec", "ports")
	if slices.ContainsFunc(ports, func(port any) bool { fields, _ := port.(apiserver.Fields); return fields["nodePort"] != nil }) {
		return 1
	}
	return 2
}

// load applies the manifests.
func (c *cluster) load(ctx context.Context, given manifests) (problems []Problem) {
	for _, key := range given.order {
		object := given.byKey[key]
		if len(object.variables) > 0 && object.AsksForTailnet() {
			problems = append(problems, about(key, Note, reasons.NotChecked, object.variables.advice()))
		}
		if err := c.apply(ctx, key, object.Object); err != nil {
			problems = append(problems, about(key, Error, reasons.RefusedByAPIServer, err.Error()))
		}
	}
	return problems
}

func (c *cluster) apply(ctx context.Context, key apiserver.Key, object input.Object) error {
	if key.Namespace != "" {
		if err := c.ensure(apiserver.Namespaces.Key("", key.Namespace), apiserver.Fields{}); err != nil {
			return err
		}
	}
	applied, nameOnly := asWritten(key, object), slices.Contains(nameKinds, key.Resource.Kind)
	if nameOnly {
		applied = placeholder(object)
	}
	encoded, err := applied.MarshalJSON()
	if err = cmp.Or(err, checkShape(key.Resource.Kind, encoded)); err != nil {
		return err
	}
	c.supplied[key] = nameOnly
	options := metav1.PatchOptions{FieldManager: fieldManager, FieldValidation: metav1.FieldValidationStrict}
	objects := c.Client().Resource(key.Resource.GroupVersionResource).Namespace(key.Namespace)
	_, err = objects.Patch(ctx, key.Name, types.ApplyPatchType, encoded, options)
	return err
}

// placeholder keeps only an object's labels, so that no content can reach the output.
func placeholder(object input.Object) *unstructured.Unstructured {
	applied := &unstructured.Unstructured{Object: apiserver.Fields{}}
	applied.SetLabels(object.GetLabels())
	if object.GetKind() == "StatefulSet" {
		labels := apiserver.Fields{"app": "placeholder"}
		applied.Object["spec"] = apiserver.Fields{
			"replicas": 0,
			"selector": apiserver.Fields{"matchLabels": labels},
			"template": apiserver.Fields{"metadata": apiserver.Fields{"labels": labels}},
		}
	}
	return applied
}

// asWritten drops what a live cluster adds to an object.
func asWritten(key apiserver.Key, object input.Object) *unstructured.Unstructured {
	applied := object.DeepCopy()
	applied.SetNamespace(key.Namespace)
	for _, field := range []string{
		"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds",
		"ownerReferences", "finalizers", "managedFields",
	} {
		unstructured.RemoveNestedField(applied.Object, "metadata", field)
	}
	for _, annotation := range []string{
		names.AnnotationStatus, names.AnnotationHealth, names.AnnotationExternalName, corev1.LastAppliedConfigAnnotation,
	} {
		unstructured.RemoveNestedField(applied.Object, "metadata", "annotations", annotation)
	}
	if key.Resource.Kind != "Node" {
		delete(applied.Object, "status")
	}
	return applied
}
