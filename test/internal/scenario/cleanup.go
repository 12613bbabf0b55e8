package scenario

import (
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
	return r.eventually(r.checkNothingLeft)
}

// checkNothingLeft allows only what the scenario made itself and has not deleted.
func (r *run) checkNothingLeft() error {
	if err := r.checkTailnetEmpty(); err != nil {
		return err
	}
	for _, kind := range kinds {
		if slices.Contains([]string{"Binder", "Event", "Namespace"}, kind.name) {
			continue
		}
		found, err := r.find(ref{kind: kind})
		if err != nil {
			return err
		}
		for _, item := range found {
			if item.GetDeletionTimestamp() != nil || r.applied[kind.ref(item.GetNamespace(), item.GetName())] == nil {
				return fmt.Errorf("%s is left", identify(item))
			}
		}
	}
	return nil
}

func (r *run) checkTailnetEmpty() error {
	var errs []error
	for _, service := range r.Tailnet().Services() {
		owners, _ := vipsvc.Owners(service) // One with garbled owners is not ours.
		if !r.foreign[service.Name] || slices.ContainsFunc(owners, func(owner string) bool { return !r.foreign[owner] }) {
			errs = append(errs, fmt.Errorf("the Tailscale Service %s is left, with the owners %v", service.Name, owners))
		}
	}
	for _, device := range r.Tailnet().Devices() {
		if !r.foreign[device.NodeID] {
			errs = append(errs, fmt.Errorf("the device %s is left", device.Name))
		}
	}
	return errors.Join(errs...)
}
