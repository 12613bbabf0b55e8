package ingressconfig

import (
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/serveconfig"
)

// DeviceFile returns the serve config of a dedicated proxy, or nil if it serves no routes.
func DeviceFile(device *v1alpha1.Device) []byte {
	if device.Web == nil {
		return nil
	}
	served := withRoutes(serveconfig.Service{}, device.Web, nil, true)
	file, _ := serveconfig.Device{Routes: served.Routes, HTTP: served.HTTP, Funnel: device.Funnel}.File() // withRoutes returns only what is valid.
	return file
}
