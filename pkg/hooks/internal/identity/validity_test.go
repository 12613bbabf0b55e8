package identity_test

import (
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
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
