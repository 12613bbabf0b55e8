package tailnet_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// readAtOnce reads that many services side by side, and counts the calls that took over two seconds.
func readAtOnce(t *testing.T, client tailnet.API, count int) (stuck int32) {
	var calls sync.WaitGroup
	var slow atomic.Int32
	for i := range count {
		calls.Go(func() {
			start := time.Now()
			if _, _ = client.Service(t.Context(), fmt.Sprint("svc:s", i)); time.Since(start) > 2*time.Second {
				slow.Add(1)
			}
		})
	}
	calls.Wait()
	return slow.Load()
}

func TestAHangingAPIHoldsThreeWorkersAndThenOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api := embedded.New(embedded.Options{})
		client := api.Client()
		api.Inject(embedded.Always(embedded.Hang, tailnet.OpGetService))
		for round, want := range []int32{3, 1, 1} {
			if stuck := readAtOnce(t, client, 16); stuck != want {
				t.Errorf("round %d: %d calls were stuck, want %d", round, stuck, want)
			}
			_, err := client.Devices(t.Context())
			if !tailnet.IsHeldBack(err) || err.Error() != client.Health().Err.Error() || !strings.HasSuffix(err.Error(), "did not answer in time") {
				t.Errorf("round %d: the next call gave %v", round, err)
			}
			time.Sleep(tailnet.RetryAfter(err))
		}

		api.Inject(nil)
		if _, err := client.Devices(t.Context()); err != nil || client.Health().Err != nil {
			t.Errorf("after the outage: %v, health %v", err, client.Health().Err)
		}
	})
}

func TestRoutineCallsAreTheLastToProbeAHangingAPI(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api := embedded.New(embedded.Options{})
		client := api.Client()
		api.Inject(embedded.Always(embedded.Hang, tailnet.OpGetService))
		readAtOnce(t, client, 3)
		time.Sleep(15 * time.Second)
		_, err := client.Devices(tailnet.Routine(t.Context()))
		if !tailnet.IsHeldBack(err) {
			t.Fatalf("a routine call probed, and gave %v", err)
		}
		time.Sleep(tailnet.RetryAfter(err))
		if _, err := client.Devices(tailnet.Routine(t.Context())); err != nil {
			t.Errorf("with nothing else to probe: %v", err)
		}
	})
}

func TestABurstIsNotTurnedAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api := embedded.New(embedded.Options{Latency: 400 * time.Millisecond})
		if readAtOnce(t, api.Client(), 64); api.Calls() != 64 {
			t.Errorf("%d of 64 calls were made", api.Calls())
		}
	})
}

func TestARevokedClientLogsInOnceInTenSeconds(t *testing.T) {
	now := time.Unix(1000, 0)
	api := embedded.New(embedded.Options{Now: func() time.Time { return now }})
	api.Inject(embedded.Always(embedded.Revoked))
	client := api.Client()
	for range 600 {
		if _, err := client.Services(t.Context()); !tailnet.IsCredentials(err) {
			t.Fatalf("got %v", err)
		}
		now = now.Add(100 * time.Millisecond)
	}
	if logins := api.Calls(tailnet.OpToken); logins != 6 || !tailnet.IsCredentials(client.Health().Err) {
		t.Errorf("%d logins in a minute, health %v", logins, client.Health().Err)
	}
}

func TestNewCredentialsReplaceALiveToken(t *testing.T) {
	api, id := embedded.New(embedded.Options{}), "first"
	options := api.ClientOptions()
	options.Credentials = func() (tailnet.Grant, error) { return tailnet.Grant{ClientID: id, ClientSecret: "s"}, nil }
	client := newClient(t, options)
	for _, id = range []string{"first", "first", "second", "second"} {
		if _, err := client.Services(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if logins := api.Calls(tailnet.OpToken); logins != 2 {
		t.Errorf("%d logins, want 2", logins)
	}
}

func TestOneFailingObjectStopsNoOther(t *testing.T) {
	api := embedded.New(embedded.Options{})
	api.Inject(embedded.Always(embedded.ServerError, tailnet.OpGetService))
	client := api.Client()
	for range 10 {
		_, _ = client.Service(t.Context(), "svc:broken")
	}
	if _, err := client.Devices(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestADeviceIsGoneOnlyIfTheListAgrees(t *testing.T) {
	for _, odd := range [][]tailnet.Operation{
		{tailnet.OpGetDevice, tailnet.OpDeleteDevice, tailnet.OpSetDeviceTags},
		{tailnet.OpGetDevice, tailnet.OpDeleteDevice, tailnet.OpSetDeviceTags, tailnet.OpListDevices},
	} {
		api := embedded.New(embedded.Options{})
		client, id := api.Client(), api.AddDevice(embedded.Device{Hostname: "proxy"}).NodeID
		check := func(gone bool) {
			t.Helper()
			_, err := client.Device(t.Context(), id)
			for _, err := range []error{err, client.DeleteDevice(t.Context(), id), client.SetDeviceTags(t.Context(), id, []string{"tag:a"})} {
				if err == nil || tailnet.IsNotFound(err) != gone {
					t.Errorf("%v: got %v, want gone to be %v", odd, err, gone)
				}
			}
		}
		api.Inject(embedded.Always(embedded.Odd404, odd...))
		check(false)
		api.Inject(nil)
		api.DeleteDevice(id)
		check(true)
	}
}

func TestAMissingScopeShowsInTheHealthUntilItIsOldNews(t *testing.T) {
	now := time.Unix(1e9, 0)
	api := embedded.New(embedded.Options{Now: func() time.Time { return now }})
	api.Inject(embedded.Always(embedded.Odd404, tailnet.OpListServices))
	client := api.Client()
	_, _ = client.Services(t.Context())
	now = now.Add(15 * time.Minute)
	_, _ = client.Devices(t.Context())
	if err := client.Health().Err; err == nil || !strings.HasSuffix(err.Error(), "the scope services") {
		t.Errorf("health is %v", err)
	}
	now = now.Add(15 * time.Minute)
	if _, _ = client.Devices(t.Context()); client.Health().Err != nil {
		t.Errorf("half an hour later, health is %v", client.Health().Err)
	}
}

func TestSlowCallsTakeNoRealTimeByAVirtualClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, start := embedded.New(embedded.Options{Now: time.Now}), time.Now()
		api.Inject(embedded.Always(embedded.Slow, tailnet.OpCreateKey))
		for timeout, works := range map[time.Duration]bool{3 * time.Second: false, 4 * time.Second: true} {
			options := api.ClientOptions()
			options.Timeout = timeout
			if _, err := newClient(t, options).CreateAuthKey(t.Context(), tailnet.KeyRequest{Tags: []string{"tag:a"}}); (err == nil) != works {
				t.Errorf("with %s: %v", timeout, err)
			}
		}
		if api.KeysMinted() != 2 || time.Since(start) != 0 {
			t.Errorf("%d keys in %s", api.KeysMinted(), time.Since(start))
		}
	})
}
