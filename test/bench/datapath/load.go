//go:build linux

package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/procfs"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// workload is a number of callers, each of which sends its next request when it has read the last answer.
type workload struct {
	title    string
	callers  int
	resource string
	bytes    int64
	http2    bool
	// fresh gives each request a new connection and a full handshake.
	fresh bool
}

var (
	keptHTTP1 = &workload{title: "Kept HTTP/1.1 connections", callers: 16, resource: "small", bytes: smallBytes}
	keptHTTP2 = &workload{title: "One HTTP/2 connection", callers: 16, resource: "small", bytes: smallBytes, http2: true}
	fresh     = &workload{title: "New connections", callers: 8, resource: "small", bytes: smallBytes, fresh: true}
	largeBody = &workload{title: "Large body", callers: 1, resource: "large", bytes: largeBytes}
	workloads = []*workload{keptHTTP1, keptHTTP2, fresh, largeBody}
)

// rest is how long after the last request memory counts as idle.
const rest = 15 * time.Second

// result is what one turn measured.
type result struct {
	latencies []time.Duration
	took      time.Duration
	// cpuSeconds are those of the proxy and the system's own process.
	cpuSeconds float64
}

// measure gives the systems short turns in a shuffled order, so that other work on the machine slows them all alike.
// A first round warms the connections and is not counted.
func (r *rig) measure(ctx context.Context) error {
	clients := map[*system]map[*workload]*http.Client{}
	for _, s := range r.systems {
		clients[s], s.turns = map[*workload]*http.Client{}, map[*workload][]result{}
		for _, w := range workloads {
			clients[s][w] = r.newClient(s, w)
		}
		if err := cluster.Eventually(ctx, time.Minute, func() error { return get(ctx, clients[s][fresh], s, fresh) }); err != nil {
			return fmt.Errorf("%s does not answer: %w", s.name(), err)
		}
	}
	if err := r.compareHeaders(); err != nil {
		return err
	}
	order, random := slices.Clone(r.systems), rand.New(rand.NewPCG(1, 1))
	for round := range *rounds + 1 {
		fmt.Fprintf(os.Stderr, "round %d of %d\n", round, *rounds)
		for _, w := range workloads {
			random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
			for _, s := range order {
				measured, err := r.takeTurn(ctx, clients[s][w], s, w)
				if err != nil {
					return fmt.Errorf("%s, %s: %w", s.name(), w.title, err)
				} else if round > 0 {
					s.turns[w] = append(s.turns[w], measured)
				}
			}
		}
	}
	time.Sleep(rest)
	for _, s := range r.systems {
		s.memory = status(s.process)
	}
	return nil
}

// compareHeaders makes sure that the router does the stock handler's work: the backend must get the same headers from both.
func (r *rig) compareHeaders() error {
	sent := map[string]string{}
	for _, s := range r.systems {
		response, err := r.newClient(s, fresh).Get(s.url("headers"))
		if err != nil {
			return err
		}
		headers, err := io.ReadAll(response.Body)
		if err = errors.Join(err, response.Body.Close()); err != nil {
			return err
		}
		sent[s.engine] = string(headers)
	}
	if sent[routerEngine] != sent[stockEngine] || !strings.Contains(sent[stockEngine], "Tailscale-User-Login") {
		return fmt.Errorf("want the same headers, with a user's, but the stock handler sent\n%sand the router\n%s",
			sent[stockEngine], sent[routerEngine])
	}
	return nil
}

func (r *rig) newClient(s *system, w *workload) *http.Client {
	transport := &http.Transport{
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return r.client.Dial(ctx, network, netip.AddrPortFrom(s.address, httpsPort).String())
		},
		// Verifying the chain would take CPU from the systems, and so hide how they differ.
		TLSClientConfig:     &tls.Config{InsecureSkipVerify: true},
		Protocols:           new(http.Protocols),
		DisableKeepAlives:   w.fresh,
		DisableCompression:  true,
		MaxIdleConnsPerHost: w.callers,
	}
	transport.Protocols.SetHTTP1(!w.http2)
	transport.Protocols.SetHTTP2(w.http2)
	return &http.Client{Transport: transport, Timeout: 20 * time.Second}
}

func (r *rig) takeTurn(ctx context.Context, client *http.Client, s *system, w *workload) (result, error) {
	latencies, failures := make([][]time.Duration, w.callers), make([]error, w.callers)
	cpuBefore, start := cpuSeconds(r.proxy)+cpuSeconds(s.process), time.Now()
	var callers sync.WaitGroup
	for i := range w.callers {
		callers.Go(func() {
			for sent := time.Now(); sent.Sub(start) < *turn && failures[i] == nil; sent = time.Now() {
				failures[i] = get(ctx, client, s, w)
				latencies[i] = append(latencies[i], time.Since(sent))
			}
		})
	}
	callers.Wait()
	return result{
		took: time.Since(start), cpuSeconds: cpuSeconds(r.proxy) + cpuSeconds(s.process) - cpuBefore, latencies: slices.Concat(latencies...),
	}, errors.Join(failures...)
}

func get(ctx context.Context, client *http.Client, s *system, w *workload) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url(w.resource), nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	length, err := io.Copy(io.Discard, response.Body)
	if err == nil && (response.StatusCode != http.StatusOK || length != w.bytes) {
		return fmt.Errorf("the answer was %s, with %d bytes", response.Status, length)
	}
	return err
}

// cpuSeconds and status give zeros for no process. The requests to one that has died fail the run.
func cpuSeconds(process *cluster.Process) float64 {
	if process == nil {
		return 0
	}
	proc, _ := procfs.NewProc(process.PID())
	stat, _ := proc.Stat()
	return stat.CPUTime()
}

func status(process *cluster.Process) (status procfs.ProcStatus) {
	if process != nil {
		proc, _ := procfs.NewProc(process.PID())
		status, _ = proc.NewStatus()
	}
	return status
}
