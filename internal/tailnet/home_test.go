package tailnet_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

func TestWhichDevicesShowTheHomeTailnet(t *testing.T) {
	for name, test := range map[string]struct {
		devices          string
		sameServer, home bool
	}{
		"one of its devices":            {devices: `{"name": "a.Home.ts.net."}`, home: true},
		"another tailnet's":             {devices: `{"name": "a.other.ts.net"}`, sameServer: true},
		"one that is shared with it":    {devices: `{"name": "a.home.ts.net", "isExternal": true}, {"name": "b.other.ts.net"}`},
		"none":                          {sameServer: true},
		"no suffix, on the same server": {devices: `{"name": "a"}`, sameServer: true, home: true},
		"no suffix, on another server":  {devices: `{"name": "a"}`},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			answer := `{"devices": [` + test.devices + `]}`
			if r.Method == http.MethodPost {
				answer = `{"access_token": "token"}`
			}
			_, _ = w.Write([]byte(answer))
		}))
		client := newClient(t, tailnet.Options{BaseURL: server.URL, Credentials: tailnet.OAuth("id", "secret")})
		_, err := client.Verify(t.Context(), tailnet.Home{Suffixes: []string{"home.ts.net"}, SameServer: test.sameServer})
		if _, other := errors.AsType[*tailnet.OtherTailnetError](err); other == test.home || test.home && err != nil {
			t.Errorf("%s: got %v", name, err)
		}
		server.Close()
	}
}

func TestOnlyNewCredentialsCostOneListOfDevices(t *testing.T) {
	api, secret := embedded.New(embedded.Options{}), "first"
	api.AddDevice(embedded.Device{Hostname: "proxy"})
	options := api.ClientOptions()
	options.Credentials = func() (tailnet.Grant, error) { return tailnet.Grant{ClientID: "id", ClientSecret: secret}, nil }
	client := newClient(t, options)
	confined := client.Confined(tailnet.Home{Suffixes: []string{api.Suffix()}, Fingerprint: client.Fingerprint()})
	for i, want := range []int{0, 0, 1, 1} {
		secret = []string{"first", "second"}[i/2]
		if _, err := confined.Services(t.Context()); err != nil || api.Calls(tailnet.OpListDevices) != want {
			t.Errorf("call %d: %v, after %d lists of devices, want %d", i, err, api.Calls(tailnet.OpListDevices), want)
		}
	}
}

// The credentials are read before a call and again for its token. They change at each of those reads in turn.
func TestCredentialsThatChangeDuringACallReachNoOtherTailnet(t *testing.T) {
	for changesAt := 2; changesAt <= 5; changesAt++ {
		api, reads := embedded.New(embedded.Options{}), 0
		other, options := api.Beside("other"), api.ClientOptions()
		read := options.Credentials
		options.Credentials = func() (tailnet.Grant, error) {
			if reads++; reads == changesAt {
				api.UseCredentialsOf("other")
			}
			return read()
		}
		client := newClient(t, options)
		confined := client.Confined(tailnet.Home{Suffixes: []string{api.Suffix()}, Fingerprint: client.Fingerprint()})
		var err error
		for range 4 {
			_, err = confined.CreateAuthKey(t.Context(), tailnet.KeyRequest{Tags: []string{"tag:k8s"}})
		}
		if other.Writes() > 0 || !tailnet.IsCredentials(err) || !strings.Contains(err.Error(), "another tailnet") {
			t.Errorf("at read %d: %d writes to the other tailnet, and then %v", changesAt, other.Writes(), err)
		}
	}
}
