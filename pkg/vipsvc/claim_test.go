package vipsvc

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tailscale "tailscale.com/client/tailscale/v2"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

const (
	name       = "svc:web"
	comment    = "ours"
	onlyUs     = `{"ownerRefs":[{"operatorID":"us"}]}`
	onlyThem   = `{"ownerRefs":[{"operatorID":"them"}]}`
	both       = `{"ownerRefs":[{"operatorID":"them"},{"operatorID":"us"}]}`
	usFirst    = `{"ownerRefs":[{"operatorID":"us"},{"operatorID":"them"}]}`
	usAlone    = `{"ownerRefs":[{"operatorID":"us","resource":{"kind":"Ingress","name":"web","uid":"u1"}}]}`
	themAlone  = `{"ownerRefs":[{"operatorID":"them","resource":{"kind":"ProxyGroup","name":"api","uid":"u2"}}]}`
	ourPorts   = "tcp:443 tcp:80"
	otherPorts = "tcp:8443"
)

var addresses = []string{"100.96.0.1", "fd7a:115c:a1e0::60:1"}

func want(edit func(*Want)) Want {
	w := Want{
		Name: name, Owner: Owner{ID: "us"}, Tags: []string{"tag:a", "tag:b"}, Ports: strings.Fields(ourPorts), Comment: comment,
	}
	if edit != nil {
		edit(&w)
	}
	return w
}

func edited(w *Want)    { w.Overwrite = true }
func exclusive(w *Want) { w.Exclusive = &Resource{Kind: "Ingress", Name: "web", UID: "u1"} }
func renamed(w *Want)   { w.Owner.FormerID = "old" }
func known(w *Want)     { w.KnownAddresses = addresses }
func evicting(w *Want)  { exclusive(w); w.Owner.Lost = []string{"them"} }

// owned is the outcome of a claim that has the service as it wants it.
func owned(wrote bool) Outcome {
	return Outcome{State: Owned, Wrote: wrote, Addresses: addresses, Tags: want(nil).Tags, Ports: want(nil).Ports}
}

// handlerTransport calls a handler in place of the network.
type handlerTransport struct{ http.Handler }

func (h handlerTransport) RoundTrip(request *http.Request) (response *http.Response, err error) {
	defer func() {
		if recover() != nil {
			err = io.ErrUnexpectedEOF
		}
	}()
	answer := httptest.NewRecorder()
	h.ServeHTTP(answer, request)
	return answer.Result(), nil
}

// stock returns the stock client, with nothing of ours around it.
func stock(server http.Handler) API {
	client := &tailscale.Client{BaseURL: &url.URL{Scheme: "http", Host: "api.invalid", Path: "/"},
		HTTP: &http.Client{Transport: handlerTransport{server}}}
	return client.Services()
}

func existing(owners, ports string) tailnet.Service {
	return tailnet.Service{
		Name: name, DisplayName: "Web", Comment: "theirs", Addrs: addresses,
		Tags: []string{"tag:b", "tag:a"}, Ports: strings.Fields(ports),
		Annotations: map[string]string{OwnerAnnotation: owners, "example.com/note": "kept"},
	}
}

