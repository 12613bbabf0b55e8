package scenario

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
)

var backupCommands = map[string]command{
	"backup":       {"", (*run).backUp},
	"lose cluster": {"", (*run).loseCluster},
	"restore":      {"[REF...] --stale-owners", (*run).restore},
}

// notBackedUp are the kinds that a new cluster makes for itself.
var notBackedUp = []string{"Event", "Namespace", "Node", "Pod"}

func (r *run) everything(except []string) (all []unstructured.Unstructured, err error) {
	for _, kind := range kinds {
		if !slices.Contains(except, kind.name) {
			found, findErr := r.find(ref{kind: kind})
			all, err = append(all, found...), errors.Join(err, findErr)
		}
	}
	return all, err
}

func (r *run) backUp(*step) (err error) {
	if err := r.Settle(r.ctx); err != nil {
		return err
	}
	r.backup, err = r.everything(notBackedUp)
	return err
}

// loseCluster leaves an empty cluster with a new kube-system, and both programs
// stopped. No hook hears of it, so the tailnet stays as it was.
func (r *run) loseCluster(*step) error {
	if err := r.stop(&step{}); err != nil {
		return err
	}
	// The proxies go first, or they would crash on losing their config.
	for _, name := range []string{"StatefulSet", "Deployment", "Pod"} {
		if err := r.eventually(func() error { return r.destroy(r.find(ref{kind: mustKind(name)})) }); err != nil {
			return err
		}
	}
	if err := r.Settle(r.ctx); err != nil {
		return err
	}
	if err := r.eventually(func() error { return r.destroy(r.everything(notBackedUp)) }); err != nil {
		return err
	}
	return r.ReplaceSystemNamespace(r.ctx)
}

// destroy removes objects past their finalizers. It fails if there were any, so that it is called again.
func (r *run) destroy(items []unstructured.Unstructured, err error) error {
	for _, item := range items {
		target := refTo(item)
		err = errors.Join(err, fmt.Errorf("%s is left", target),
			r.patch(target, object{"metadata": object{"finalizers": nil}}),
			r.resource(target).Delete(r.ctx, target.name, metav1.DeleteOptions{GracePeriodSeconds: new(int64)}))
	}
	return err
}

// restore creates some kinds or objects, or else all that are left of the
// backup in a shuffled order. As Velero does, it skips those that exist.
func (r *run) restore(s *step) error {
	if len(r.backup) == 0 {
		return mistakef("nothing is left of a backup")
	}
	chosen := r.backup
	if len(s.args) == 0 {
		rand.New(rand.NewPCG(uint64(s.line), 0)).Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
		r.backup = nil
	} else {
		chosen = nil
	}
	for _, text := range s.args {
		target, err := parseRef(text, nil)
		if err != nil {
			return err
		}
		r.backup = slices.DeleteFunc(r.backup, func(item unstructured.Unstructured) bool {
			matches := item.GetKind() == target.kind.name && (target.name == "" || refTo(item).String() == target.String())
			if matches {
				chosen = append(chosen, item)
			}
			return matches
		})
	}

	for _, item := range chosen {
		_, err := r.resource(refTo(item)).Create(r.ctx, asRestored(item, s.options["stale-owners"] != ""), metav1.CreateOptions{})
		if err != nil && !apierrors.IsAlreadyExists(err) {
			return fmt.Errorf("restoring %s: %w", identify(item), err)
		}
	}
	return nil
}

// asRestored returns an object without what the old cluster gave it. Finalizers stay.
func asRestored(item unstructured.Unstructured, keepOwners bool) *unstructured.Unstructured {
	restored := item.DeepCopy()
	delete(restored.Object, "status")
	for _, name := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(restored.Object, "metadata", name)
	}
	restored.SetLabels(labels.Merge(restored.GetLabels(), labels.Set{"velero.io/restore-name": "scenario"}))
	// A user's EndpointSlices have no controller here to make them again.
	if !keepOwners || (item.GetKind() == "EndpointSlice" && item.GetNamespace() != proxyNamespace) {
		restored.SetOwnerReferences(nil)
	}
	if item.GetKind() == "Service" && field(item.Object, "spec", "clusterIP") != "None" {
		unstructured.RemoveNestedField(restored.Object, "spec", "clusterIP")
		unstructured.RemoveNestedField(restored.Object, "spec", "clusterIPs")
	}
	return restored
}

func refTo(item unstructured.Unstructured) ref {
	return mustKind(item.GetKind()).ref(item.GetNamespace(), item.GetName())
}
