package router

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	runtimemetrics "runtime/metrics"
	"time"
)

// TuneMemory suits the whole process to a router's work, until the context ends. A router runs in every Pod of its group,
// and most of them carry no traffic, so it spends memory on speed while it is busy and gives it back when it is not.
func TuneMemory(ctx context.Context) {
	const (
		interval = 5 * time.Second
		// quietBytes is more than probes and a scrape allocate in an interval.
		quietBytes = 1 << 20
	)
	// The live heap is a few megabytes, so by default a collection would follow every few dozen connections.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
	allocated := []runtimemetrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var atLastTick, atLastRelease uint64
	for tick := time.Tick(interval); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		runtimemetrics.Read(allocated)
		now := allocated[0].Value.Uint64()
		if now-atLastTick < quietBytes && now-atLastRelease > 2*quietBytes {
			// What a sync.Pool holds survives one collection.
			runtime.GC()
			debug.FreeOSMemory()
			atLastRelease = now
		}
		atLastTick = now
	}
}
