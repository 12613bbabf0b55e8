package embedded

import (
	"net/netip"
	"slices"
)

// AdvertiseRoutes is a device reporting the routes that it offers. The policy
// approves each that is new.
func (t *Tailnet) AdvertiseRoutes(nodeID string, routes []netip.Prefix) {
	var advertised []string
	for _, route := range routes {
		advertised = append(advertised, route.String())
	}
	if device, found := t.Device(nodeID); !found || slices.Equal(device.AdvertisedRoutes, advertised) {
		return
	}
	t.editDevice(nodeID, func(device *Device) {
		for _, route := range advertised {
			if !slices.Contains(device.AdvertisedRoutes, route) && !slices.Contains(device.EnabledRoutes, route) {
				device.EnabledRoutes = append(device.EnabledRoutes, route)
			}
		}
		device.AdvertisedRoutes = advertised
	})
}

// ApproveRoutes replaces the routes that a device may carry. It need not advertise them.
func (t *Tailnet) ApproveRoutes(nodeID string, routes []string) {
	t.editDevice(nodeID, func(device *Device) { device.EnabledRoutes = slices.Clone(routes) })
}

func (t *Tailnet) editDevice(nodeID string, change func(*Device)) {
	defer t.edit()()
	if device, found := t.devices[nodeID]; found {
		change(&device)
		t.devices[nodeID] = device
	}
}
