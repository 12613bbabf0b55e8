package tailnet_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

func TestABare404IsAnOutageOnlyIfEveryCallGetsIt(t *testing.T) {
	network := embedded.New(embedded.Options{})
	network.ImitateHeadscale()
	headscale, gateway := network.Client(), newClient(t, serve(t, canned(404, "404 page not found\n")))
	for _, name := range []string{"svc:a", "svc:b", "svc:c", "svc:d"} {
		if _, err := headscale.Service(t.Context(), name); !errors.Is(err, tailnet.ErrNoServices) || tailnet.IsNotFound(err) {
			t.Errorf("from Headscale: %v", err)
		}
		if _, err := gateway.Service(t.Context(), name); err == nil || errors.Is(err, tailnet.ErrNoServices) {
			t.Errorf("from a gateway: %v", err)
		}
	}
	_, err := headscale.Services(t.Context())
	if tailnet.IsHeldBack(err) || headscale.Health().Err != nil || network.Calls(tailnet.OpToken) != 1 {
		t.Errorf("Headscale gives %v, has the health %v, and took %d logins", err, headscale.Health(), network.Calls(tailnet.OpToken))
	}
	if cause := gateway.Health().Cause(); cause != tailnet.CauseUnavailable {
		t.Errorf("the gateway's health is %q", cause)
	}
}

func TestADeviceIsOnlineByWhatItsServerSays(t *testing.T) {
	for fields, want := range map[string]bool{
		`"connectedToControl": true`:         true,
		`"connectedToControl": false`:        false,
		`"hostname": "web"`:                  true,
		`"lastSeen": "2026-01-01T00:00:00Z"`: false,
	} {
		device, err := newClient(t, serve(t, canned(200, `{"nodeId": "1", `+fields+`}`))).Device(t.Context(), "1")
		if err != nil || device.ConnectedToControl != want {
			t.Errorf("%s gives %+v, %v", fields, device, err)
		}
	}
}

func TestHeadscalesKeysAreNotRepeated(t *testing.T) {
	_, err := newClient(t, serve(t, canned(400, `{"message": "bad key hskey-auth-abc_D-1"}`))).Keys(t.Context())
	if err == nil || !strings.HasSuffix(err.Error(), "bad key [redacted]") {
		t.Errorf("got %v", err)
	}
}

func TestWorkloadIdentityOnHeadscaleSaysWhatToUse(t *testing.T) {
	network := embedded.New(embedded.Options{})
	network.ImitateHeadscale()
	options := network.ClientOptions()
	options.Credentials = func() (tailnet.Grant, error) { return tailnet.Grant{ClientID: "id", IdentityToken: "a.b.c"}, nil }
	_, err := newClient(t, options).Keys(t.Context())
	if !tailnet.IsCredentials(err) || !strings.Contains(err.Error(), "use an OAuth client") {
		t.Errorf("got %v", err)
	}
}
