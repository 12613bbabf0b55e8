//go:build node && linux

package node

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/test/internal/node"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// The operators.
const (
	ours   = "tailsyncer"
	theirs = "stock"
)

// saveSamples hands the samples to the process outside the node. Its timeline shows where the time went.
func saveSamples(b *testing.B, n *node.Node, samples []sample) {
	var timeline strings.Builder
	for _, sample := range samples {
		fmt.Fprintf(&timeline, "\n%s %s, at %s, took %.3f s\n", sample.Kind, sample.Hostname, sample.At.Format(time.StampMilli),
			sample.Took.Seconds())
		for _, write := range n.Writes(b, sample.At) {
			if after := write.At.Sub(sample.At); after < gap {
				fmt.Fprintf(&timeline, "  %.3f %s\n", after.Seconds(), write)
			}
		}
	}
	world.Must(b, os.WriteFile(filepath.Join(n.Dir, "timeline.txt"), []byte(timeline.String()), 0o644))
	text, err := json.Marshal(samples)
	world.Must(b, err)
	world.Must(b, os.WriteFile(filepath.Join(n.Dir, "samples.json"), text, 0o644))
}

func loadSamples(b *testing.B) (samples []sample) {
	text, err := os.ReadFile(filepath.Join(node.Dir(b), "samples.json"))
	world.Must(b, err)
	world.Must(b, json.Unmarshal(text, &samples))
	return samples
}

// table has a row for each kind of change and each operator that ran.
func table(results map[string][]sample) string {
	var text strings.Builder
	text.WriteString("\n| Change | Operator | Median | Worst | Median over ours | Samples, s |\n|---|---|--:|--:|--:|---|\n")
	for _, kind := range []string{newName, changedBackend, deletedName, newRoute} {
		own := seconds(results[ours], kind)
		for _, operator := range []string{ours, theirs} {
			times := seconds(results[operator], kind)
			if len(times) == 0 {
				continue
			}
			ratio := ""
			if operator == theirs && len(own) > 0 {
				ratio = fmt.Sprintf("%.1fx", median(times)/median(own))
			}
			fmt.Fprintf(&text, "| %s | %s | %.2f s | %.2f s | %s | %.2f |\n", kind, operator, median(times), slices.Max(times), ratio, times)
		}
	}
	return text.String()
}

func seconds(samples []sample, kind string) (times []float64) {
	for _, sample := range samples {
		if sample.Kind == kind {
			times = append(times, sample.Took.Seconds())
		}
	}
	return times
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
