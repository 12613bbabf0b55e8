package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

// connectorRoles maps what a Connector may be asked to the routes that its devices then advertise.
var connectorRoles = []struct{ spec, routes string }{
	{`"subnetRouter": {"advertiseRoutes": ["10.0.0.0/16", "10.1.0.0/16"]}`, "10.0.0.0/16,10.1.0.0/16"},
	{`"exitNode": true`, "0.0.0.0/0,::/0"},
	{`"appConnector": {"routes": ["10.1.0.0/16"]}`, "10.1.0.0/16"},
	{`"appConnector": {}`, ""},
}

// changeSet applies or deletes the cluster's Connector or its PeerRelay.
func (c *cluster) changeSet() {
	key := c.key(pick(c.world, []string{"Connector", "Connector", "PeerRelay"}), "", c.name)
	switch {
	case c.server.Get(key) != nil && c.oneIn(4):
		propagation := pick(c.world, propagations[:2])
		c.tornDown = c.tornDown || propagation == metav1.DeletePropagationForeground
		c.delete(key, propagation)
	case key.Resource.Kind == "PeerRelay":
		replicas := c.between(0, 2)
		c.log("apply the PeerRelay with %d replicas", replicas)
		c.apply(key, `{"spec": {"replicas": %d}}`, replicas)
	default:
		replicas, role := c.between(0, 2), pick(c.world, connectorRoles)
		c.log("apply the Connector with %d replicas and %s", replicas, role.spec)
		c.apply(key, `{"metadata": {"annotations": {"routes": %q}}, "spec": {"replicas": %d, %s}}`, role.routes, replicas, role.spec)
	}
}

// setDevices returns the device ID in each wanted replica's state, by Connector or PeerRelay.
func (c *cluster) setDevices(parent *apiserver.Object) []string {
	ids := make([]string, parent.Field("spec", "replicas").(int64))
	for _, secret := range c.list("Secret") {
		for i := range ids {
			if metav1.IsControlledBy(secret, parent) && strings.HasSuffix(secret.Name, fmt.Sprint("-", i)) {
				ids[i] = string(valueOf(secret, "device_id"))
			}
		}
	}
	return ids
}

// checkSets wants a device for each replica that advertises just its parent's routes. It returns those devices.
func (c *cluster) checkSets() (ids []string, err error) {
	for _, parent := range slices.Concat(c.list("Connector"), c.list("PeerRelay")) {
		for i, id := range c.setDevices(parent) {
			device, found := c.tailnet.Device(id)
			if got, want := strings.Join(device.AdvertisedRoutes, ","), parent.Annotations["routes"]; !found || got != want {
				err = errors.Join(err,
					c.errorf("replica %d of %s has the device %q, which advertises %q, want %q", i, parent.Key(), device.Name, got, want))
			}
			ids = append(ids, id)
		}
	}
	return ids, err
}
