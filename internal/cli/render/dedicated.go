package render

import (
	"cmp"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// Dedicated is the proxy of an object that names no group.
type Dedicated struct {
	FQDN   string          `json:"fqdn"`
	Owner  string          `json:"owner"`
	Device v1alpha1.Device `json:"device"`
	Status string          `json:"status"`
}

func dedicatedOf(proxies []*v1alpha1.DedicatedProxy) (found []Dedicated) {
	for _, proxy := range proxies {
		if proxy.Spec.Runs() {
			found = append(found, Dedicated{proxy.Status.FQDN, proxy.Spec.Holder.String(), *proxy.Spec.Device, readiness(proxy.Status.Conditions)})
		}
	}
	return found
}

func (d Dedicated) pod() string {
	if d.Device.Privileged() {
		return "privileged"
	}
	return "userspace"
}

// routes returns what the device takes from the tailnet, and from the internet too if it has Funnel.
func (d Dedicated) routes() (rows [][]string) {
	if d.FQDN == "" {
		return nil // The device has not joined the tailnet.
	}
	if target := cmp.Or(d.Device.ClusterIP, d.Device.ExternalName); target != "" {
		return [][]string{{d.FQDN + ", every port", target}}
	}
	if d.Device.Web != nil {
		rows = webRoutes(d.FQDN, d.Device.Web)
	}
	for _, row := range rows {
		if d.Device.Funnel {
			row[0] += " (also from the public internet)"
		}
	}
	return rows
}
