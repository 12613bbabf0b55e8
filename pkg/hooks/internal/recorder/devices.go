package recorder

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

const (
	// patience bounds the calls of one sync.
	patience = 5 * time.Second
	// retryPause follows a call that got no answer.
	retryPause = 20 * time.Second
)

// devices asks the API for the names and addresses of devices, which tsrecorder
// does not write down. What it remembers only saves calls.
type devices struct {
	interval time.Duration

	mutex sync.Mutex
	byID  map[string]lookup
}

type lookup struct {
	device  *tailnet.Device
	err     error
	expires time.Time
}

func newDevices(interval time.Duration) *devices {
	return &devices{interval: interval, byID: map[string]lookup{}}
}

// describe lists the replicas' devices. An entry of the last status stands while the API cannot be asked.
func (d *devices) describe(ctx context.Context, api tailnet.API, set proxyset.Set, earlier []tailscale.RecorderDevice) (entries []tailscale.RecorderDevice, part proxyset.Part) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, r := range set.Wanted() {
		if !r.LoggedIn() {
			continue
		}
		found, name := d.lookUp(ctx, api, r.DeviceID(), set.Now), set.Hostname(r.Ordinal)
		part = part.DueBy(found.expires)
		switch last := slices.IndexFunc(earlier, func(entry tailscale.RecorderDevice) bool { return entry.Hostname == name }); {
		case found.err == nil:
			entries = append(entries, tailscale.RecorderDevice{
				Hostname: cmp.Or(found.device.Hostname, name), TailnetIPs: found.device.Addresses, URL: "https://" + names.Normalize(found.device.Name),
			})
		case tailnet.IsNotFound(found.err):
			part.Problem = cmp.Or(part.Problem, v1alpha1.Problemf(reasons.RecorderDeviceGone,
				"the device of %s is not in the tailnet; delete Secret %s/%[1]s and then its Pod, so that it logs in again", r.Name, set.Namespace))
		case last >= 0:
			entries = append(entries, earlier[last])
		}
	}
	// The API server refuses a whole status that has one hostname twice.
	return slices.CompactFunc(entries, func(a, b tailscale.RecorderDevice) bool { return a.Hostname == b.Hostname }), part
}

func (d *devices) lookUp(ctx context.Context, api tailnet.API, id string, now time.Time) lookup {
	d.mutex.Lock()
	maps.DeleteFunc(d.byID, func(_ string, old lookup) bool { return !now.Before(old.expires) })
	found, known := d.byID[id]
	d.mutex.Unlock()
	if known {
		return found
	}

	found.device, found.err = api.Device(ctx, id)
	if found.expires = now.Add(d.interval); found.err != nil {
		found.expires = now.Add(min(retryPause, d.interval))
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.byID[id] = found
	return found
}
