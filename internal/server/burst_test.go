package server

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

const mebibyte = 1 << 20

// idleHooks answer every controller's calls at once.
type idleHooks struct{}

func (idleHooks) Controllers() []string {
	return []string{"binder", "shard", "proxygroup", "ingress", "service", "vipservice", "dedicatedproxy", "pod", "marker"}
}

func (idleHooks) Call(context.Context, string, string, []byte) ([]byte, error) {
	return []byte("{}"), nil
}

// stage is a server that runs by the fake clock of a synctest bubble.
type stage struct {
	*testing.T
	server *Server
}

func onStage(t *testing.T, name string, play func(stage)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			options := optionsFor(nil)
			options.Hooks = idleHooks{}
			play(stage{t, New(options)})
			time.Sleep(time.Hour) // Until the bursts have ended.
		})
	})
}

// call returns how long the answer took.
func (s stage) call(path, body string) time.Duration {
	start := time.Now()
	expect(s.T, send(s.server, http.MethodPost, "/v1/"+path, "", strings.NewReader(body)), http.StatusOK, "{}")
	return time.Since(start)
}

func (s stage) large(route string, size int) time.Duration {
	return s.call(route+"/sync", "{"+strings.Repeat(" ", size-2)+"}")
}

// sync sends one version of one of a namespace's objects.
func (s stage) sync(route, namespace string, object, version int) time.Duration {
	form := `{"object": {"metadata": {"namespace": %[1]q, "uid": "%[1]s-%d", "resourceVersion": "%d"}}}`
	if route == "vipservice" || route == "dedicatedproxy" {
		form = `{"parent": {"metadata": {"uid": "%[1]s-%d", "resourceVersion": "%d"}, "spec": {"holder": {"namespace": %[1]q}}}}`
	}
	return s.call(route+"/sync", fmt.Sprintf(form, namespace, object, version))
}

// burst makes 50 changes at once, and then 20 a second in the background.
func (s stage) burst(route, namespace string, lasts time.Duration) {
	for object := range 50 {
		s.sync(route, namespace, object, 0)
	}
	go func() {
		for version := range int(lasts / (50 * time.Millisecond)) {
			time.Sleep(50 * time.Millisecond)
			s.sync(route, namespace, version%50, version+1)
		}
	}()
}

func (s stage) expectHeld(what string, held, want time.Duration) {
	s.Helper()
	if held < want || held > want+look || want == 0 && held > 0 {
		s.Errorf("%s was held for %v, want %v", what, held, want)
	}
}

func TestOnlyASharedCallInABurstIsHeld(t *testing.T) {
	for name, test := range map[string]struct {
		// from is the controller of the burst, if not vipservice, and to that of the timed call, if not binder.
		from, to    string
		size        int
		lasts, want time.Duration
	}{
		"a small call":             {size: 4 << 10, lasts: 20 * time.Second, want: 125 * time.Millisecond},
		"a burst that ends":        {size: mebibyte, want: pause},
		"a long burst that ends":   {size: mebibyte, lasts: 2 * time.Second, want: 2*time.Second + pause},
		"a burst that goes on":     {size: mebibyte / 16, lasts: 20 * time.Second, want: 2 * time.Second},
		"a burst of Ingresses":     {from: "ingress", size: mebibyte / 32, lasts: 20 * time.Second, want: time.Second},
		"a Shard":                  {to: "shard", size: mebibyte / 16, lasts: 20 * time.Second, want: 2 * time.Second},
		"a group":                  {to: "proxygroup", size: mebibyte / 16, lasts: 20 * time.Second, want: 2 * time.Second},
		"a very large call":        {size: 6 * mebibyte, lasts: 20 * time.Second, want: longestGathering},
		"many Pods refreshed":      {from: "pod", size: mebibyte, lasts: 20 * time.Second},
		"other people's Services":  {from: "marker", size: mebibyte, lasts: 20 * time.Second},
		"an Ingress of many hosts": {to: "ingress", size: mebibyte, lasts: 20 * time.Second},
	} {
		onStage(t, name, func(s stage) {
			s.burst(cmp.Or(test.from, "vipservice"), "busy", test.lasts)
			s.expectHeld("the call", s.large(cmp.Or(test.to, "binder"), test.size), test.want)
		})
	}
	onStage(t, "one edit after another", func(s stage) {
		for edit := range 10 {
			time.Sleep(shortestLull)
			for step := range 10 {
				s.sync("ingress", "shop", edit, step)
			}
		}
		s.expectHeld("the call", s.large("binder", mebibyte), 0)
	})
}

