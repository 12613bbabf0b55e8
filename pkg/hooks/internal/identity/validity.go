package identity

import (
	"cmp"
	"context"
	"hash/fnv"
	"time"

	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// A running proxy need not notice that its device was deleted or has expired. So:
//
//  1. Look each device up once a drift interval, and record what the API says.
//  2. Restart a Pod that runs on with an invalid device, once.
//  3. The new Pod cannot log in, and asks for a key.
//  4. Delete an expired device, which frees its name, and hand the key over.
//
// The stock proxy asks on any login error, even a failed DNS lookup, and erases its identity
// as soon as it gets a key. It takes both the API's word and the proxy's to replace a device.

// A proxy never withdraws its request for a key, so nothing tells of a second
// login error. Its device is looked up again this often.
const (
	offlineRecheck = 20 * time.Second
	onlineRecheck  = 5 * time.Minute
)

// validity is what the API said of a device.
type validity struct {
	at                       time.Time
	deleted, expired, online bool
	// device is empty if it is deleted, or has not been looked up.
	device tailnet.Device
}

// state counts a device as offline only after a login error. The tailnet
// takes a while to notice that a device has gone, so the proxy is believed first.
func (v validity) state(proxy Member) tailscale.DeviceState {
	switch {
	case v.deleted:
		return tailscale.DeviceDeleted
	case v.expired:
		return tailscale.DeviceExpired
	case proxy.asking() && (!v.online || proxy.LoginFailed()):
		return tailscale.DeviceOffline
	default:
		return ""
	}
}

// inspect brings up to date what is recorded of the device that a replica has, or has just lost.
func (p *pass) inspect(ctx context.Context, identity *tailscale.Identity) {
	proxy := p.replica(identity.Replica)
	if p.set.TakingOver || proxy.Stage != Wanted {
		return
	}
	lostState := proxy.DeviceID() == ""
	if proxy.DeviceID() == identity.DeviceID && (proxy.HasIdentity() || identity.State.Invalid()) {
		identity.State = p.stateOf(ctx, proxy, identity.State)
	}
	switch {
	case !lostState && !identity.State.Invalid():
		identity.LastPod = ""
	case identity.LastPod == "":
		identity.LastPod = proxy.podUID()
	}
}

// stateOf returns the recorded state unless the API says otherwise. It asks when a look
// is due, and when the record is not what it remembers: another syncer may have asked later.
func (p *pass) stateOf(ctx context.Context, proxy Member, recorded tailscale.DeviceState) tailscale.DeviceState {
	id := proxy.DeviceID()
	known, found := p.memory.validities[id]
	if !found && !proxy.asking() && recorded == "" {
		// A restart of the syncer must not look up every device at once.
		known.at = p.started
		if proxy.Pod != nil && proxy.Pod.CreationTimestamp.After(p.started) {
			known.at = proxy.Pod.CreationTimestamp.Time
		}
	}
	unlisted := p.set.Lists != nil && !known.state(proxy).Invalid() && (known.device.NodeID == "" || !p.set.Lists(known.device))
	if due := known.state(proxy) != recorded || !p.now.Before(p.nextLook(proxy, known)); due || unlisted {
		problem := p.attempt("find out whether device "+id+" is still valid", func() (err error) {
			known, err = p.lookUp(ctx, id)
			// Every device is online just after its login. Remembering that would delay the look at one that then asks for a key.
			known.online = known.online && due
			return err
		})
		if problem != nil {
			if proxy.LoginFailed() && recorded != tailscale.DeviceOffline {
				p.KeyProblem = cmp.Or(p.KeyProblem, problem)
			}
			if recorded == tailscale.DeviceOffline && !proxy.asking() {
				return ""
			}
			return recorded
		}
	}
	p.memory.validities[id] = known
	if known.device.NodeID != "" {
		mak.Set(&p.Devices, id, known.device)
	}
	p.returnBy(p.nextLook(proxy, known))
	return known.state(proxy)
}

func (p *pass) nextLook(proxy Member, last validity) time.Time {
	switch {
	case last.state(proxy) != "", proxy.asking() && !proxy.Ready():
		return last.at.Add(min(offlineRecheck, p.interval))
	case proxy.asking():
		return last.at.Add(min(onlineRecheck, p.interval))
	}
	// Turns are drawn from the ID, so they are spread evenly, and are the same for every syncer.
	hash := fnv.New64a()
	hash.Write([]byte(proxy.DeviceID()))
	turn := last.at.Truncate(p.interval).Add(time.Duration(hash.Sum64()>>1) % p.interval)
	if !turn.After(last.at) {
		turn = turn.Add(p.interval)
	}
	return turn
}

func (p *pass) lookUp(ctx context.Context, id string) (validity, error) {
	device, err := p.api.Device(ctx, id)
	if tailnet.IsNotFound(err) {
		return validity{at: p.now, deleted: true}, nil
	}
	if err != nil {
		return validity{}, err
	}
	expired := !device.KeyExpiryDisabled && !device.Expires.IsZero() && !p.now.Before(device.Expires.Time)
	return validity{at: p.now, expired: expired, online: device.ConnectedToControl, device: *device}, nil
}
