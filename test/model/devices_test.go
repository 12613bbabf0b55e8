package model

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

// deviceWatch finds the one leak that is a known limit. A device logs in by
// itself and leaves its ID only in its state Secret. No hook learns the ID if that
// Secret goes before the group's status has it: either a foreground deletion
// takes it, or the replica is removed while the cache of Secrets lags.
type deviceWatch struct {
	*cluster
	recorded map[string]bool
	// erased are the IDs in state Secrets that went in one of those ways.
	erased []string
}

func watchDevices(c *cluster) *deviceWatch {
	watch := &deviceWatch{cluster: c, recorded: map[string]bool{}}
	c.server.Watch(watch.observe)
	return watch
}

func (w *deviceWatch) observe(change apiserver.Change) {
	object := change.Latest()
	identities, _ := object.Field("status", "identities").([]any)
	for _, identity := range identities {
		w.recorded[identity.(apiserver.Fields)["deviceID"].(string)] = true
	}
	id := string(valueOf(object, "device_id"))
	if change.New != nil || id == "" || object.Controller() == nil {
		return
	}
	group := w.server.Get(w.key("ProxyGroup", "", object.Controller().Name))
	if group != nil && group.HasFinalizer(metav1.FinalizerDeleteDependents) || slices.Contains(w.lagging, "Secret") {
		w.erased = append(w.erased, id)
	}
}

// noteRestart allows for a syncer that remembers nothing and is shown an old status.
func (w *deviceWatch) noteRestart() {
	if slices.Contains(w.lagging, "ProxyGroup") {
		clear(w.recorded)
	}
}

// unknowable returns the devices that were leaked in this way.
func (w *deviceWatch) unknowable() []string {
	return slices.DeleteFunc(slices.Clone(w.erased), func(id string) bool {
		_, exists := w.tailnet.Device(id)
		return w.recorded[id] || !exists
	})
}

// checkDevices wants one device for each replica, and no other of ours.
func (w *world) checkDevices() (err error) {
	unexplained := map[string]string{}
	for _, device := range w.tailnet.Devices() {
		unexplained[device.NodeID] = device.Name
	}
	for _, device := range w.foreign.devices {
		delete(unexplained, device.NodeID)
	}
	for _, c := range w.clusters {
		for _, id := range c.devices.unknowable() {
			delete(unexplained, id)
		}
		for _, group := range c.list("ProxyGroup") {
			for _, replica := range c.replicas(group.Name) {
				if unexplained[replica.deviceID] == "" {
					err = errors.Join(err, c.errorf("replica %s has no device (its state says %q; the proxies wait for: %v)", replica.name, replica.deviceID, c.Sim().Waiting()))
				}
				delete(unexplained, replica.deviceID)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(unexplained)) {
		err = errors.Join(err, fmt.Errorf("the device %s (%s) was leaked", unexplained[id], id))
	}
	return err
}
