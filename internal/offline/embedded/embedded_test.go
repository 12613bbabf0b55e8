package embedded_test

import (
	"errors"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	tailscale "tailscale.com/client/tailscale/v2"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func mint(t *testing.T, api *embedded.Tailnet) string {
	t.Helper()
	key, err := api.Client().CreateAuthKey(t.Context(), tailnet.KeyRequest{Tags: []string{"tag:k8s"}, Lifetime: time.Hour})
	must(t, err)
	return string(key.Key)
}

func TestServiceLifecycle(t *testing.T) {
	api := embedded.New(embedded.Options{})
	client := api.Client()
	must(t, client.PutService(t.Context(), tailnet.Service{Name: "svc:web", Ports: []string{"tcp:443"}}))
	service, err := client.Service(t.Context(), "svc:web")
	must(t, err)
	same(t, service.Addrs, []string{"100.96.0.1", "fd7a:115c:a1e0::60:1"})

	service.Comment = "edited"
	must(t, client.PutService(t.Context(), *service))
	same(t, api.Services(), []tailnet.Service{*service})

	must(t, client.DeleteService(t.Context(), "svc:web"))
	same(t, tailnet.IsNotFound(client.DeleteService(t.Context(), "svc:web")), true)
	same(t, api.PutService(tailnet.Service{Name: "svc:web"}).Addrs[0], "100.96.0.2")
	same(t, []int{api.Calls(), api.Writes(), api.Calls(tailnet.OpGetService)}, []int{5, 4, 1})
}

func TestBadServicesAreRefused(t *testing.T) {
	api := embedded.New(embedded.Options{AllowedTags: []string{"tag:k8s"}})
	existing := api.PutService(tailnet.Service{Name: "svc:web"})
	api.AddDevice(tailnet.Device{Hostname: "Laptop"})
	for want, service := range map[string]tailnet.Service{
		"two addresses":        {Name: "svc:web"},
		"the existing service": {Name: "svc:web", Addrs: existing.Addrs[:1]},
		"one free IPv4":        {Name: "svc:new", Addrs: existing.Addrs[:1]},
		"100.64.0.0/10":        {Name: "svc:new", Addrs: []string{"10.0.0.1"}},
		"in use by a device":   {Name: "svc:laptop"},
		"svc:<DNS label>":      {Name: "web"},
		"[tag:prod]":           {Name: "svc:new", Tags: []string{"tag:k8s", "tag:prod"}},
		`"tcp:0"`:              {Name: "svc:new", Ports: []string{"tcp:0"}},
		`"do-not-validate"`:    {Name: "svc:new", Ports: []string{"tcp:1", "do-not-validate"}},
	} {
		if err := api.Client().PutService(t.Context(), service); !tailnet.IsRefused(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %s", service, err, want)
		}
	}
	same(t, api.Services(), []tailnet.Service{existing})
}

func TestAChosenAddressIsNotHandedOutAgain(t *testing.T) {
	api := embedded.New(embedded.Options{})
	must(t, api.Client().PutService(t.Context(), tailnet.Service{Name: "svc:a", Addrs: []string{"100.96.0.2"}}))
	same(t, api.PutService(tailnet.Service{Name: "svc:b"}).Addrs[0], "100.96.0.3")
}

func TestDevicesGetUniqueNames(t *testing.T) {
	api := embedded.New(embedded.Options{Suffix: "Tail1.ts.net."})
	api.PutService(tailnet.Service{Name: "svc:proxy-1"})
	first, err := api.Login(mint(t, api), "proxy")
	must(t, err)
	second := api.AddDevice(tailnet.Device{Hostname: "proxy", NodeID: "mine", Addresses: []string{"100.64.0.9"}})
	same(t, []string{first.Name, first.NodeID, first.Addresses[0]}, []string{"proxy.tail1.ts.net", "n000001CNTRL", "100.80.0.1"})
	same(t, []string{second.Name, second.NodeID, second.Addresses[0]}, []string{"proxy-2.tail1.ts.net", "mine", "100.64.0.9"})

	renamed, _ := api.RenameDevice(first.NodeID, "edge")
	same(t, []string{renamed.Name, renamed.Addresses[0]}, []string{"edge.tail1.ts.net", "100.80.0.1"})

	client := api.Client()
	must(t, client.SetDeviceTags(t.Context(), "mine", []string{"tag:new"}))
	must(t, client.DeleteDevice(t.Context(), first.NodeID))
	devices, err := client.Devices(t.Context())
	must(t, err)
	same(t, len(devices), 1)
	same(t, devices[0].Tags, []string{"tag:new"})
	_, err = client.Device(t.Context(), first.NodeID)
	same(t, tailnet.IsNotFound(err), true)
}

func TestKeysExpire(t *testing.T) {
	now := time.Unix(1000, 0)
	api := embedded.New(embedded.Options{Now: func() time.Time { return now }})
	expect := func(key string, want error) {
		t.Helper()
		if _, err := api.Login(key, "proxy"); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	aged := mint(t, api)
	now = now.Add(time.Hour)
	cut := mint(t, api)
	expect(aged, embedded.ErrKeyExpired)
	same(t, api.LiveKeys(), 1)
	api.ExpireKeys()
	expect(cut, embedded.ErrKeyExpired)
	expect("", embedded.ErrKeyUnknown)
	same(t, []int{api.KeysMinted(), api.LiveKeys(), len(api.Devices())}, []int{2, 0, 0})
}

func TestOnlyALostReplyTakesEffect(t *testing.T) {
	for _, fault := range []embedded.Fault{embedded.Down, embedded.RateLimited, embedded.ServerError, embedded.ErrorPage, embedded.LostReply} {
		api := embedded.New(embedded.Options{})
		api.Inject(embedded.Once(fault, tailnet.OpPutService))
		err := api.Client().PutService(t.Context(), tailnet.Service{Name: "svc:web"})
		if _, made := api.Service("svc:web"); err == nil || tailnet.IsRefused(err) || made != (fault == embedded.LostReply) {
			t.Errorf("%s gave %v, and made is %t", fault, err, made)
		}
		must(t, api.Client().PutService(t.Context(), tailnet.Service{Name: "svc:next"}))
	}
}

func TestWatchersSeeChangesAndSnapshotsAreCopies(t *testing.T) {
	api := embedded.New(embedded.Options{})
	var seen []int
	stop := api.Watch(func() { seen = append(seen, len(api.Services())) })
	must(t, api.Client().PutService(t.Context(), tailnet.Service{Name: "svc:web", Tags: []string{"tag:a"}}))
	api.Services()[0].Tags[0] = "changed"
	same(t, api.Services()[0].Tags, []string{"tag:a"})
	api.DeleteService("svc:web")
	stop()
	api.SetHTTPS(false)
	same(t, seen, []int{1, 0})
	same(t, api.HTTPS(), false)
}

// The stock operator uses the library as it comes.
func TestServesTheStockClient(t *testing.T) {
	server := httptest.NewServer(embedded.New(embedded.Options{ClientID: "id", ClientSecret: "secret"}))
	defer server.Close()
	base, err := url.Parse(server.URL)
	must(t, err)
	client := &tailscale.Client{BaseURL: base, Auth: &tailscale.OAuth{ClientID: "id", ClientSecret: "secret"}}

	var request tailscale.CreateKeyRequest
	request.Capabilities.Devices.Create.Tags = []string{"tag:k8s-operator"}
	key, err := client.Keys().CreateAuthKey(t.Context(), request)
	must(t, err)
	keys, err := client.Keys().List(t.Context(), false)
	must(t, err)
	same(t, []string{keys[0].ID, keys[0].Key}, []string{key.ID, ""})
	_, err = client.Services().Get(t.Context(), "svc:web")
	same(t, tailscale.IsNotFound(err), true)

	_, err = (&tailscale.Client{BaseURL: base}).Services().List(t.Context())
	if answer, _ := errors.AsType[tailscale.APIError](err); answer.Status != 401 {
		t.Errorf("a call with no token gave %v", err)
	}
}
