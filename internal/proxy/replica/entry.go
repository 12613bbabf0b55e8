package replica

import (
	"reflect"

	"tailscale.com/ipn"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

// HasEntry reports whether the live Pod has applied a hostname's serve config entry, however that is spelt.
func (r *Replica) HasEntry(hostname string, entry []byte) bool {
	applied := r.serving().Services[names.TailscaleService(hostname)]
	return r.Live() && reflect.DeepEqual(parse[ipn.ServiceConfig](applied), parse[ipn.ServiceConfig](entry))
}
