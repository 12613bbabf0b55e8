package ingressconfig

import (
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/serveconfig"
)

// DeviceFile returns the serve config of a dedicated proxy, or nil if it serves no routes.
// The proxy's name is needed only if its tailnet issues no certificates.
func DeviceFile(device *v1alpha1.Device, noHTTPS bool, fqdn string) []byte {
	if device.Web == nil {
		return nil
	}
	served := withRoutes(serveconfig.Service{}, device.ServedWeb(noHTTPS), true)
	config := serveconfig.Device{Routes: served.Routes, HTTP: served.HTTP, Funnel: device.Funnel && served.HTTPS, NoHTTPS: !served.HTTPS}
	if noHTTPS {
		config.FQDN = fqdn
	}
	file, _ := config.File() // withRoutes returns only what is valid.
	return file
}
