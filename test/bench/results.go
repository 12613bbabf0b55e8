//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// result is one line of the results file.
type result struct {
	System string  `json:"system"`
	Size   int     `json:"size"`
	Figure string  `json:"figure"`
	Value  float64 `json:"value"`
	// MoreThan says that time ran out, so the true value is higher.
	MoreThan bool      `json:"moreThan,omitempty"`
	Samples  int       `json:"samples"`
	At       time.Time `json:"at"`
}

func (r *rig) record(capped bool, samples int, figures map[string]float64) error {
	var lines bytes.Buffer
	for _, figure := range slices.Sorted(maps.Keys(figures)) {
		line := result{System: r.system, Size: r.size, Figure: figure, Value: figures[figure], MoreThan: capped, Samples: samples,
			At: time.Now().UTC()}
		log.Printf("%s at %d: %s = %s", r.system, r.size, figure, line.format(""))
		if err := json.NewEncoder(&lines).Encode(line); err != nil {
			return err
		}
	}
	return writeFile(r.results, lines.Bytes(), os.O_APPEND)
}

// writeFile makes the file and its folder, and appends or truncates as mode says.
func writeFile(path string, content []byte, mode int) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|mode, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

// rows are the figures that the report shows, in order.
var rows = []struct{ figure, title, unit string }{
	{"apply", "Apply all, until every status is ready", " s"},
	{"apply-cpu", "CPU for that", " s"},
	{"add", "Add one more, until ready", " s"},
	{"add-calls", "Tailscale API calls meanwhile", ""},
	{"add-own-calls", "Those about the new name", ""},
	{"apply-memory", "Peak memory, once all are ready", " MiB"},
	{"memory", "Peak memory, after the single changes too", " MiB"},
	{"backend", "A backend change reaches the serve config", " s"},
	{"backend-cpu", "CPU for that, until idle again", " s"},
	{"backend-outage", "A backend change while the Tailscale API hangs", " s"},
	{"failover", "A name with no ready endpoint stops being advertised", " s"},
	{"failover-outage", "The same while the Tailscale API hangs", " s"},
	{"delete-unadvertised", "Delete one, until the config no longer advertises it", " s"},
	{"delete-unserved", "Until it has left the serve config", " s"},
	{"delete-released", "Until it is released", " s"},
	{"proxy-restart", "Restart a proxy, until a change goes through", " s"},
	{"restart", "Restart the controller, until a new Ingress is ready", " s"},
	{"settled-writes", "Settled: writes a minute", ""},
	{"settled-calls", "Settled: Tailscale API calls a minute", ""},
	{"settled-cpu", "Settled: CPU a minute", " s"},
	{"services", "Apply as many L3 Services, until all are ready", " s"},
	{"services-cpu", "CPU for that", " s"},
	{"calm", "Add one, with no unrelated Services", " s"},
	{"churn", "Add one, while unrelated EndpointSlices churn", " s"},
	{"dedicated", "Apply as many Ingresses with a proxy each, until all are ready", " s"},
	{"dedicated-cpu", "CPU for that", " s"},
	{"dedicated-calls", "Tailscale API calls for that", ""},
	{"dedicated-memory", "Peak memory for that", " MiB"},
	{"capacity", "Bring one group to this many hostnames, 100 to an Ingress", " s"},
	{"capacity-memory", "Peak memory for that", " MiB"},
	{"capacity-add", "Add one more Ingress to that group", " s"},
	{"capacity-config", "The ConfigMap, once the group refuses more", " KiB"},
	{"capacity-state", "A state Secret, then", " KiB"},
}

type resultKey struct {
	system, figure string
	size           int
}

// printReport prints a table for each size. Of repeated results, the last counts.
func printReport(out io.Writer, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	latest, sizes := map[resultKey]*result{}, map[int]bool{}
	for decoder := json.NewDecoder(bytes.NewReader(text)); decoder.More(); {
		line := new(result)
		if err := decoder.Decode(line); err != nil {
			return fmt.Errorf("reading %s: %w", path, err)
		}
		latest[resultKey{line.System, line.Figure, line.Size}], sizes[line.Size] = line, true
	}

	for _, size := range slices.Sorted(maps.Keys(sizes)) {
		fmt.Fprintf(out, "| %d hostnames | stock | tailsyncer | stock ÷ tailsyncer |\n|---|--:|--:|--:|\n", size)
		for _, row := range rows {
			stock, ours := latest[resultKey{systemStock, row.figure, size}], latest[resultKey{systemOurs, row.figure, size}]
			if stock != nil || ours != nil {
				fmt.Fprintf(out, "| %s | %s | %s | %s |\n", row.title, stock.format(row.unit), ours.format(row.unit), ratio(stock, ours))
			}
		}
		fmt.Fprintln(out)
	}
	return nil
}

func (r *result) format(unit string) string {
	switch {
	case r == nil:
		return "not run"
	case r.MoreThan:
		return "more than " + formatNumber(r.Value) + unit
	default:
		return formatNumber(r.Value) + unit
	}
}

func ratio(stock, ours *result) string {
	switch {
	case stock == nil || ours == nil || ours.Value == 0 || stock.MoreThan && ours.MoreThan:
		return ""
	case stock.MoreThan:
		return "more than " + formatNumber(stock.Value/ours.Value)
	case ours.MoreThan:
		return "less than " + formatNumber(stock.Value/ours.Value)
	default:
		return formatNumber(stock.Value / ours.Value)
	}
}

// formatNumber keeps whole digits, and otherwise two that are significant.
func formatNumber(value float64) string {
	if value >= 10 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 2, 64)
}