// trace records the calls, as G, L, P and D, and lets meanwhile act before each.
func trace(api *embedded.Tailnet, meanwhile func(calls string) embedded.Fault) *string {
	calls := new(string)
	api.Inject(func(call embedded.Call) embedded.Fault {
		if call.Operation == tailnet.OpToken {
			return embedded.NoFault
		}
		*calls += strings.ToUpper(string(call.Operation[:1]))
		if meanwhile == nil {
			return embedded.NoFault
		}
		return meanwhile(*calls)
	})
	return calls
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func ownersOf(api *embedded.Tailnet) string {
	service, _ := api.Service(name)
	return service.Annotations[OwnerAnnotation]
}

func TestFreshClaimThenDriftCheck(t *testing.T) {
	api := embedded.New(embedded.Options{Anonymous: true})
	calls := trace(api, nil)
	for _, wrote := range []bool{true, false} {
		outcome, err := Claim(t.Context(), stock(api), want(nil))
		same(t, "error", err, nil)
		same(t, "outcome", outcome, owned(wrote))
	}
	same(t, "calls", *calls, "GPG"+"G")
	same(t, "services", api.Services(), []tailnet.Service{{
		Name: name, Comment: comment, Addrs: addresses, Tags: want(nil).Tags, Ports: want(nil).Ports,
		Annotations: map[string]string{OwnerAnnotation: onlyUs},
	}})
}

func TestClaimOfAnExistingService(t *testing.T) {
	for title, test := range map[string]struct {
		owners, ports           string
		edit                    func(*Want)
		ownersAfter, portsAfter string
		disagrees               bool
	}{
		"order is no difference":       {onlyUs, "tcp:80 tcp:443 tcp:80", edited, onlyUs, "tcp:80 tcp:443 tcp:80", false},
		"a sole owner repairs drift":   {onlyUs, otherPorts, nil, onlyUs, ourPorts, false},
		"joining":                      {onlyThem, ourPorts, nil, both, ourPorts, false},
		"joining keeps their settings": {onlyThem, otherPorts, edited, both, otherPorts, true},
		"a drift check keeps them too": {both, otherPorts, nil, both, otherPorts, true},
		"an edit of ours overwrites":   {both, otherPorts, edited, both, ourPorts, false},
		"becoming exclusive":           {onlyUs, ourPorts, exclusive, usAlone, ourPorts, false},
		"staying exclusive":            {usAlone, ourPorts, exclusive, usAlone, ourPorts, false},
		"no longer exclusive":          {usAlone, ourPorts, nil, onlyUs, ourPorts, false},
		"an erased list is put back":   {"", ourPorts, known, onlyUs, ourPorts, false},
		"a lost co-owner is evicted":   {both, ourPorts, evicting, usAlone, ourPorts, false},
		"so is a lost sole owner":      {themAlone, otherPorts, evicting, usAlone, ourPorts, false},
		"a new holder":                 {strings.Replace(usAlone, "u1", "u0", 1), ourPorts, exclusive, usAlone, ourPorts, false},
		"a former ID is replaced":      {`{"ownerRefs":[{"operatorID":"old"}]}`, otherPorts, renamed, onlyUs, ourPorts, false},
		"both of our IDs become one": {`{"ownerRefs":[{"operatorID":"them"},{"operatorID":"old"},{"operatorID":"us"}]}`, ourPorts, renamed,
			both, ourPorts, false},
		"an owner with no ID is not us": {`{"ownerRefs":[{}]}`, otherPorts, nil, `{"ownerRefs":[{},{"operatorID":"us"}]}`, otherPorts, true},
		"another's spacing is left be": {`{ "ownerRefs": [ {"operatorID": "us"} ] }`, ourPorts, nil,
			`{ "ownerRefs": [ {"operatorID": "us"} ] }`, ourPorts, false},
		"unknown fields are written back": {
			`{"ownerRefs":[{"n":12345678901234567890,"operatorID":"old"},{"operatorID":"them","x":[1]}],"v":2}`, ourPorts, renamed,
			`{"ownerRefs":[{"n":12345678901234567890,"operatorID":"us"},{"operatorID":"them","x":[1]}],"v":2}`, ourPorts, false,
		},
	} {
		t.Run(title, func(t *testing.T) {
			api := embedded.New(embedded.Options{Anonymous: true})
			api.PutService(existing(test.owners, test.ports))
			calls := trace(api, nil)
			outcome, err := Claim(t.Context(), stock(api), want(test.edit))
			same(t, "error", err, nil)

			after, changes := existing(test.ownersAfter, test.portsAfter), test.owners != test.ownersAfter || test.ports != test.portsAfter
			if test.ports != test.portsAfter {
				after.Tags = want(nil).Tags
			}
			same(t, "services", api.Services(), []tailnet.Service{after})
			same(t, "calls", *calls, map[bool]string{true: "GPG", false: "G"}[changes])
			same(t, "wrote", outcome.Wrote, changes)
			same(t, "addresses", outcome.Addresses, addresses)
			same(t, "has co-owners", len(outcome.CoOwners) > 0, strings.Contains(test.ownersAfter, "them"))
			same(t, "disagrees", !slices.Equal(outcome.Ports, want(nil).Ports), test.disagrees)
		})
	}
}

func TestForeignServicesAreLeftAlone(t *testing.T) {
	for _, test := range []struct {
		owners  string
		edit    func(*Want)
		message string
	}{
		{"", nil, "no operator owns it"},
		{`{"ownerRefs":[]}`, nil, "no operator owns it"},
		{`{"ownerRefs":`, nil, "cannot be read"},
		{`{"ownerRefs":[null]}`, nil, "cannot be read"},
		{`{"ownerRefs":[{"operatorID":7}]}`, nil, "cannot be read"},
		{themAlone, nil, "held exclusively by ProxyGroup api of operator them"},
		{onlyThem, exclusive, "also served by operator them"},
		{usFirst, exclusive, "also served by operator them"},
		{"", func(w *Want) { w.KnownAddresses = []string{"100.96.0.9"} }, "no operator owns it"},
	} {
		api := embedded.New(embedded.Options{Anonymous: true})
		api.PutService(existing(test.owners, otherPorts))
		outcome, err := Claim(t.Context(), stock(api), want(test.edit))
		if !errors.Is(err, ErrForeign) || !strings.Contains(err.Error(), test.message) {
			t.Errorf("%s gave %v, want %s", test.owners, err, test.message)
		}
		same(t, "state", outcome.State, map[bool]State{true: Owned, false: Foreign}[test.owners == usFirst])
		same(t, "writes", api.Writes(), 0)
	}
}

func TestTwoClustersThatDisagreeSettle(t *testing.T) {
	api := embedded.New(embedded.Options{Anonymous: true})
	theirs := want(func(w *Want) { w.Owner.ID, w.Tags = "them", []string{"tag:c"} })
	var ours Outcome
	for range 5 {
		_, _ = Claim(t.Context(), stock(api), theirs)
		ours, _ = Claim(t.Context(), stock(api), want(nil))
	}
	same(t, "writes", api.Writes(), 2)
	same(t, "outcome", ours, Outcome{
		State: Owned, Addresses: addresses, CoOwners: []string{"them"}, Tags: []string{"tag:c"}, Ports: want(nil).Ports,
	})
}

func TestClaimAgainstOtherWriters(t *testing.T) {
	for title, test := range map[string]struct {
		interferes    func(calls string) bool
		calls, owners string
	}{
		"they create it first":     {func(calls string) bool { return calls == "GP" }, "GPGPG", both},
		"they overwrite our entry": {func(calls string) bool { return calls == "GPG" }, "GPGPG", both},
		"they always do":           {func(calls string) bool { return strings.HasSuffix(calls, "PG") }, "GPGPGPG", onlyThem},
	} {
		t.Run(title, func(t *testing.T) {
			api := embedded.New(embedded.Options{Anonymous: true})
			calls := trace(api, func(calls string) embedded.Fault {
				if test.interferes(calls) {
					api.PutService(existing(onlyThem, ourPorts))
				}
				return embedded.NoFault
			})
			outcome, err := Claim(t.Context(), stock(api), want(nil))
			same(t, "calls", *calls, test.calls)
			same(t, "owners", ownersOf(api), test.owners)
			same(t, "succeeded", err == nil && outcome.Addresses != nil, test.owners == both)
			same(t, "refused", errors.Is(err, ErrRefused), false)
		})
	}
}

func TestAFailedWriteKeepsTheAddresses(t *testing.T) {
	api := embedded.New(embedded.Options{Anonymous: true, AllowedTags: []string{"tag:a"}})
	outcome, err := Claim(t.Context(), stock(api), want(nil))
	same(t, "refused", errors.Is(err, ErrRefused), true)
	same(t, "outcome with no service", outcome, Outcome{})

	api.PutService(existing(onlyUs, otherPorts))
	outcome, err = Claim(t.Context(), stock(api), want(nil))
	same(t, "refused", errors.Is(err, ErrRefused), true)
	same(t, "outcome as an owner", outcome.Addresses, addresses)
}

func TestAClaimWhoseReplyIsLostIsFoundAgain(t *testing.T) {
	api := embedded.New(embedded.Options{Anonymous: true})
	api.Inject(embedded.Once(embedded.LostReply, tailnet.OpPutService))
	if _, err := Claim(t.Context(), stock(api), want(nil)); err == nil {
		t.Fatal("no error")
	}
	outcome, err := Claim(t.Context(), stock(api), want(nil))
	same(t, "error", err, nil)
	same(t, "outcome", outcome, owned(false))
}

func TestALaterOwnerThatWantsItAloneStepsBack(t *testing.T) {
	api := embedded.New(embedded.Options{Anonymous: true})
	api.PutService(existing(both, ourPorts))
	outcome, err := Claim(t.Context(), stock(api), want(exclusive))
	same(t, "foreign", errors.Is(err, ErrForeign), true)
	same(t, "outcome", outcome, Outcome{State: Foreign, Wrote: true})
	same(t, "owners", ownersOf(api), onlyThem)
}

func TestAnErasedListGetsItsCoOwnersBack(t *testing.T) {
	api := embedded.New(embedded.Options{Anonymous: true})
	api.PutService(existing("", ourPorts))
	_, err := Claim(t.Context(), stock(api), want(func(w *Want) { known(w); w.KnownCoOwners = []string{"them"} }))
	same(t, "error", err, nil)
	same(t, "owners", ownersOf(api), usFirst)
}

func TestADeviceHasTheName(t *testing.T) {
	api := embedded.New(embedded.Options{Anonymous: true})
	api.AddDevice(embedded.Device{Hostname: "web"})
	outcome, err := Claim(t.Context(), stock(api), want(known))
	same(t, "name taken", errors.Is(err, ErrNameTaken), true)
	same(t, "claim", outcome, Outcome{State: Absent})
	outcome, err = Release(t.Context(), stock(api), want(nil).Membership())
	same(t, "error", err, nil)
	same(t, "release", outcome, Outcome{State: Absent})
	same(t, "writes", api.Writes(), 0)
}

func TestABadWantMakesNoCall(t *testing.T) {
	api := embedded.New(embedded.Options{Anonymous: true})
	for _, bad := range []Want{{Name: name}, {Name: "web", Owner: Owner{ID: "us"}}, {Name: "svc:../x", Owner: Owner{ID: "us"}}} {
		_, claimErr := Claim(t.Context(), stock(api), bad)
		_, releaseErr := Release(t.Context(), stock(api), bad.Membership())
		same(t, "refused", claimErr != nil && releaseErr != nil, true)
	}
	same(t, "calls", api.Calls(), 0)
}