func TestAHoldEndsWhenMetacontrollerHasNothingElseToDo(t *testing.T) {
	onStage(t, "the burst goes on after a pause", func(s stage) {
		s.burst("ingress", "busy", time.Second)
		s.expectHeld("the first call", s.large("shard", mebibyte), time.Second+pause)
		s.sync("vipservice", "busy", 0, 0)
		s.expectHeld("the next call", s.large("shard", mebibyte), pause)
	})
	onStage(t, "other work does not prolong a burst", func(s stage) {
		s.burst("marker", "other", time.Minute)
		s.burst("ingress", "busy", 0)
		s.expectHeld("the call", s.large("shard", mebibyte), shortestLull)
	})
	onStage(t, "amid other work, a long burst needs a longer lull", func(s stage) {
		s.burst("marker", "other", time.Minute)
		s.burst("ingress", "busy", 2*time.Second)
		s.expectHeld("the call", s.large("shard", mebibyte), 2*time.Second+90*lullPerChange)
	})
}

func TestANamespacesBurstHoldsNoOthersChangeBack(t *testing.T) {
	for _, route := range []string{"ingress", "service", "vipservice", "dedicatedproxy"} {
		onStage(t, route, func(s stage) {
			s.burst("ingress", "busy", time.Minute)
			time.AfterFunc(time.Second, func() { s.expectHeld("the change", s.sync(route, "shop", 0, 0), 0) })
			s.expectHeld("the answer that was waiting", s.large("binder", 4*mebibyte), time.Second)

			// The change goes to the group and the proxies, and their report comes back.
			for _, shared := range []string{"binder", "proxygroup", "binder"} {
				s.expectHeld(shared, s.large(shared, mebibyte), 0)
				s.expectHeld("a call of the burst, which has a worker,", s.sync("ingress", "busy", 99, time.Now().Second()), 0)
				time.Sleep(5 * time.Second)
			}
			time.Sleep(passage)
			s.expectHeld("a later answer", s.large("binder", mebibyte), longestGathering)
		})
	}
}

func TestAShortBurstDoesNotWaitForALongOne(t *testing.T) {
	onStage(t, "two namespaces", func(s stage) {
		s.burst("ingress", "busy", time.Minute)
		s.burst("ingress", "shop", 0)
		s.expectHeld("the binder", s.large("binder", 4*mebibyte), shortestLull*50*50/(burstChanges*burstChanges))
		s.expectHeld("the group", s.large("proxygroup", 4*mebibyte), 0)
	})
	onStage(t, "after a long one of its own", func(s stage) {
		s.burst("ingress", "shop", 20*time.Second)
		time.Sleep(21*time.Second + longestLull)
		s.burst("ingress", "busy", time.Minute)
		s.sync("ingress", "shop", 0, 0)
		s.expectHeld("the binder", s.large("binder", 4*mebibyte), 0)
	})
}

func TestSlowBurstsThatTakeTurnsAreOne(t *testing.T) {
	onStage(t, "five namespaces", func(s stage) {
		go func() {
			for change := range 600 {
				time.Sleep(100 * time.Millisecond)
				s.sync("vipservice", fmt.Sprint("team-", change/4%5), change, 0)
			}
		}()
		time.Sleep(50 * time.Second)
		s.expectHeld("the Shard", s.large("shard", mebibyte), longestShardGathering)
	})
}

func TestAResyncIsNoChange(t *testing.T) {
	onStage(t, "of a quiet namespace", func(s stage) {
		resync := func() {
			for object := range 100 {
				s.sync("vipservice", "shop", object, 0)
			}
		}
		resync()
		time.Sleep(150 * time.Second)
		resync()
		s.expectHeld("an answer during a resync", s.large("binder", mebibyte), 0)
		s.burst("ingress", "busy", time.Minute)
		s.expectHeld("an answer in a burst after a resync", s.large("binder", mebibyte), longestGathering)
	})
}
