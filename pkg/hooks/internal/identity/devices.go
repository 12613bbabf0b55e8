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

// Record returns a group's identities, and makes no call.
func (k *Keeper) Record(group Group) []tailscale.Identity {
	memory := k.recall(group.UID)
	memory.Lock()
	defer memory.Unlock()
	memory.identities = record(group, memory.identities)
	return memory.identities
}

// record returns the identities in the group's status, those of the last answer,
// and those that its members report, in order.
func record(group Group, answered []tailscale.Identity) []tailscale.Identity {
	identities := slices.Clone(group.Status.Identities)
	find := func(deviceID string) int {
		return slices.IndexFunc(identities, func(i tailscale.Identity) bool { return i.DeviceID == deviceID })
	}
	for _, identity := range answered {
		if find(identity.DeviceID) < 0 {
			identities = append(identities, identity)
		}
	}
	for _, member := range group.Members {
		if !member.hasDevice() {
			continue
		}
		hostname := group.DeviceHostname(member.Ordinal)
		switch known := find(member.DeviceID()); {
		case known < 0:
			identity := tailscale.Identity{DeviceID: member.DeviceID(), Replica: member.Ordinal, Hostname: hostname, Tags: member.Key.Tags}
			if identity.Tags == nil {
				identity.Tags = group.Tags
			}
			identities = append(identities, identity)
		case identities[known].Replica == member.Ordinal && strings.HasPrefix(member.FQDN(), hostname):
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
func (v *visit) tend(ctx context.Context, identity *tailscale.Identity) bool {
	switch {
	case v.group.KeepDevices:
	case v.retired(identity):
		problem := v.attempt("delete "+describe(identity), func() error { return v.delete(ctx, identity) })
		v.DeleteProblem = cmp.Or(v.DeleteProblem, problem)
		return problem != nil
	case v.group.Members[identity.Replica].Stage == Wanted && !slices.Equal(identity.Tags, v.group.Tags):
		task := fmt.Sprintf("set tags %s on %s", strings.Join(v.group.Tags, ","), describe(identity))
		v.TagProblem = cmp.Or(v.TagProblem, v.attempt(task, func() error { return v.retag(ctx, identity) }))
	}
	return true
}

// retired reports whether no Pod can be using a device. An empty state Secret
// does not show that: a Pod that has lost its Secret runs on from memory.
func (v *visit) retired(identity *tailscale.Identity) bool {
	if identity.Replica < 0 || identity.Replica >= len(v.group.Members) {
		return true
	}
	member := v.group.Members[identity.Replica]
	return member.Stage == Gone || v.Keys[identity.Replica].Replaces == identity.DeviceID ||
		(member.DeviceID() != "" && member.DeviceID() != identity.DeviceID)
}

func (v *visit) delete(ctx context.Context, identity *tailscale.Identity) error {
	err := v.verify(ctx, identity)
	if err == nil {
		err = v.api.DeleteDevice(ctx, identity.DeviceID)
	}
	switch {
	case err == nil:
		v.log.Info().Msg("Deleted " + describe(identity))
	case errors.Is(err, errForeign):
		v.log.Warn().Err(err).Msg("Did not delete " + describe(identity))
	case !tailnet.IsNotFound(err):
		return err
	}
	return nil
}

func (v *visit) retag(ctx context.Context, identity *tailscale.Identity) error {
	err := v.verify(ctx, identity)
	if err == nil {
		v.memory.tagsSent.AddSlice(v.group.Tags)
		err = v.api.SetDeviceTags(ctx, identity.DeviceID, v.group.Tags)
	}
	if err != nil && !tailnet.IsNotFound(err) {
		return err
	}
	identity.Tags = v.group.Tags
	return nil
}

// verify guards against an ID that is not the replica's own: it came from a
// Secret that the proxy writes.
func (v *visit) verify(ctx context.Context, identity *tailscale.Identity) error {
	device, err := v.api.Device(ctx, identity.DeviceID)
	if err != nil {
		return err
	}
	named := device.Hostname == identity.Hostname || device.Hostname == v.group.DeviceHostname(identity.Replica)
	tagged := slices.ContainsFunc(device.Tags, func(tag string) bool {
		return slices.Contains(identity.Tags, tag) || slices.Contains(v.group.Tags, tag) || v.memory.tagsSent.Contains(tag)
	})
	if !named || !tagged {
		return errForeign
	}
	return nil
}

func describe(identity *tailscale.Identity) string {
	return fmt.Sprintf("device %s (%s)", identity.DeviceID, identity.Hostname)
}
