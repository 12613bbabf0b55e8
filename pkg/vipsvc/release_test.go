package vipsvc

import (
	"slices"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

func TestRelease(t *testing.T) {
	for title, test := range map[string]struct{ owners, calls, after string }{
		"the last owner":         {onlyUs, "GD", "gone"},
		"under both of our IDs":  {`{"ownerRefs":[{"operatorID":"old"},{"operatorID":"us"}]}`, "GD", "gone"},
		"one of two":             {both, "GPG", onlyThem},
		"not listed":             {onlyThem, "G", onlyThem},
		"hand-made":              {"", "G", ""},
		"unreadable":             {`{"operatorID":"us"`, "G", `{"operatorID":"us"`},
		"an empty ID is not one": {`{"ownerRefs":[{}]}`, "G", `{"ownerRefs":[{}]}`},
	} {
		t.Run(title, func(t *testing.T) {
			api := embedded.New(embedded.Options{})
			api.PutService(existing(test.owners, otherPorts))
			calls := trace(api, nil)
			leftShared, err := Release(t.Context(), api.Client(), name, "us", "old", "")
			same(t, "error", err, nil)
			same(t, "calls", *calls, test.calls)
			same(t, "left shared", leftShared, test.owners == both)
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
		"they leave at the same time":   {both, "GPG", onlyUs, "GPGD", ""},
		"it is deleted before our PUT":  {both, "GP", "", "GPG", ""},
		"it is deleted before we do":    {onlyUs, "GD", "", "GD", ""},
		"it is gone before we even ask": {onlyUs, "G", "", "G", ""},
	} {
		t.Run(title, func(t *testing.T) {
			api := embedded.New(embedded.Options{})
			api.PutService(existing(test.before, ourPorts))
			calls := trace(api, func(calls string) embedded.Fault {
				if calls == test.at && api.DeleteService(name) && test.writes != "" {
					api.PutService(existing(test.writes, ourPorts))
				}
				return embedded.NoFault
			})
			leftShared, err := Release(t.Context(), api.Client(), name, "us")
			same(t, "error", err, nil)
			same(t, "calls", *calls, test.calls)
			same(t, "owners", ownersOf(api), test.after)
			same(t, "left shared", leftShared, test.after != "")
		})
	}
}

func TestReleaseReportsEveryFault(t *testing.T) {
	for _, step := range []struct{ owners, at string }{{onlyUs, "G"}, {onlyUs, "GD"}, {both, "GP"}, {both, "GPG"}} {
		for _, fault := range []embedded.Fault{embedded.Down, embedded.RateLimited, embedded.ServerError, embedded.ErrorPage, embedded.LostReply} {
			api := embedded.New(embedded.Options{})
			api.PutService(existing(step.owners, ourPorts))
			trace(api, func(calls string) embedded.Fault { return map[string]embedded.Fault{step.at: fault}[calls] })
			if _, err := Release(t.Context(), api.Client(), name, "us"); err == nil {
				t.Errorf("%s at %s was taken for a release", fault, step.at)
			}
		}
	}
}

// Whatever the annotation holds, a claim settles in one write, a release undoes
// it, and neither loses another owner.
func FuzzOwnerAnnotation(f *testing.F) {
	for _, seed := range []string{"", "null", "[]", onlyUs, both, usAlone, themAlone, `{"ownerRefs":[{},{"operatorID":"old","resource":null}],"v":"<\ud800"}`} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, annotation string, alone bool) {
		service := existing(annotation, otherPorts)
		claim := want(func(w *Want) { w.FormerOperatorID, w.Exclusive = "old", alone })
		before, unreadable := Owners(service)
		others := slices.DeleteFunc(before, func(id string) bool { return id == "us" || id == "old" })

		plan, err := planClaim(&service, claim)
		if err != nil {
			same(t, "write", plan.put, nil)
			return
		}
		same(t, "reading the owners of a claimed service", unreadable, nil)
		if plan.put != nil {
			service = *plan.put
		}
		again, err := planClaim(&service, claim)
		if err != nil || again.put != nil || !slices.Equal(again.outcome.CoOwners, others) {
			t.Fatalf("the second plan is %+v, %v", again, err)
		}

		release := planRelease(&service, []string{"us"})
		if release.remove {
			same(t, "owners of a deleted service", len(others), 0)
		} else if left, err := Owners(*release.put); err != nil || !slices.Equal(left, others) {
			t.Fatalf("the release leaves %q, %v, want %q", left, err, others)
		}
	})
}
