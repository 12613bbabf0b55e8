package tailnet_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

func TestAMissingScopeIsNamedAndItsCorrectionNeedsNoRestart(t *testing.T) {
	all := []string{tailnet.ScopeDevices, tailnet.ScopeKeys, tailnet.ScopeServices}
	for missing, call := range map[string]func(tailnet.API, string) error{
		tailnet.ScopeDevices: func(client tailnet.API, device string) error { return client.DeleteDevice(t.Context(), device) },
		tailnet.ScopeServices: func(client tailnet.API, _ string) error {
			return client.PutService(t.Context(), tailnet.Service{Name: "svc:web", Ports: []string{"tcp:443"}, Tags: []string{"tag:k8s"}})
		},
		tailnet.ScopeKeys: func(client tailnet.API, _ string) error {
			_, err := client.CreateAuthKey(t.Context(), tailnet.KeyRequest{Tags: []string{"tag:k8s"}})
			return err
		},
	} {
		now := time.Unix(1000, 0)
		api := embedded.New(embedded.Options{Now: func() time.Time { return now }})
		api.SetScopes(strings.Fields(strings.Replace(strings.Join(all, " "), missing, missing+":read", 1)))
		client, device := api.Client(), api.AddDevice(embedded.Device{Hostname: "proxy"}).NodeID
		for range 600 {
			if err := call(client, device); !tailnet.IsRefused(err) || !strings.HasSuffix(err.Error(), "have the scope "+missing) {
				t.Fatalf("without %s: %v", missing, err)
			}
			now = now.Add(100 * time.Millisecond)
		}
		if logins := api.Calls(tailnet.OpToken); logins != 3 {
			t.Errorf("without %s: %d logins in a minute, want 3", missing, logins)
		}

		api.SetScopes(all)
		if err := call(client, device); err != nil {
			t.Errorf("once the client has %s: %v", missing, err)
		}
		now = now.Add(time.Minute)
		if _, err := client.Devices(t.Context()); err != nil || api.Calls(tailnet.OpToken) != 4 {
			t.Errorf("a token that works was not kept: %d logins, %v", api.Calls(tailnet.OpToken), err)
		}
	}
}

func TestOnlyA404ThatNoMissingObjectExplainsCostsTheToken(t *testing.T) {
	now := time.Unix(1000, 0)
	api := embedded.New(embedded.Options{Now: func() time.Time { return now }})
	client := api.Client()
	for range 2 {
		if _, err := client.Service(t.Context(), "svc:missing"); !tailnet.IsNotFound(err) || api.Calls(tailnet.OpToken) != 1 {
			t.Fatalf("%v, after %d logins", err, api.Calls(tailnet.OpToken))
		}
		now = now.Add(time.Minute)
	}
	api.Inject(embedded.Once(embedded.Odd404, tailnet.OpCreateKey))
	if _, err := client.CreateAuthKey(t.Context(), tailnet.KeyRequest{}); err == nil || !strings.HasSuffix(err.Error(), "scope auth_keys") {
		t.Errorf("got %v", err)
	}
	if _, err := client.Keys(t.Context()); err != nil || api.Calls(tailnet.OpToken) != 2 {
		t.Errorf("%v, after %d logins", err, api.Calls(tailnet.OpToken))
	}
}
