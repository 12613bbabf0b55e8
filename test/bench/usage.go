//go:build linux

package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/client-go/rest"
)

// processCPU returns the user and system time of a process, or 0 if it is gone.
func processCPU(pid int) time.Duration {
	const userField, systemField, tick = 11, 12, 10 * time.Millisecond // Counted from after the command's name.
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= systemField {
		return 0
	}
	user, _ := strconv.Atoi(fields[userField])
	system, _ := strconv.Atoi(fields[systemField])
	return time.Duration(user+system) * tick
}

// processPeak returns a process's highest resident size, in MiB.
func processPeak(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, _ = fmt.Sscan(rest, &kibibytes) // A process that is gone has none.
	return kibibytes / 1024
}

func (r *rig) cpu() (total time.Duration) {
	for _, process := range r.controllers {
		total += processCPU(process.PID())
	}
	return total
}

func (r *rig) peakMemory() (total float64) {
	for _, process := range r.controllers {
		total += processPeak(process.PID())
	}
	return total
}

// counters holds values by a short description of their series.
type counters map[string]float64

func (c counters) since(earlier counters) counters {
	change := counters{}
	for key, value := range c {
		if value > earlier[key] {
			change[key] = value - earlier[key]
		}
	}
	return change
}

func (c counters) total() (sum float64) {
	for _, value := range c {
		sum += value
	}
	return sum
}

func fetch(ctx context.Context, client *http.Client, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", url, response.Status)
	}
	return io.ReadAll(response.Body)
}

var labelPattern = regexp.MustCompile(`(\w+)="([^"]*)"`)

// sumBy adds up a metric's series by key, leaving out those whose key is empty.
func sumBy(exposition []byte, metric string, key func(labels map[string]string) string) counters {
	sums := counters{}
	for line := range strings.Lines(string(exposition)) {
		if !strings.HasPrefix(line, metric+"{") {
			continue
		}
		labels := map[string]string{}
		for _, match := range labelPattern.FindAllStringSubmatch(line, -1) {
			labels[match[1]] = match[2]
		}
		value, _ := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
		sums[key(labels)] += value
	}
	delete(sums, "")
	return sums
}

// clusterWrites counts the API server's write requests, but for its own housekeeping.
func (r *rig) clusterWrites(ctx context.Context) (counters, error) {
	client, err := rest.HTTPClientFor(r.plane.Config)
	if err != nil {
		return nil, err
	}
	exposition, err := fetch(ctx, client, r.plane.Config.Host+"/metrics")
	return sumBy(exposition, "apiserver_request_total", func(labels map[string]string) string {
		if !slices.Contains([]string{"POST", "PUT", "PATCH", "APPLY", "DELETE"}, labels["verb"]) ||
			slices.Contains([]string{"leases", "ipaddresses", "servicecidrs", "flowschemas", "prioritylevelconfigurations"}, labels["resource"]) {
			return ""
		}
		return labels["verb"] + " " + strings.TrimSuffix(labels["resource"]+"/"+labels["subresource"], "/") + " " + labels["code"]
	}), err
}
