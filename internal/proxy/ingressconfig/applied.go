package ingressconfig

import (
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
)

// AppliedBy reports whether a replica says that it serves a name as the VIPService now asks.
// The VIPService is enough to tell, since the binder has fitted its offer to the group.
func AppliedBy(proxy *replica.Replica, service *v1alpha1.VIPService) bool {
	wanted := newEntry(service, Group{})
	return (wanted.serve.JSON() == nil || proxy.HasEntry(service.Name, wanted.serve.JSON())) &&
		(wanted.translation == nil || proxy.Translates(service.Name, wanted.mappings))
}
