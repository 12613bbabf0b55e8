//go:build linux

package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

const megabyte = 1e6

// quantile takes the value of the nearest rank.
func quantile[T float64 | time.Duration](values []T, q float64) T {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)-1)+0.5)]
}

func (r result) rate() float64 { return float64(len(r.latencies)) / r.took.Seconds() }

// rate is the median of the turns' requests a second.
func (s *system) rate(w *workload) float64 {
	var rates []float64
	for _, turn := range s.turns[w] {
		rates = append(rates, turn.rate())
	}
	return quantile(rates, 0.5)
}

func (s *system) total(w *workload) (sum result) {
	for _, turn := range s.turns[w] {
		sum.latencies, sum.cpuSeconds = append(sum.latencies, turn.latencies...), sum.cpuSeconds+turn.cpuSeconds
	}
	return sum
}

func (s *system) cpuSecondsPerRequest(w *workload) float64 {
	sum := s.total(w)
	return sum.cpuSeconds / float64(len(sum.latencies))
}

// ratios compares two systems' rates round by round, since the turns of one round met the same machine.
func ratios(a, b *system, w *workload) (ratios []float64) {
	for i := range a.turns[w] {
		ratios = append(ratios, a.turns[w][i].rate()/b.turns[w][i].rate())
	}
	return ratios
}

// report prints the figures and the targets as Markdown.
func report(out io.Writer, systems []*system) (met bool) {
	row := func(title string, cell func(*system) string) {
		fmt.Fprintf(out, "| %s |", title)
		for _, s := range systems {
			fmt.Fprintf(out, " %s |", cell(s))
		}
		fmt.Fprintln(out)
	}
	figure := func(title string, decimals int, value func(*system) float64) {
		row(title, func(s *system) string {
			if value(s) == 0 {
				return ""
			}
			return fmt.Sprintf("%.*f", decimals, value(s))
		})
	}
	row("Engine, routes", func(s *system) string { return fmt.Sprint(s.engine, ", ", s.routes) })
	fmt.Fprintln(out, "|---|"+strings.Repeat("--:|", len(systems)))
	for _, w := range workloads {
		if w == largeBody {
			figure(w.title+": MB a second", 0, func(s *system) float64 { return s.rate(w) * largeBytes / megabyte })
			figure("CPU, ms for each MB", 1, func(s *system) float64 { return s.cpuSecondsPerRequest(w) * 1e3 * megabyte / largeBytes })
			continue
		}
		figure(w.title+": requests a second", 0, func(s *system) float64 { return s.rate(w) })
		figure("p99, ms", 1, func(s *system) float64 { return quantile(s.total(w).latencies, 0.99).Seconds() * 1e3 })
		figure("CPU, µs a request", 0, func(s *system) float64 { return s.cpuSecondsPerRequest(w) * 1e6 })
	}
	figure("Resident beside the proxy, idle, MB", 1, func(s *system) float64 { return float64(s.memory.VmRSS) / megabyte })
	figure("Of which not the program's file, MB", 1, func(s *system) float64 { return float64(s.memory.RssAnon) / megabyte })
	figure("Resident at most, MB", 1, func(s *system) float64 { return float64(s.memory.VmHWM) / megabyte })
	return reportTargets(out, systems)
}

func reportTargets(out io.Writer, systems []*system) (met bool) {
	find := func(engine string, routes int) *system {
		return systems[slices.IndexFunc(systems, func(s *system) bool { return s.engine == engine && s.routes == routes })]
	}
	met = true
	verdict := func(holds bool, format string, arguments ...any) {
		met = met && holds
		fmt.Fprintf(out, "| %s | %s |\n", fmt.Sprintf(format, arguments...), map[bool]string{true: "met", false: "MISSED"}[holds])
	}
	atLeast := func(least float64, a, b *system, w *workload) {
		each := ratios(a, b, w)
		verdict(quantile(each, 0.5) >= least, "%s: %s to %s | at least %.1f | %.2f (%.2f to %.2f)",
			w.title, a.name(), b.name(), least, quantile(each, 0.5), quantile(each, 0.25), quantile(each, 0.75))
	}
	fmt.Fprint(out, "\n| Measure | Target | Median of the rounds (quartiles) | |\n|---|---|--:|---|\n")
	for _, w := range workloads {
		for _, routes := range []int{1, manyRoutes} {
			router := find(routerEngine, routes)
			if w == largeBody {
				atLeast(0.9, router, find(stockEngine, routes), w)
			} else {
				atLeast(1, router, find(stockEngine, routes), w)
				atLeast(1, router, find(caddyEngine, routes), w)
			}
		}
		atLeast(0.9, find(routerEngine, manyRoutes), find(routerEngine, 1), w)
	}
	for _, routes := range []int{1, manyRoutes} {
		s := find(routerEngine, routes)
		verdict(s.memory.VmRSS < 40*megabyte, "Idle memory of %s, MB | under 40 | %.1f", s.name(), float64(s.memory.VmRSS)/megabyte)
	}
	return met
}
