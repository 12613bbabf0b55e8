package identity_test

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// failLogin leaves the state as a proxy does that had a device, and met a login error.
func (w *world) failLogin(device string) {
	w.setState("device_id", device, "reissue_authkey", "", "_current-profile", "profile-1", "profile-1", `{"Config":{"NodeID":"`+device+`"}}`)
	w.tailnet.SetConnected(device, false)
}

func TestOnlyAnInvalidDeviceIsReplacedAfterALoginError(t *testing.T) {
	for name, c := range map[string]struct {
		happen   func(w *world, device string)
		replaced bool
	}{
		"valid":       {func(*world, string) {}, false},
		"API is down": {func(w *world, _ string) { w.tailnet.Inject(embedded.Always(embedded.ServerError)) }, false},
		"odd 404":     {func(w *world, _ string) { w.tailnet.Inject(embedded.Always(embedded.Odd404)) }, false},
		"deleted":     {func(w *world, device string) { w.tailnet.DeleteDevice(device) }, true},
		"expired":     {func(w *world, device string) { w.tailnet.ExpireDevice(device) }, true},
	} {
		w := newWorld(t)
		device := w.logIn()
		w.failLogin(device)
		c.happen(w, device)
		outcome := w.sync()
		if _, kept := w.tailnet.Device(device); (outcome.Keys[0].Secret != "") != c.replaced || kept == c.replaced {
			t.Errorf("%s: got %+v, and the device is kept: %t", name, outcome, kept)
		}
	}
}

func TestADeviceThatIsDeletedAfterALoginErrorIsReplaced(t *testing.T) {
	w := newWorld(t)
	device := w.logIn()
	w.failLogin(device)
	due := w.sync().Due
	w.tailnet.DeleteDevice(device)
	w.now = due
	if outcome := w.sync(); outcome.Keys[0].Secret == "" {
		t.Errorf("got %+v", outcome)
	}
}

func TestASyncerDoesNotUndoWhatAnotherFoundOut(t *testing.T) {
	w := newWorld(t)
	device := w.logIn()
	w.now = w.sync().Due
	w.sync()
	first := w.manager

	w.tailnet.DeleteDevice(device)
	w.restart()
	w.failLogin(device)
	w.tailnet.SetAllowedTags([]string{"tag:other"})
	w.sync()

	w.manager = first
	w.setState("device_id", device)
	for _, fault := range []embedded.Fault{embedded.NoFault, embedded.ServerError} {
		w.tailnet.Inject(embedded.Always(fault))
		if outcome := w.sync(); outcome.Identities[0].State != tailscale.DeviceDeleted {
			t.Errorf("with the fault %q: got %+v", fault, outcome)
		}
		w.restart()
	}
}

func TestAKeyWaitsUntilTheNameIsFree(t *testing.T) {
	w := newWorld(t)
	device := w.logIn()
	w.failLogin(device)
	w.tailnet.ExpireDevice(device)
	w.tailnet.Inject(embedded.Once(embedded.ServerError, tailnet.OpDeleteDevice))
	outcome := w.sync()
	if outcome.Keys[0].Secret != "" || outcome.DeleteProblem == nil {
		t.Errorf("while the expired device has the name: got %+v", outcome)
	}
	w.now = outcome.Due
	if outcome = w.sync(); outcome.Keys[0].Secret == "" || len(w.tailnet.Devices()) > 0 || w.tailnet.KeysMinted() != 2 {
		t.Errorf("got %+v, and devices %v", outcome, w.tailnet.Devices())
	}
}

func TestTwoSyncersThatMetDifferentErrorsTellOne(t *testing.T) {
	w := newWorld(t)
	w.tailnet.Inject(embedded.Always(embedded.ServerError))
	own := w.sync().KeyProblem
	other := "cannot mint an auth key with tags tag:k8s: the Tailscale API answered 429"
	w.set.Conditions = []metav1.Condition{{Reason: own.Reason, Message: other}}
	if told := w.sync().KeyProblem; told.Message != other {
		t.Errorf("with no news, the message changed to %q", told.Message)
	}
}

func TestADeviceIsLookedUpOnlyWhileTheStatusDoesNotListIt(t *testing.T) {
	w := newWorld(t)
	id, listed := w.logIn(), false
	w.set.Lists = func(tailnet.Device) bool { return listed }
	for _, step := range []struct {
		listed bool
		calls  int
	}{{true, 1}, {true, 0}, {false, 1}} { // At first, nothing is remembered to compare the status with.
		listed = step.listed
		before := w.tailnet.Calls()
		device := w.sync().Devices[id]
		if calls := w.tailnet.Calls() - before; calls != step.calls || device.Hostname != "edge-0" {
			t.Errorf("%+v: got %+v after %d calls", step, device, calls)
		}
	}
}
