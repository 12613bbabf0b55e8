package world

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/test/internal/control"
)

const (
	// askInterval is the pace at which requests start, whatever became of the earlier ones.
	askInterval = 200 * time.Millisecond
	// longestSilence is how long a name may go without an answer. It leaves room for a busy machine.
	longestSilence = 5 * time.Second
	// handoverDelay is how long the client may take to hear of a new primary.
	handoverDelay = 2 * time.Second
)

// attempt is one request.
type attempt struct {
	start, end time.Time
	err        error
}

// KeepAsking requests url by the clock until the returned function is called. That
// fails the test if more than tolerated requests failed, or none was answered for too long.
func (w *World) KeepAsking(t testing.TB, from Origin, url string, tolerated int) (stop func()) {
	finish := w.ask(t, from, url)
	return func() {
		t.Helper()
		if failed := finish(); len(failed) > tolerated {
			t.Errorf("%d requests to %s failed:\n%v", len(failed), url, describe(failed))
		}
	}
}

// KeepServed fails the test if a hostname goes unserved before stop is called. A request that
// is under way when its replica stops being the primary is lost, and no other may fail.
func (w *World) KeepServed(t testing.TB, hostname, url string) (stop func()) {
	return w.KeepServedFrom(t, w.FromTailnet, hostname, url)
}

// KeepServedFrom is [World.KeepServed] for any origin on the tailnet.
func (w *World) KeepServedFrom(t testing.TB, from Origin, hostname, url string) (stop func()) {
	routing := func() control.Routing { return w.Control.Routing(names.TailscaleService(hostname)) }
	before, finish := routing(), w.ask(t, from, url)
	return func() {
		t.Helper()
		failed, after := finish(), routing()
		failed = slices.DeleteFunc(failed, func(request attempt) bool {
			return slices.ContainsFunc(after.Handovers, func(handover time.Time) bool {
				return request.start.Before(handover.Add(handoverDelay)) && request.end.After(handover.Add(-handoverDelay))
			})
		})
		if len(failed) > 0 {
			t.Errorf("%d requests to %s failed that met no handover:\n%v", len(failed), url, describe(failed))
		}
		if count := after.Outages - before.Outages; count > 0 {
			t.Errorf("%s had no host, %d times", hostname, count)
		}
	}
}

// ask starts a request at each askInterval. finish waits for those under way, checks
// the longest time with no answer, and returns the ones that failed.
func (w *World) ask(t testing.TB, from Origin, url string) (finish func() []attempt) {
	var (
		mutex    sync.Mutex
		failed   []attempt
		answers  = []time.Time{time.Now()}
		requests sync.WaitGroup
	)
	asking, stop := context.WithCancel(t.Context())
	requests.Go(func() {
		for tick := time.Tick(askInterval); asking.Err() == nil; <-tick {
			requests.Go(func() {
				start := time.Now()
				_, err := w.Echo(t.Context(), from, url)
				mutex.Lock()
				defer mutex.Unlock()
				if err != nil {
					failed = append(failed, attempt{start, time.Now(), err})
				} else {
					answers = append(answers, time.Now())
				}
			})
		}
	})
	return func() []attempt {
		t.Helper()
		stop()
		stopped := time.Now()
		requests.Wait()
		silence := longestGap(answers, stopped)
		t.Logf("%s: %d of %d requests failed, and the longest time with no answer was %.1f s",
			url, len(failed), len(failed)+len(answers)-1, silence.Seconds())
		if silence > longestSilence {
			t.Errorf("%s gave no answer for %.1f s:\n%v", url, silence.Seconds(), describe(failed))
		}
		return failed
	}
}

// longestGap returns the longest time with no answer while requests were being started. After
// that, the wait for one slow request says nothing of whether others would have been answered.
func longestGap(answers []time.Time, stopped time.Time) (gap time.Duration) {
	inTime, _ := slices.BinarySearchFunc(answers, stopped, time.Time.Compare)
	times := append(slices.Clip(answers[:inTime]), stopped)
	for i := 1; i < len(times); i++ {
		gap = max(gap, times[i].Sub(times[i-1]))
	}
	return gap
}

// OutlastPaths waits until no client trusts its path to a proxy that was killed just before. A client keeps sending to
// the dead process's UDP port for up to 6.5 seconds, even once its successor has logged in.
func OutlastPaths() { time.Sleep(7 * time.Second) }

func describe(failed []attempt) (err error) {
	for _, request := range failed {
		err = errors.Join(err,
			fmt.Errorf("%s to %s: %w", request.start.Format(time.StampMilli), request.end.Format(time.StampMilli), request.err))
	}
	return err
}

// ServeBothKinds puts an Ingress and a Service on a group of two, and keeps them served.
func (w *World) ServeBothKinds(t testing.TB, group string) (stop func()) {
	t.Helper()
	web, tcp := group+"-web", group+"-tcp"
	w.UseNamespace(t, web)
	w.UseNamespace(t, tcp)
	w.Ingress(t, web, group)
	w.LoadBalancer(t, tcp, group)
	w.AwaitBothKinds(t, group)
	stopWeb, stopTCP := w.KeepServed(t, web, "https://"+w.FQDN(web)), w.KeepServed(t, tcp, "http://"+w.AddressesOf(tcp)[0])
	return func() {
		t.Helper()
		stopWeb()
		stopTCP()
	}
}

// AwaitBothKinds waits until both replicas host the names of [World.ServeBothKinds].
func (w *World) AwaitBothKinds(t testing.TB, group string) {
	t.Helper()
	web, tcp := group+"-web", group+"-tcp"
	w.AwaitHosts(t, web, group+"-0", group+"-1")
	w.AwaitHosts(t, tcp, group+"-0", group+"-1")
	w.AwaitEcho(t, w.FromTailnet, "https://"+w.FQDN(web), "app")
	// By name the client would pick IPv6, which a cluster with IPv4 alone can't translate.
	w.AwaitEcho(t, w.FromTailnet, "http://"+w.AddressesOf(tcp)[0], "app")
}
