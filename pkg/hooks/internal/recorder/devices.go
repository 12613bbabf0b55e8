package recorder

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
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
	entry   tailscale.RecorderDevice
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
		if !r.LoggedIn() || r.Invalid() {
			continue
		}
		name := set.Hostname(r.Ordinal)
		found := d.lookUp(ctx, api, r.DeviceID(), name, earlier, set.Now)
		part = part.DueBy(found.expires)
		switch last := slices.IndexFunc(earlier, func(entry tailscale.RecorderDevice) bool { return entry.Hostname == name }); {
		case found.err == nil:
			entries = append(entries, found.entry)
		case last >= 0:
			entries = append(entries, earlier[last])
		}
	}
	// The API server refuses a whole status that has one hostname twice.
	return slices.CompactFunc(entries, func(a, b tailscale.RecorderDevice) bool { return a.Hostname == b.Hostname }), part
}

// lookUp trusts an answer only while the status agrees, since another syncer may have asked later.
func (d *devices) lookUp(ctx context.Context, api tailnet.API, id, name string, earlier []tailscale.RecorderDevice, now time.Time) lookup {
	d.mutex.Lock()
	maps.DeleteFunc(d.byID, func(_ string, old lookup) bool { return !now.Before(old.expires) })
	found, known := d.byID[id]
	d.mutex.Unlock()
	agreed := slices.ContainsFunc(earlier, func(entry tailscale.RecorderDevice) bool { return reflect.DeepEqual(entry, found.entry) })
	if known && (agreed || found.err != nil) {
		return found
	}

	device, err := api.Device(ctx, id)
	found = lookup{err: err, expires: now.Add(min(retryPause, d.interval))}
	if err == nil {
		found.expires = now.Add(d.interval)
		found.entry = tailscale.RecorderDevice{
			Hostname: cmp.Or(device.Hostname, name), TailnetIPs: device.Addresses, URL: "https://" + names.Normalize(device.Name),
		}
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.byID[id] = found
	return found
}
