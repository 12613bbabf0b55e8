//go:build linux

package main

import (
	"context"
	"fmt"
	"log"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// inspect takes a measure, and shows where the time went if asked to. What it
// shows covers the measure's set-up and all of its samples.
func (r *rig) inspect(ctx context.Context, m measure) error {
	var profilers sync.WaitGroup
	defer profilers.Wait()
	measuring, done := context.WithCancel(ctx)
	defer done()
	if r.profiles != "" && r.system == systemOurs {
		client, err := rest.HTTPClientFor(r.plane.Config)
		if err != nil {
			return err
		}
		for process, url := range map[string]string{
			"metacontroller": "http://" + metacontrollerPprof, "syncer": "http://" + syncerMetrics, "apiserver": r.plane.Config.Host,
		} {
			profilers.Go(func() { r.profile(measuring, client, fmt.Sprintf("%d-%s-%s", r.size, m.name, process), url) })
		}
	}
	if !r.verbose {
		return m.take(r, measuring)
	}

	before := r.snapshot(ctx)
	err := m.take(r, measuring)
	spent := r.snapshot(ctx).since(before)
	for _, key := range slices.Sorted(maps.Keys(spent)) {
		fmt.Printf("    %-52s %10s\n", key, formatNumber(spent[key]))
	}
	for _, process := range r.controllers {
		fmt.Printf("    %-52s %10s\n", "peak MiB: "+process.Name, formatNumber(processPeak(process.PID())))
	}
	return err
}

// snapshot leaves out what it can't read: it is only a diagnosis.
func (r *rig) snapshot(ctx context.Context) counters {
	all := counters{"CPU s: benchmark, proxies and API": processCPU(os.Getpid()).Seconds()}
	for _, process := range append([]*cluster.Process{r.plane.Etcd, r.plane.APIServer, r.plane.ControllerManager}, r.controllers...) {
		all["CPU s: "+process.Name] = processCPU(process.PID()).Seconds()
	}
	writes, _ := r.clusterWrites(ctx)
	for key, count := range writes {
		all["writes: "+key] = count
	}
	if r.system != systemOurs {
		return all
	}

	var exposition []byte
	for i := range r.syncer.Replicas {
		own, _ := fetch(ctx, http.DefaultClient, "http://"+net.JoinHostPort(cluster.ReplicaHost(i), metricsPort)+"/metrics")
		exposition = append(exposition, own...)
	}
	for title, metric := range map[string]string{
		"hook calls": "tailsyncer_hook_calls_total", "hook s": "tailsyncer_hook_duration_seconds_sum",
		"hook bytes in": "tailsyncer_hook_request_bytes_sum", "hook bytes out": "tailsyncer_hook_response_bytes_sum",
	} {
		maps.Copy(all, sumBy(exposition, metric, func(labels map[string]string) string {
			return title + ": " + labels["controller"] + " " + labels["hook"] + " " + labels["code"]
		}))
	}
	return all
}

// profile saves CPU profiles in pieces until ctx ends, as their length must be
// given in advance, and then a heap profile. `go tool pprof` merges the pieces.
func (r *rig) profile(ctx context.Context, client *http.Client, prefix, url string) {
	save := func(name, endpoint string) {
		profile, err := fetch(context.WithoutCancel(ctx), client, url+"/debug/pprof/"+endpoint)
		if err == nil {
			err = writeFile(filepath.Join(r.profiles, prefix+"-"+name+".pprof"), profile, os.O_TRUNC)
		}
		if err != nil {
			log.Printf("no %s profile of %s: %v", name, prefix, err)
			_ = sleep(ctx, time.Second) // The process may be restarting.
		}
	}
	for piece := 0; ctx.Err() == nil; piece++ {
		save(fmt.Sprintf("cpu-%03d", piece), "profile?seconds=5")
	}
	save("heap", "heap")
}
