package identity

import (
	"cmp"
	"context"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// A proxy never withdraws its request for a key, so nothing tells of a second
// login error. Its device is looked up again this often.
const (
	offlineRecheck = 20 * time.Second
	onlineRecheck  = 5 * time.Minute
)

// validity is what the API said of a device.
type validity struct {
	at            time.Time
	valid, online bool
}

// keepsDevice reports whether a replica that asks for a key must go without.
//
// The stock proxy asks on any login error, even a failed DNS lookup, and erases its
// identity as soon as it gets one. So only a deleted or expired device is replaced.
func (p *pass) keepsDevice(ctx context.Context, proxy Replica) bool {
	id := proxy.DeviceID()
	known := p.memory.validities[id]
	if !p.now.Before(known.expires(proxy)) {
		problem := p.attempt("find out whether device "+id+" is still valid", func() (err error) {
			known, err = p.lookUp(ctx, id)
			return err
		})
		if problem != nil {
			if proxy.LoginFailed() {
				p.KeyProblem = cmp.Or(p.KeyProblem, problem)
			}
			return true
		}
		p.memory.validities[id] = known
	}
	// The tailnet takes a while to notice that a device has gone.
	if known.valid && (!known.online || proxy.LoginFailed()) {
		p.Offline = append(p.Offline, proxy.Ordinal)
	}
	if known.valid {
		p.returnBy(known.expires(proxy))
	}
	return known.valid
}

func (v validity) expires(proxy Replica) time.Time {
	if v.online && proxy.Ready() {
		return v.at.Add(onlineRecheck)
	}
	return v.at.Add(offlineRecheck)
}

func (p *pass) lookUp(ctx context.Context, id string) (validity, error) {
	device, err := p.api.Device(ctx, id)
	if tailnet.IsNotFound(err) {
		return validity{at: p.now}, nil
	}
	if err != nil {
		return validity{}, err
	}
	expired := !device.KeyExpiryDisabled && !device.Expires.IsZero() && !p.now.Before(device.Expires.Time)
	return validity{at: p.now, valid: !expired, online: device.ConnectedToControl}, nil
}
