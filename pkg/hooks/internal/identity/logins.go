package identity

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// A device tells its ID only to its state Secret, which may go before a hook sees
// it. To find such a device:
//
//  1. Record each key as a login, until a device is recorded that it made.
//  2. Once the replica has gone, or has another device, ask when the key was spent.
//  3. Look for a device with the key's name and tags that was made just then.
//
// Another cluster may have made one just like it, so it must also be offline, and the only one that is,
// unless the set has spent as many such keys as there are such devices.
const (
	spendingWindow = 10 * time.Second
	// clockSkew is how far our clock may be behind the server's, by which a key expires.
	clockSkew = 5 * time.Minute
	// offlinePatience is how long the tailnet may take to notice that a Pod has stopped.
	offlinePatience = 3 * time.Minute
	searchPause     = 15 * time.Second
)

// openLogins returns the keys, old and new, that no identity accounts for.
func openLogins(set Observed, minted []Key, identities []tailscale.Identity) []tailscale.Login {
	open := map[string]tailscale.Login{}
	note := func(ordinal int, key Key) {
		open[key.ID] = tailscale.Login{KeyID: key.ID, Replica: ordinal, Hostname: set.Hostname(ordinal), Tags: key.Tags}
	}
	for _, proxy := range set.Replicas {
		note(proxy.Ordinal, proxy.Key)
	}
	for ordinal, key := range minted {
		note(ordinal, key)
	}
	for _, login := range set.Logins {
		hostname := set.Hostname(login.Replica)
		login.Hostname, login.FormerHostnames = hostname, renamed(login.FormerHostnames, login.Hostname, hostname)
		open[login.KeyID] = login
	}
	for _, identity := range identities {
		delete(open, identity.KeyID)
	}
	delete(open, "")
	return slices.SortedFunc(maps.Values(open), func(a, b tailscale.Login) int { return strings.Compare(a.KeyID, b.KeyID) })
}

// traceLogins adds to the identities the devices whose state Secrets went before a hook saw them.
func (p *pass) traceLogins(ctx context.Context, identities []tailscale.Identity) []tailscale.Identity {
	for _, login := range openLogins(p.set, p.Keys, identities) {
		settled := false
		switch proxy := p.replica(login.Replica); {
		case p.set.TakingOver:
		case proxy.Stage == Gone, proxy.LoggedIn(), proxy.asking() && p.Keys[login.Replica].ID != login.KeyID:
			found, problem := p.trace(ctx, &login, identities)
			identities, settled = append(identities, found...), problem == nil
			if proxy.Stage == Gone {
				p.DeleteProblem = cmp.Or(p.DeleteProblem, problem)
			}
		case p.Keys[login.Replica].ID != login.KeyID:
			// A Pod that cannot start is given a new key every hour.
			settled = p.unspent(ctx, login)
		}
		if !settled {
			p.Logins = append(p.Logins, login)
		}
	}
	return identities
}

// unspent reports whether a key has certainly expired unused.
func (p *pass) unspent(ctx context.Context, login tailscale.Login) (unspent bool) {
	if _, recent := p.memory.lookedUp.Get(login.KeyID); recent {
		return false
	}
	p.attempt("look up auth key "+login.KeyID, func() error {
		found, err := p.search(ctx, login)
		if err == nil {
			p.memory.lookedUp.Set(login.KeyID, struct{}{}, keyLifetime)
			unspent = len(found.devices) == 0 && !found.usable
		}
		return err
	})
	return unspent
}

