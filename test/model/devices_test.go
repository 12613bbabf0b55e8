package model

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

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
		ids, setsErr := c.checkSets()
		err = errors.Join(err, setsErr)
		for _, id := range ids {
			delete(unexplained, id)
		}
		for _, group := range c.list("ProxyGroup") {
			for _, replica := range c.replicas(group.Name) {
				if unexplained[replica.deviceID] == "" {
					err = errors.Join(err, c.errorf("replica %s has no device (its state says %q; the proxies wait for: %v)", replica.name,
						replica.deviceID, c.Sim().Waiting()))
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
