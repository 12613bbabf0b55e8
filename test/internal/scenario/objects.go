package scenario

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

const selecting = " --namespace= --selector="

var objectCommands = map[string]command{
	"apply":            {"BODY", (*run).applyBody},
	"patch":            {"REF BODY --status" + selecting, (*run).patchBody},
	"annotate":         {"REF KEY=VALUE...", func(r *run, s *step) error { return r.mark(s, "annotations") }},
	"label":            {"REF KEY=VALUE...", func(r *run, s *step) error { return r.mark(s, "labels") }},
	"delete":           {"REF... --cascade= --force" + selecting, (*run).deleteRefs},
	"strip-finalizers": {"REF" + selecting, (*run).stripFinalizers},
}

func (r *run) resource(target ref) dynamic.ResourceInterface {
	return r.Client().Resource(target.groupVersionResource()).Namespace(target.namespace)
}

func (r *run) get(target ref) (*unstructured.Unstructured, error) {
	return r.resource(target).Get(r.ctx, target.name, metav1.GetOptions{})
}

// find returns what exists of target, sorted by namespace and name.
func (r *run) find(target ref) ([]unstructured.Unstructured, error) {
	if target.name != "" {
		found, err := r.get(target)
		if err != nil {
			return nil, ignoreNotFound(err)
		}
		return []unstructured.Unstructured{*found}, nil
	}
	list, err := r.resource(target).List(r.ctx, metav1.ListOptions{LabelSelector: target.selector})
	if err != nil {
		return nil, ignoreNotFound(err) // Gateway API need not be installed.
	}
	found := slices.DeleteFunc(list.Items, isBuiltIn)
	slices.SortFunc(found, func(a, b unstructured.Unstructured) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return found, nil
}

// isBuiltIn is true of what a real cluster has and the offline one need not.
func isBuiltIn(item unstructured.Unstructured) bool {
	return strings.HasPrefix(item.GetNamespace(), "kube-") ||
		slices.Contains([]string{"tailsyncer", "metacontroller"}, item.GetNamespace()) ||
		slices.Contains([]string{"Service/kubernetes", "ServiceAccount/default", "ConfigMap/kube-root-ca.crt"}, item.GetKind()+"/"+item.GetName())
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// each acts on the objects that text names, of which there must be some.
func (r *run) each(text string, options map[string]string, act func(ref) error) error {
	target, err := parseRef(text, options)
	if err != nil {
		return err
	}
	found, err := r.find(target)
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("there is no %s", target)
	}
	for _, item := range found {
		err = errors.Join(err, act(target.ref(item.GetNamespace(), item.GetName())))
	}
	return err
}

func (r *run) applyBody(s *step) error {
	body, err := r.variables.value(s.body)
	if err != nil {
		return err
	}
	items, isList := body.([]any)
	if !isList {
		items = []any{body}
	}
	for _, item := range items {
		content, _ := item.(object)
		if err := r.apply(content); err != nil {
			return err
		}
	}
	return nil
}

// apply works as kubectl's does: it removes only fields that it set before.
func (r *run) apply(content object) error {
	item := &unstructured.Unstructured{Object: encodeStringData(content)}
	kind, err := findKind(item.GetKind())
	if err != nil {
		return err
	}
	target := kind.ref(item.GetNamespace(), item.GetName())
	item.SetAPIVersion(kind.apiVersion)
	item.SetNamespace(target.namespace)
	if err := r.ensureNamespace(target.namespace); err != nil {
		return err
	}
	_, err = r.resource(target).Create(r.ctx, item.DeepCopy(), metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
	if _, getErr := r.get(target); err != nil && getErr == nil {
		err = r.reapply(target, item.Object)
	}
	if err != nil {
		return err
	}
	if r.applied[target] == nil {
		r.created = append(r.created, target)
	}
	r.applied[target] = item.Object
	if status := item.Object["status"]; status != nil {
		return r.patch(target, object{"status": status}, "status")
	}
	return nil
}

func (r *run) reapply(target ref, content object) error {
	patch := marshal(content)
	if last := r.applied[target]; last != nil {
		changes, err := jsonpatch.CreateMergePatch(marshal(last), patch)
		if err != nil {
			return err
		}
		if patch, err = jsonpatch.MergeMergePatches(changes, patch); err != nil {
			return err
		}
	}
	return r.patch(target, json.RawMessage(patch))
}

func (r *run) ensureNamespace(name string) error {
	target := mustKind("Namespace").ref("", name)
	if name == "" || r.applied[target] != nil {
		return nil
	}
	return r.apply(object{"kind": "Namespace", "metadata": object{"name": name}})
}

// encodeStringData does the API server's work, so that null can delete a key.
func encodeStringData(content object) object {
	texts, _ := content["stringData"].(object)
	for key, value := range texts {
		if value != nil {
			value = base64.StdEncoding.EncodeToString([]byte(show(value)))
		}
		_ = unstructured.SetNestedField(content, value, "data", key) // The API server refuses data of another type.
	}
	delete(content, "stringData")
	return content
}

func (r *run) patch(target ref, patch any, subresources ...string) error {
	options := metav1.PatchOptions{FieldValidation: metav1.FieldValidationStrict}
	_, err := r.resource(target).Patch(r.ctx, target.name, types.MergePatchType, marshal(patch), options, subresources...)
	return err
}

func (r *run) patchBody(s *step) error {
	patch, err := r.variables.object(s.body)
	if err != nil {
		return err
	}
	var subresources []string
	if s.options["status"] != "" {
		subresources = []string{"status"}
	}
	return r.each(s.args[0], s.options, func(target ref) error {
		return r.patch(target, encodeStringData(patch), subresources...)
	})
}

// mark sets labels or annotations from key=value, and removes them for key-.
func (r *run) mark(s *step, where string) error {
	marks := object{}
	for _, arg := range s.args[1:] {
		if key, value, sets := strings.Cut(arg, "="); sets {
			marks[key] = value
		} else if key, removes := strings.CutSuffix(arg, "-"); removes {
			marks[key] = nil
		} else {
			return mistakef("%q is neither key=value nor key-", arg)
		}
	}
	return r.each(s.args[0], nil, func(target ref) error {
		return r.patch(target, object{"metadata": object{where: marks}})
	})
}

func (r *run) deleteRefs(s *step) error {
	policy, known := map[string]metav1.DeletionPropagation{
		"background": metav1.DeletePropagationBackground,
		"foreground": metav1.DeletePropagationForeground,
		"orphan":     metav1.DeletePropagationOrphan,
	}[s.option("cascade", "background")]
	if !known {
		return mistakef("--cascade is background, foreground or orphan")
	}
	options := metav1.DeleteOptions{PropagationPolicy: &policy}
	if s.options["force"] != "" {
		options.GracePeriodSeconds = new(int64)
	}
	for _, arg := range s.args {
		err := r.each(arg, s.options, func(target ref) error {
			return ignoreNotFound(r.resource(target).Delete(r.ctx, target.name, options))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) stripFinalizers(s *step) error {
	return r.each(s.args[0], s.options, func(target ref) error {
		return r.patch(target, object{"metadata": object{"finalizers": nil}})
	})
}
