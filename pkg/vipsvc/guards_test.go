package vipsvc

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
)

type oddAnswer struct {
	status int
	body   string
}

var oddAnswers = []oddAnswer{
	{302, ""}, {304, ""}, {200, ""}, {204, ""}, {200, "{}"}, {200, "null"}, {200, "<html>Sign in</html>"},
	{400, `{"message":"bad"}`}, {403, `{"message":"no"}`}, {404, `{"message":"not found"}`}, {404, "<html>"}, {500, "{}"},
}

// before gives the odd answer to calls of one method, and leaves the rest to the API.
func (odd oddAnswer) before(api http.Handler, method string) API {
	return stock(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != method {
			api.ServeHTTP(w, r)
			return
		}
		w.WriteHeader(odd.status)
		_, _ = io.WriteString(w, odd.body)
	}))
}

func TestAnOddAnswerIsNoSuccessAndLosesNothing(t *testing.T) {
	for _, test := range []struct {
		call, method, owners, ports string
		state                       State
	}{
		{"claim", "GET", onlyUs, ourPorts, Unknown},
		{"claim", "PUT", onlyUs, otherPorts, Owned},
		{"claim", "PUT", onlyThem, ourPorts, Foreign},
		{"release", "GET", onlyUs, ourPorts, Unknown},
		{"release", "DELETE", onlyUs, ourPorts, Unknown},
	} {
		for _, odd := range oddAnswers {
			t.Run(fmt.Sprint(test.call, test.method, odd), func(t *testing.T) {
				api := embedded.New(embedded.Options{Anonymous: true})
				before := api.PutService(existing(test.owners, test.ports))
				call := Claim
				if test.call == "release" {
					call = func(ctx context.Context, api API, want Want) (Outcome, error) {
						return Release(ctx, api, want.Membership())
					}
				}
				outcome, err := call(t.Context(), odd.before(api, test.method), want(known))
				same(t, "failed", err != nil, true)
				same(t, "state", outcome.State, test.state)
				same(t, "wrote", outcome.Wrote, false)
				same(t, "services", api.Services(), []embedded.Service{before})
			})
		}
	}
}

func TestAServiceThatWasNotMadeIsNoSuccess(t *testing.T) {
	for _, odd := range oddAnswers {
		api := embedded.New(embedded.Options{Anonymous: true})
		if outcome, err := Claim(t.Context(), odd.before(api, "PUT"), want(nil)); err == nil || outcome.State == Owned {
			t.Errorf("%v gave %+v, %v", odd, outcome, err)
		}
	}
}
