package render

import (
	"cmp"
	"context"
	"fmt"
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
	return hasRole(kind, kinds.Annotated, kinds.Custom) || slices.Contains(consultedKinds, kind)
}

func hasRole(name string, roles ...kinds.Role) bool {
	kind := kinds.Find(name)
	return kind != nil && kind.Name == name && slices.Contains(roles, kind.Role)
}

// load applies the objects that matter, and counts the others.
func (c *cluster) load(ctx context.Context, objects []input.Object) (skipped int, _ error) {
	var keys []apiserver.Key
	for _, written := range objects {
		if _, matters := c.identify(written); !matters {
			c.noteUnknownKind(written)
			skipped++
			continue
		}
		object, variables := withStandIns(written)
		key, _ := c.identify(object)
		if earlier, repeated := c.given[key]; repeated {
			c.noteRepeated(key, earlier, object)
		} else {
			keys = append(keys, key)
		}
		c.given[key], c.sources[key], c.variables[key.String()] = object, object.Source, variables
	}
	if len(keys) > maxObjects {
		return 0, fmt.Errorf("too large: %d objects bear on tailsyncer, and render takes %d; pass less at a time", len(keys), maxObjects)
	}

	// Services that choose an address or a node port get it before one is handed out.
	slices.SortStableFunc(keys, func(a, b apiserver.Key) int { return allocationOrder(c.given[a]) - allocationOrder(c.given[b]) })
	for _, key := range keys {
		if variables := c.variables[key.String()]; len(variables) > 0 && c.given[key].AsksForTailnet() {
			c.noteAbout(key, Note, reasons.NotChecked, variables.advice())
		}
		if err := c.apply(ctx, key, c.given[key]); err != nil {
			c.noteAbout(key, Error, reasons.RefusedByAPIServer, err.Error())
		}
	}
	return skipped, nil
}

// noteRepeated tells a slip from the variants that a repository keeps for several clusters.
func (c *cluster) noteRepeated(key apiserver.Key, earlier, later input.Object) {
	switch {
	case key.Resource == apiserver.Namespaces:
	case earlier.Build == later.Build:
		c.note(Warning, &later.Source, key.String(), reasons.DuplicateObject, "it is also defined at "+earlier.Source.String()+", which this replaces")
	case earlier.AsksForTailnet() && !reflect.DeepEqual(earlier.Object, later.Object):
		c.note(Note, &earlier.Source, key.String(), reasons.NotChecked,
			"another kustomization or chart defines it at "+later.Source.String()+", and that was checked in its place; pass one cluster's manifests at a time")
	}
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

// noteUnknownKind tells a mistake in one of our kinds from a kind of someone else's.
func (c *cluster) noteUnknownKind(object input.Object) {
	if c.server.ResourceOf(object.GetAPIVersion(), object.GetKind()) != nil {
		return
	}
	group, _, _ := strings.Cut(strings.ToLower(object.GetAPIVersion()), "/")
	described := object.GetKind() + " " + object.GetName()
	var meant *apiserver.Resource
	for _, resource := range c.server.Resources() {
		if strings.EqualFold(resource.Kind, object.GetKind()) && isRead(resource.Kind) {
			meant = resource
		}
	}
	switch own := slices.Contains(ownGroups, group); {
	case meant != nil && (own || group == cmp.Or(meant.Group, meant.Version) || group == "extensions" || group == "v1"):
		c.note(Error, &object.Source, described, reasons.UnknownKind, "want kind "+meant.Kind+" and apiVersion "+meant.APIVersion())
	case own && hasRole(object.GetKind(), kinds.Unserved):
		c.note(Warning, &object.Source, described, reasons.UnknownKind, "tailsyncer does not act on this kind")
	case own:
		c.note(Error, &object.Source, described, reasons.UnknownKind, "there is no such kind in "+object.GetAPIVersion())
	}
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

func (c *cluster) apply(ctx context.Context, key apiserver.Key, object input.Object) error {
	if key.Namespace != "" {
		if err := c.ensure(apiserver.Namespaces.Key("", key.Namespace), apiserver.Fields{}); err != nil {
			return err
		}
	}
	manifest, nameOnly := asWritten(key, object), slices.Contains(nameKinds, key.Resource.Kind)
	if nameOnly {
		manifest = placeholder(object)
	}
	encoded, err := manifest.MarshalJSON()
	if err != nil {
		return err
	}
	c.supplied[key] = nameOnly
	_, err = c.server.Resource(key.Resource.GroupVersionResource).Namespace(key.Namespace).Patch(ctx, key.Name, types.ApplyPatchType, encoded,
		metav1.PatchOptions{FieldManager: fieldManager, FieldValidation: metav1.FieldValidationStrict})
	return err
}

// placeholder keeps only an object's labels, so that no content can reach the output.
func placeholder(object input.Object) *unstructured.Unstructured {
	manifest := &unstructured.Unstructured{Object: apiserver.Fields{}}
	manifest.SetLabels(object.GetLabels())
	if object.GetKind() == "StatefulSet" {
		labels := apiserver.Fields{"app": "placeholder"}
		manifest.Object["spec"] = apiserver.Fields{
			"replicas": 0,
			"selector": apiserver.Fields{"matchLabels": labels},
			"template": apiserver.Fields{"metadata": apiserver.Fields{"labels": labels}},
		}
	}
	return manifest
}

// asWritten drops what a live cluster adds to an object.
func asWritten(key apiserver.Key, object input.Object) *unstructured.Unstructured {
	manifest := object.DeepCopy()
	manifest.SetNamespace(key.Namespace)
	for _, field := range []string{
		"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds",
		"ownerReferences", "finalizers", "managedFields",
	} {
		unstructured.RemoveNestedField(manifest.Object, "metadata", field)
	}
	for _, annotation := range []string{names.AnnotationStatus, names.AnnotationExternalName, corev1.LastAppliedConfigAnnotation} {
		unstructured.RemoveNestedField(manifest.Object, "metadata", "annotations", annotation)
	}
	if key.Resource.Kind != "Node" {
		delete(manifest.Object, "status")
	}
	return manifest
}
