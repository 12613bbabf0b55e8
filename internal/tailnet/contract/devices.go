package contract

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

const (
	// spendingWindow is how close to a device's creation its key must be marked as spent.
	spendingWindow = 10 * time.Second
	// offlinePatience is how long the server may take to notice that a device has gone.
	offlinePatience = 3 * time.Minute
)

// tailnetChecks only read, and take any device that the tailnet has.
func (r *run) tailnetChecks() []check {
	var own *tailnet.Device
	return []check{
		{assumption: "devices are listed with their ID, names, addresses and age", needed: true, try: func(ctx context.Context) error {
			devices, err := r.api.Devices(ctx)
			at := slices.IndexFunc(devices, func(device tailnet.Device) bool { return !device.IsExternal })
			if at < 0 {
				return cmp.Or(err, error(untriedError("the tailnet has no device")))
			}
			own = &devices[at]
			complete := own.NodeID != "" && own.Name != "" && own.Hostname != "" && len(own.Addresses) > 0 && !own.Created.IsZero()
			return require(nil, complete, "device %q lacks one of them", own.Name)
		}},
		{assumption: "a device can be read by its node ID, and its routes with no further scope", try: func(ctx context.Context) error {
			device, err := r.api.Device(ctx, own.NodeID)
			if err == nil {
				_, _, err = r.api.DeviceRoutes(ctx, own.NodeID)
			}
			return require(err, device != nil && device.NodeID == own.NodeID, "another device was returned")
		}},
		{assumption: "reading a Tailscale Service with a device's name is refused in known words", try: func(ctx context.Context) error {
			label, _, _ := strings.Cut(own.Name, ".")
			_, err := r.api.Service(ctx, "svc:"+label)
			return fails(err, vipsvc.IsNameTaken)
		}},
	}
}

func (r *run) hostname() string { return r.Name + "-device" }

func (r *run) loginChecks() []check {
	return []check{
		{assumption: "a key makes a device that has its tags and the hostname asked for, and is online", try: r.logIn, needed: true},
		{assumption: "a spent key is invalid, and if it tells when it was spent, that is when its device was made", try: r.readSpentKey},
		{assumption: "a device can be given tags", try: r.retag},
		{assumption: "a device that has stopped is offline within 3 minutes", try: r.stopDevice},
	}
}

func (r *run) logIn(ctx context.Context) (err error) {
	switch {
	case r.Login == nil:
		return untriedError("it takes a login")
	case r.key.ID == "":
		return errNoKey
	}
	if r.goOffline, err = r.Login(ctx, r.key.Key, r.hostname()); err != nil {
		return err
	}
	devices, err := r.api.Devices(ctx)
	at := slices.IndexFunc(devices, func(device tailnet.Device) bool { return device.Hostname == r.hostname() })
	if at < 0 {
		return require(err, false, "it is not listed")
	}
	r.device = &devices[at]
	return require(nil, sameSet(r.device.Tags, r.Tags) && r.device.ConnectedToControl,
		"its tags are %v, and online is %t", r.device.Tags, r.device.ConnectedToControl)
}

func (r *run) readSpentKey(ctx context.Context) error {
	key, err := r.api.Key(ctx, r.key.ID)
	if err != nil {
		return err
	}
	timely := key.Revoked.IsZero() || r.device.Created.Sub(key.Revoked).Abs() <= spendingWindow
	return require(nil, key.Invalid && timely,
		"invalid is %t, revoked is %v, and the device was made at %v", key.Invalid, key.Revoked, r.device.Created)
}

func (r *run) retag(ctx context.Context) error {
	if err := r.api.SetDeviceTags(ctx, r.device.NodeID, r.Tags[:1]); err != nil {
		return err
	}
	device, err := r.api.Device(ctx, r.device.NodeID)
	return require(err, device != nil && sameSet(device.Tags, r.Tags[:1]), "it has other tags")
}

func (r *run) stopDevice(ctx context.Context) error {
	r.goOffline()
	for deadline := time.Now().Add(offlinePatience); ; time.Sleep(time.Second) {
		device, err := r.api.Device(ctx, r.device.NodeID)
		if err != nil || !device.ConnectedToControl || time.Now().After(deadline) {
			return require(err, err == nil && !device.ConnectedToControl, "it is still online")
		}
	}
}

func (r *run) deleteDevice(ctx context.Context) error {
	if r.device == nil {
		return untriedError("it takes a login")
	}
	if err := r.api.DeleteDevice(ctx, r.device.NodeID); err != nil {
		return err
	}
	_, err := r.api.Device(ctx, r.device.NodeID)
	if err = fails(err, tailnet.IsNotFound); err == nil {
		r.device = nil
	}
	return err
}

func (r *run) removeDevice(ctx context.Context) error {
	if r.device == nil {
		return nil
	}
	if err := r.api.DeleteDevice(ctx, r.device.NodeID); err != nil && !tailnet.IsNotFound(err) {
		return fmt.Errorf("the device %s may be left: %w", r.hostname(), err)
	}
	return nil
}
