package vipsvc

import (
	"slices"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

func TestRelease(t *testing.T) {
	for title, test := range map[string]struct{ owners, calls, after string }{
		"the last owner":         {onlyUs, "GDG", "gone"},
		"under both of our IDs":  {`{"ownerRefs":[{"operatorID":"old"},{"operatorID":"us"}]}`, "GDG", "gone"},
		"one of two":             {both, "GPG", onlyThem},
		"not listed":             {onlyThem, "G", onlyThem},
		"hand-made":              {"", "G", ""},
		"unreadable":             {`{"operatorID":"us"`, "G", `{"operatorID":"us"`},
		"an empty ID is not one": {`{"ownerRefs":[{}]}`, "G", `{"ownerRefs":[{}]}`},
	} {
		t.Run(title, func(t *testing.T) {
			api := embedded.New(embedded.Options{Anonymous: true})
			api.PutService(existing(test.owners, otherPorts))
			calls := trace(api, nil)
			outcome, err := Release(t.Context(), stock(api), want(renamed).Membership())
			same(t, "error", err, nil)
			same(t, "calls", *calls, test.calls)
			same(t, "left shared", outcome.Wrote && outcome.State == Foreign, test.owners == both)
			after := []tailnet.Service{}
			if test.after != "gone" {
				after = append(after, existing(test.after, otherPorts))
			}
			same(t, "services", api.Services(), after)
		})
	}
}

func TestReleaseAgainstOtherWriters(t *testing.T) {
	for title, test := range map[string]struct{ before, at, writes, calls, after string }{
		"they write us back":            {both, "GPG", both, "GPGPG", onlyThem},
		"they leave at the same time":   {both, "GPG", onlyUs, "GPGDG", ""},
		"it is deleted before our PUT":  {both, "GP", "", "GPGL", ""},
		"it is deleted before we do":    {onlyUs, "GD", "", "GDGL", ""},
		"it is gone before we even ask": {onlyUs, "G", "", "GL", ""},
	} {
		t.Run(title, func(t *testing.T) {
			api := embedded.New(embedded.Options{Anonymous: true})
			api.PutService(existing(test.before, ourPorts))
			calls := trace(api, func(calls string) embedded.Fault {
				if calls == test.at && api.DeleteService(name) && test.writes != "" {
					api.PutService(existing(test.writes, ourPorts))
				}
				return embedded.NoFault
			})
			outcome, err := Release(t.Context(), stock(api), want(nil).Membership())
			same(t, "error", err, nil)
			same(t, "calls", *calls, test.calls)
			same(t, "owners", ownersOf(api), test.after)
			same(t, "left shared", outcome.Wrote && outcome.State == Foreign, test.after != "")
		})
	}
}

func TestReleaseReportsEveryFault(t *testing.T) {
	for _, step := range []struct{ owners, at string }{{onlyUs, "G"}, {onlyUs, "GD"}, {both, "GP"}, {both, "GPG"}} {
		for _, fault := range []embedded.Fault{embedded.Down, embedded.RateLimited, embedded.ServerError, embedded.ErrorPage,
			embedded.LostReply, embedded.Odd400, embedded.Odd404, embedded.Revoked} {
			api := embedded.New(embedded.Options{Anonymous: true})
			api.PutService(existing(step.owners, ourPorts))
			trace(api, func(calls string) embedded.Fault { return map[string]embedded.Fault{step.at: fault}[calls] })
			if _, err := Release(t.Context(), stock(api), want(nil).Membership()); err == nil {
				t.Errorf("%s at %s was taken for a release", fault, step.at)
			}
		}
	}
}

// Whatever the annotation holds, a claim settles in one write, a release undoes
// it, and neither loses another owner.
func FuzzOwnerAnnotation(f *testing.F) {
	for _, seed := range []string{"", "null", "[]", onlyUs, both, usAlone, themAlone,
		`{"ownerRefs":[{},{"operatorID":"old","resource":null}],"v":"<\ud800"}`} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, annotation string, alone bool) {
		service := existing(annotation, otherPorts)
		claim := want(renamed)
		if alone {
			exclusive(&claim)
		}
		before, unreadable := Owners(service)
		isUs := func(id string) bool { return id == "us" || id == "old" }
		others := slices.DeleteFunc(before, isUs)

		first := planClaim(reading{service: &service}, claim)
		if first.put != nil {
			service = *first.put
		}
		if first.err != nil {
			after, _ := Owners(service)
			same(t, "others after a refusal", asSet(slices.DeleteFunc(after, isUs)), asSet(others))
			return
		}
		same(t, "reading the owners of a claimed service", unreadable, nil)
		again := planClaim(reading{service: &service}, claim)
		if again.err != nil || again.put != nil || !slices.Equal(again.outcome.CoOwners, others) {
			t.Fatalf("the second plan is %+v", again)
		}

		release := planRelease(&service, want(nil).Membership())
		if release.remove {
			same(t, "owners of a deleted service", len(others), 0)
		} else if left, err := Owners(*release.put); err != nil || !slices.Equal(left, others) {
			t.Fatalf("the release leaves %q, %v, want %q", left, err, others)
		}
	})
}
