package embedded

import (
	"net/http"
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// SetHosts sets the hosts that the API reports for a Tailscale Service. It does not
// see what devices advertise, so with none set it reports one that the policy approved.
func (t *Tailnet) SetHosts(name string, hosts []tailnet.Host) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.hosts[name] = slices.Clone(hosts)
}

func (t *Tailnet) listHosts(r request) (any, error) {
	if _, found := t.services[r.name]; !found {
		return nil, refuse(http.StatusNotFound, "service not found")
	}
	hosts := t.hosts[r.name]
	if len(hosts) == 0 {
		hosts = []tailnet.Host{{Approval: tailnet.ApprovedByPolicy}}
	}
	return map[string][]tailnet.Host{"hosts": hosts}, nil
}