// trace returns the unrecorded device that a key made, if any, or why that is not known yet.
func (p *pass) trace(ctx context.Context, login *tailscale.Login, recorded []tailscale.Identity) ([]tailscale.Identity, *v1alpha1.Problem) {
	var found candidates
	if problem := p.attempt("look for a device that auth key "+login.KeyID+" made", func() (err error) {
		found, err = p.search(ctx, *login)
		return err
	}); problem != nil {
		return nil, problem
	}
	var unrecorded, offline []tailnet.Device
	for _, device := range found.devices {
		switch known := slices.IndexFunc(recorded, func(i tailscale.Identity) bool { return i.DeviceID == device.NodeID }); {
		case known >= 0 && recorded[known].KeyID == "":
			return nil, nil
		case known >= 0:
		case device.ConnectedToControl:
			unrecorded = append(unrecorded, device)
		default:
			unrecorded, offline = append(unrecorded, device), append(offline, device)
		}
	}
	if len(unrecorded) == 0 {
		return nil, nil
	}
	alone := len(offline) == 1 && (!found.roughly || len(unrecorded) == 1)
	if found.timed && (alone || len(offline) > 1 && p.keysLike(ctx, offline[0], recorded) == len(unrecorded)) {
		return []tailscale.Identity{{
			DeviceID: offline[0].NodeID, Replica: login.Replica, Hostname: offline[0].Hostname, Tags: login.Tags, KeyID: login.KeyID,
		}}, nil
	}
	return nil, p.awaitOffline(login)
}

// keysLike counts the open logins that could have made a device. A Connector's replicas may all ask for one name.
func (p *pass) keysLike(ctx context.Context, device tailnet.Device, recorded []tailscale.Identity) (count int) {
	for _, login := range openLogins(p.set, p.Keys, recorded) {
		p.attempt("look for a device that auth key "+login.KeyID+" made", func() error {
			found, err := p.search(ctx, login)
			if found.timed && slices.ContainsFunc(found.devices, func(made tailnet.Device) bool { return made.NodeID == device.NodeID }) {
				count++
			}
			return err
		})
	}
	return count
}

// awaitOffline says that a login's device cannot be told yet. After offlinePatience it gives up, and returns nil.
func (p *pass) awaitOffline(login *tailscale.Login) *v1alpha1.Problem {
	login.AwaitedSince = cmp.Or(login.AwaitedSince, new(metav1.NewTime(p.now.Truncate(time.Second))))
	if p.now.Sub(login.AwaitedSince.Time) >= offlinePatience {
		p.log.Warn().Str("key", login.KeyID).Msg("Cannot tell which device called " + login.Hostname + " an auth key made, so none is deleted")
		return nil
	}
	p.returnBy(p.now.Add(searchPause))
	return v1alpha1.Problemf(reasons.AwaitingOffline,
		"waiting for a device called %s, whose ID was never recorded, to go offline", login.Hostname)
}

// candidates are the devices that a key could have made.
type candidates struct {
	devices []tailnet.Device
	// timed says that the API still knows the key, so that they were made when it was spent.
	timed bool
	// roughly says that the key may have been spent at any time in its life.
	roughly bool
	// usable says that the key may yet make one.
	usable bool
}

func (p *pass) search(ctx context.Context, login tailscale.Login) (candidates, error) {
	key, err := p.api.Key(ctx, login.KeyID)
	timed := !tailnet.IsNotFound(err)
	if timed && err != nil {
		return candidates{}, err
	}
	found := candidates{timed: timed}
	var from, until time.Time
	switch {
	case !timed:
	case !key.Revoked.IsZero():
		from, until = key.Revoked, key.Revoked
	case key.Invalid && p.now.Add(clockSkew).Before(key.Expires):
		// Headscale does not say when a key was spent. One that is invalid before its end has been.
		from, until, found.roughly = key.Created, key.Expires, true
	default:
		return candidates{usable: !key.Invalid && p.now.Before(key.Expires)}, nil
	}
	devices, err := p.api.Devices(ctx)
	found.devices = slices.DeleteFunc(devices, func(device tailnet.Device) bool {
		named := device.Hostname == login.Hostname || slices.Contains(login.FormerHostnames, device.Hostname)
		tagged := sets.New(device.Tags...).Equal(sets.New(login.Tags...))
		return !named || !tagged || timed && (from.Sub(device.Created.Time) > spendingWindow || device.Created.Sub(until) > spendingWindow)
	})
	return found, err
}
