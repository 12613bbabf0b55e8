package identity_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
)

// loseAll logs the replica in, and removes it with its Secrets before a restarted syncer sees that.
func (w *world) loseAll() string {
	device, err := w.tailnet.Login(string(w.sync().Keys[0].Secret), "edge-0")
	if err != nil {
		w.Fatal(err)
	}
	w.set.Replicas[0].Key, w.set.Replicas[0].Stage = identity.Key{}, identity.Gone
	w.restart()
	return device.NodeID
}

// addTwin adds a device of another cluster's group of the same name.
func (w *world) addTwin(online bool) string {
	return w.tailnet.AddDevice(tailnet.Device{Hostname: "edge-0", Tags: w.set.Tags, ConnectedToControl: online}).NodeID
}

func (w *world) wantDevices(ids ...string) {
	w.Helper()
	for _, id := range ids {
		if _, found := w.tailnet.Device(id); !found {
			w.Errorf("device %s was deleted", id)
		}
	}
	if devices := w.tailnet.Devices(); len(devices) > len(ids) {
		w.Errorf("the devices are %v, and not only %v", devices, ids)
	}
}

func TestAnUnrecordedDeviceIsDeletedOnceItIsOffline(t *testing.T) {
	w := newWorld(t)
	older := w.addTwin(false)
	w.now = w.now.Add(time.Minute)
	device, twin := w.loseAll(), w.addTwin(true)
	outcome := w.sync()
	if outcome.DeleteProblem == nil {
		t.Errorf("while it is online: got %+v", outcome)
	}
	w.tailnet.SetConnected(device, false)
	w.now = outcome.Due
	if outcome = w.sync(); outcome.DeleteProblem != nil || len(outcome.Logins) > 0 {
		t.Errorf("once it is offline: got %+v", outcome)
	}
	w.wantDevices(older, twin)
}

func TestADeviceThatCannotBeToldFromAnotherIsLeft(t *testing.T) {
	w := newWorld(t)
	device, twin := w.loseAll(), w.addTwin(false)
	w.tailnet.SetConnected(device, false)
	w.sync()
	w.now = w.now.Add(3 * time.Minute)
	w.restart()
	if outcome := w.sync(); outcome.DeleteProblem != nil {
		t.Errorf("got %+v", outcome)
	}
	w.wantDevices(device, twin)
}

func TestUnusedKeysDoNotPileUp(t *testing.T) {
	w := newWorld(t)
	twin := w.addTwin(false)
	for range 5 {
		w.now = w.sync().Due
	}
	if len(w.set.Logins) != 1 {
		t.Errorf("the logins are %v", w.set.Logins)
	}
	w.set.Replicas[0].Stage = identity.Gone
	w.sync()
	w.wantDevices(twin)
}

func TestAStaleStatusPutsNoLoginBack(t *testing.T) {
	w := newWorld(t)
	device, err := w.tailnet.Login(string(w.sync().Keys[0].Secret), "edge-0")
	if err != nil {
		t.Fatal(err)
	}
	stale := w.set.Logins
	w.setState("device_id", device.NodeID)
	first := w.sync()

	w.restart()
	w.tailnet.Inject(embedded.Always(embedded.ServerError))
	w.set.Recorded, w.set.Logins = nil, stale
	if second := w.sync(); len(second.Logins) > 0 || !reflect.DeepEqual(second.Identities, first.Identities) {
		t.Errorf("one syncer said %+v, and the other %+v", first, second)
	}
}
