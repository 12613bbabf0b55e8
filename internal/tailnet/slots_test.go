package tailnet_test

import (
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// A controller's 8 workers take 100 calls to hanging APIs from their queue, and then one to an API that works.
func TestHangingAPIsLeaveWorkersForOtherTailnets(t *testing.T) {
	for name, test := range map[string]struct{ replicas, tailnets int }{
		"one tailnet": {1, 1}, "five tailnets": {1, 5}, "sync and finalize on two replicas": {2, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			var pool tailnet.Pool
			connect := func(fault embedded.Fault) tailnet.API {
				api := embedded.New(embedded.Options{})
				api.Inject(embedded.Always(fault, tailnet.OpGetService))
				options := api.ClientOptions()
				options.Pool = pool
				return newClient(t, options)
			}
			var hanging []tailnet.API
			for range test.replicas {
				pool = tailnet.NewPool()
				for range test.tailnets {
					hanging = append(hanging, connect(embedded.Hang))
				}
			}
			working, queue, start := connect(embedded.NoFault), make(chan func(), 101), time.Now()
			for i := range 100 {
				queue <- func() { _, _ = hanging[i%len(hanging)].Service(t.Context(), fmt.Sprint("svc:s", i)) }
			}
			queue <- func() {
				if _, err := working.Services(t.Context()); err != nil || time.Since(start) > 1200*time.Millisecond {
					t.Errorf("%s: the call to another tailnet ended after %v with %v", name, time.Since(start), err)
				}
			}
			close(queue)

			var workers sync.WaitGroup
			for range 8 {
				workers.Go(func() {
					for work := range queue {
						work()
					}
				})
			}
			workers.Wait()
		})
	}
}
