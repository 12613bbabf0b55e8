package scenario

import (
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

// deleteEverything deletes all at once, in the order of creation, so groups
// tend to go before what they serve.
func (r *run) deleteEverything() error {
	for _, target := range r.created {
		// A real cluster takes many seconds over a namespace, so they are reused.
		if target.kind.name == "Namespace" || target.kind.name == "Binder" {
			continue
		}
		if err := r.resource(target).Delete(r.ctx, target.name, metav1.DeleteOptions{}); ignoreNotFound(err) != nil {
			return err
		}
	}
	clear(r.applied)
	if err := r.eventually(r.checkNothingLeft); err != nil {
		return err
	}
	return r.eventually(r.releaseKept)
}

// isKept is true of what outlives the names on purpose: a certificate with an
// expiry, and the record of an inherited operator ID.
func isKept(item unstructured.Unstructured) bool {
	owner := metav1.GetControllerOf(&item)
	return owner != nil && owner.Kind == "Binder" && (item.GetKind() == "Secret" && item.GetAnnotations()[names.AnnotationKeptUntil] != "" ||
		item.GetKind() == "ConfigMap" && field(item.Object, "data", "operatorID") != string(v1alpha1.AnchorOf(&item)))
}

// releaseKept deletes what is kept, and fails if there was any, so that it is called again.
func (r *run) releaseKept() (err error) {
	for _, name := range []string{"Secret", "ConfigMap"} {
		found, findErr := r.find(ref{kind: mustKind(name), namespace: proxyNamespace, selector: names.LabelBinder})
		err = errors.Join(err, findErr)
		for _, item := range found {
			target := mustKind(name).ref(proxyNamespace, item.GetName())
			err = errors.Join(err, fmt.Errorf("%s is kept", target), r.resource(target).Delete(r.ctx, target.name, metav1.DeleteOptions{}))
		}
	}
	return err
}

// checkNothingLeft allows only what the scenario made itself and has not deleted, and what is kept.
func (r *run) checkNothingLeft() error {
	for _, tailnet := range r.Backend.Tailnet().All() {
		if err := r.checkEmpty(tailnet); err != nil {
			return err
		}
	}
	for _, kind := range kinds {
		if slices.Contains([]string{"Binder", "Shard", "Event", "Namespace"}, kind.name) {
			continue
		}
		found, err := r.find(ref{kind: kind})
		if err != nil {
			return err
		}
		for _, item := range found {
			if item.GetDeletionTimestamp() != nil || r.applied[kind.ref(item.GetNamespace(), item.GetName())] == nil && !isKept(item) {
				return fmt.Errorf("%s is left", identify(item))
			}
		}
	}
	return nil
}

func (r *run) checkEmpty(tailnet *embedded.Tailnet) error {
	var errs []error
	for _, service := range tailnet.Services() {
		owners, _ := vipsvc.Owners(service) // One with garbled owners is not ours.
		if !r.foreign[service.Name] || slices.ContainsFunc(owners, func(owner string) bool { return !r.foreign[owner] }) {
			errs = append(errs, fmt.Errorf("the Tailscale Service %s is left, with the owners %v", service.Name, owners))
		}
	}
	for _, device := range tailnet.Devices() {
		if !r.foreign[device.NodeID] {
			errs = append(errs, fmt.Errorf("the device %s is left", device.Name))
		}
	}
	return errors.Join(errs...)
}
