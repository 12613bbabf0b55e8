package identity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

var errForeign = errors.New("its name or tags are not those of this replica, so it is left alone")

// record returns the identities in the set's status, those of the last answer,
// and those that its replicas report, in order.
func record(set Set, answered []tailscale.Identity) []tailscale.Identity {
	identities := slices.Clone(set.Recorded)
	find := func(deviceID string) int {
		return slices.IndexFunc(identities, func(i tailscale.Identity) bool { return i.DeviceID == deviceID })
	}
	for _, identity := range answered {
		if find(identity.DeviceID) < 0 {
			identities = append(identities, identity)
		}
	}
	for _, proxy := range set.Replicas {
		if !proxy.hasDevice() {
			continue
		}
		hostname := set.Hostname(proxy.Ordinal)
		switch known := find(proxy.DeviceID()); {
		case known < 0:
			identity := tailscale.Identity{DeviceID: proxy.DeviceID(), Replica: proxy.Ordinal, Hostname: hostname, Tags: proxy.Key.Tags, KeyID: proxy.Key.ID}
			if identity.Tags == nil {
				identity.Tags = set.Tags
			}
			identities = append(identities, identity)
		case identities[known].Replica == proxy.Ordinal && strings.HasPrefix(proxy.FQDN(), hostname):
			// The device has followed a change of hostnamePrefix.
			identities[known].Hostname = hostname
		}
	}
	slices.SortFunc(identities, func(a, b tailscale.Identity) int {
		return cmp.Or(cmp.Compare(a.Replica, b.Replica), cmp.Compare(a.DeviceID, b.DeviceID))
	})
	return identities
}

// tend deletes or retags a device, and reports whether its record is still needed.
func (p *pass) tend(ctx context.Context, identity *tailscale.Identity) bool {
	switch {
	case p.set.KeepDevices:
	case p.retired(identity):
		problem := p.attempt("delete "+describe(identity), func() error { return p.delete(ctx, identity) })
		p.DeleteProblem = cmp.Or(p.DeleteProblem, problem)
		return problem != nil
	case p.set.Replicas[identity.Replica].Stage == Wanted && !slices.Equal(identity.Tags, p.set.Tags):
		task := fmt.Sprintf("set tags %s on %s", strings.Join(p.set.Tags, ","), describe(identity))
		p.TagProblem = cmp.Or(p.TagProblem, p.attempt(task, func() error { return p.retag(ctx, identity) }))
	}
	return true
}

// retired reports whether no Pod can be using a device. An empty state Secret
// does not show that: a Pod that has lost its Secret runs on from memory.
func (p *pass) retired(identity *tailscale.Identity) bool {
	proxy := p.replica(identity.Replica)
	return proxy.Stage == Gone || p.Keys[identity.Replica].Replaces == identity.DeviceID ||
		(proxy.DeviceID() != "" && proxy.DeviceID() != identity.DeviceID)
}

func (p *pass) delete(ctx context.Context, identity *tailscale.Identity) error {
	err := p.verify(ctx, identity)
	if err == nil {
		err = p.api.DeleteDevice(ctx, identity.DeviceID)
	}
	switch {
	case err == nil:
		p.log.Info().Msg("Deleted " + describe(identity))
	case errors.Is(err, errForeign):
		p.log.Warn().Err(err).Msg("Did not delete " + describe(identity))
	case !tailnet.IsNotFound(err):
		return err
	}
	return nil
}

func (p *pass) retag(ctx context.Context, identity *tailscale.Identity) error {
	err := p.verify(ctx, identity)
	if err == nil {
		p.memory.tagsSent.Insert(p.set.Tags...)
		err = p.api.SetDeviceTags(ctx, identity.DeviceID, p.set.Tags)
	}
	if err != nil && !tailnet.IsNotFound(err) {
		return err
	}
	identity.Tags = p.set.Tags
	return nil
}

// verify guards against an ID that is not the replica's own: it came from a
// Secret that the proxy writes.
func (p *pass) verify(ctx context.Context, identity *tailscale.Identity) error {
	device, err := p.api.Device(ctx, identity.DeviceID)
	if err != nil {
		return err
	}
	named := device.Hostname == identity.Hostname || device.Hostname == p.set.Hostname(identity.Replica)
	tagged := slices.ContainsFunc(device.Tags, func(tag string) bool {
		return slices.Contains(identity.Tags, tag) || slices.Contains(p.set.Tags, tag) || p.memory.tagsSent.Has(tag)
	})
	if !named || !tagged {
		return errForeign
	}
	return nil
}

func describe(identity *tailscale.Identity) string {
	return fmt.Sprintf("device %s (%s)", identity.DeviceID, identity.Hostname)
}
