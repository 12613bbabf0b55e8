package vipsvc_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"

	tailscale "tailscale.com/client/tailscale/v2"

	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

// Two clusters serve one name. It is deleted when the second has left.
func Example() {
	server := httptest.NewServer(standIn())
	defer server.Close()
	address, _ := url.Parse(server.URL)
	client := &tailscale.Client{BaseURL: address} // For the real API, set Auth instead.

	var stored []vipsvc.Membership
	for _, cluster := range []string{"east", "west"} {
		want := vipsvc.Want{Name: "svc:shop", Owner: vipsvc.Owner{ID: cluster}, Tags: []string{"tag:k8s"}, Ports: []string{"tcp:443"}}
		outcome, err := vipsvc.Claim(context.Background(), client.Services(), want)
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(cluster, "claims:", outcome.State, outcome.Addresses, outcome.CoOwners)
		want.KnownAddresses, want.KnownCoOwners = outcome.Addresses, outcome.CoOwners
		stored = append(stored, want.Membership())
	}
	for _, member := range stored {
		outcome, err := vipsvc.Release(context.Background(), client.Services(), member)
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(member.Owner.ID, "releases:", outcome.State)
	}
	// Output:
	// east claims: owned [100.100.0.1] []
	// west claims: owned [100.100.0.1] [east]
	// east releases: foreign
	// west releases: absent
}

// standIn is just enough of the Tailscale API to hold one service.
func standIn() http.Handler {
	var stored *tailscale.Service
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodPut:
			stored = &tailscale.Service{Addrs: []string{"100.100.0.1"}}
			_ = json.NewDecoder(r.Body).Decode(stored)
		case stored == nil:
			http.Error(w, `{"message":"not found"}`, http.StatusNotFound)
		case r.Method == http.MethodDelete:
			stored = nil
		default:
			_ = json.NewEncoder(w).Encode(stored)
		}
	})
}
