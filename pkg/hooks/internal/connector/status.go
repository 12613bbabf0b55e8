package connector

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

// device is an entry of the status, and the ID by which the API knows it.
type device struct {
	tailscale.ConnectorDevice
	id string
	// upToDate says that it advertises what the spec asks for now.
	upToDate bool
}

// devicesOf lists the replicas that are logged in, with no word on approval.
func devicesOf(set proxyset.Set, offer offer) []device {
	var devices []device
	wanted := sets.New(offer.routes...)
	for _, r := range set.Wanted() {
		if !r.Live() || !r.LoggedIn() || r.FQDN() == "" || r.Invalid() {
			continue
		}
		entry := tailscale.ConnectorDevice{Hostname: r.FQDN(), TailnetIPs: r.TailnetIPs(), StaticEndpoints: r.StaticEndpoints()}
		for _, route := range r.Routing().Routes {
			// An app connector may have learned thousands.
			if !offer.appConnector || wanted.Has(route) {
				entry.AdvertisedRoutes = append(entry.AdvertisedRoutes, route.String())
			}
		}
		devices = append(devices, device{ConnectorDevice: entry, id: r.DeviceID(), upToDate: offer.madeBy(r)})
	}
	return devices
}

func statusOf(spec tailscale.ConnectorSpec, devices []tailscale.ConnectorDevice) tailscale.ConnectorStatus {
	status := tailscale.ConnectorStatus{IsExitNode: spec.ExitNode, IsAppConnector: spec.AppConnector != nil, Devices: devices}
	if spec.SubnetRouter != nil {
		status.SubnetRoutes = strings.Join(spec.SubnetRouter.AdvertiseRoutes, ",")
	}
	if len(devices) > 0 {
		status.Hostname, status.TailnetIPs = devices[0].Hostname, devices[0].TailnetIPs
	}
	return status
}
