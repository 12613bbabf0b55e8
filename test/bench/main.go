//go:build linux

// Bench measures tailsyncer beside the stock operator, on the real control
// plane, with the same simulated proxies and the same slow Tailscale API.
//
// Each result is appended to a file as soon as it is known, so the systems,
// sizes and measures can be run apart, and reported together with -report.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/netns"
)

const (
	systemStock = "stock"
	systemOurs  = "ours"
)

type options struct {
	systems, measures []string
	sizes             []int
	results           string
	report, verbose   bool
	capacity          bool
	dedicated         bool
	profiles          string

	latency, bulkCap, changeCap, quietCap, settled time.Duration
	repeats, unrelated, churnRate                  int

	syncer         cluster.SyncerOptions
	metacontroller cluster.MetacontrollerOptions
}

func main() {
	log.SetFlags(log.Ltime)
	if err := run(parseFlags()); err != nil {
		log.Fatal(err)
	}
}

func parseFlags() *options {
	o := &options{systems: []string{systemStock, systemOurs}, measures: measureNames(), sizes: []int{10, 100, 1000}}
	choices(&o.systems, "systems")
	choices(&o.measures, "measures")
	flag.Func("sizes", "numbers of hostnames, separated by commas (default 10,100,1000)", o.parseSizes)
	flag.StringVar(&o.results, "results", cluster.RepoPath("bin", "bench.jsonl"), "`file` that results are appended to")
	flag.BoolVar(&o.report, "report", false, "run nothing, and print the latest results as Markdown")
	flag.BoolVar(&o.capacity, "capacity", false, "in place of the measures, bring one group of ours to each size, and then past its limit")
	flag.BoolVar(&o.dedicated, "dedicated", false, "in place of the measures, apply Ingresses that get a dedicated proxy each")
	flag.BoolVar(&o.verbose, "v", false, "print each process's CPU and memory, hook calls and cluster writes for each measure")
	flag.StringVar(&o.profiles, "profiles", "",
		"serve pprof at "+metacontrollerPprof+" and "+syncerMetrics+", and save profiles of each measure in this `folder`")

	flag.DurationVar(&o.latency, "latency", 50*time.Millisecond, "time that each Tailscale API call takes")
	flag.DurationVar(&o.bulkCap, "bulk-cap", 30*time.Minute, "time allowed for applying all")
	flag.DurationVar(&o.changeCap, "change-cap", 5*time.Minute, "time allowed for a single change")
	flag.DurationVar(&o.quietCap, "quiet-cap", 3*time.Minute, "longest wait for the controller to go idle between measures")
	flag.DurationVar(&o.settled, "settled", 65*time.Second, "how long a settled cluster is watched")
	flag.IntVar(&o.repeats, "repeats", 3, "samples of a single change, if it is quick")
	flag.IntVar(&o.unrelated, "unrelated", 5000, "unrelated Services for the churn measure")
	flag.IntVar(&o.churnRate, "churn-rate", 20, "EndpointSlice updates a second for the churn measure")

	repeatable(&o.metacontroller.Args, "metacontroller-arg", "further flag for Metacontroller")
	repeatable(&o.metacontroller.Env, "metacontroller-env", "further NAME=value for Metacontroller")
	repeatable(&o.syncer.Args, "syncer-arg", "further flag for the syncer")
	repeatable(&o.syncer.Env, "syncer-env", "further NAME=value for the syncer")
	flag.IntVar(&o.syncer.Replicas, "replicas", 2, "syncer processes, which take turns at the calls")
	flag.Parse()
	return o
}

// choices defines a flag that picks from the target's initial values.
func choices(target *[]string, name string) {
	all := *target
	flag.Func(name, "any of "+strings.Join(all, ",")+" (default all)", func(text string) error {
		*target = splitList(text)
		for _, choice := range *target {
			if !slices.Contains(all, choice) {
				return fmt.Errorf("%q is none of %s", choice, strings.Join(all, ", "))
			}
		}
		return nil
	})
}

func repeatable(target *[]string, name, usage string) {
	flag.Func(name, usage+"; may be repeated", func(text string) error {
		*target = append(*target, text)
		return nil
	})
}

func (o *options) parseSizes(text string) error {
	o.sizes = nil
	for _, field := range splitList(text) {
		size, err := strconv.Atoi(field)
		if err != nil || size < 1 {
			return fmt.Errorf("%q is not a positive number", field)
		}
		o.sizes = append(o.sizes, size)
	}
	return nil
}

func splitList(text string) []string {
	return strings.Fields(strings.ToLower(strings.ReplaceAll(text, ",", " ")))
}

func run(o *options) error {
	switch {
	case o.report:
		return printReport(os.Stdout, o.results)
	case o.repeats < 1 || o.unrelated < 1 || o.churnRate < 1:
		return errors.New("-repeats, -unrelated and -churn-rate must be at least 1")
	}
	if err := netns.Enter(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	var errs []error
	for _, size := range o.sizes {
		for _, system := range o.systems {
			for _, sequence := range o.sequences() {
				if err := runSequence(ctx, o, system, size, sequence); err != nil {
					log.Printf("%s at %d failed: %v", system, size, err)
					errs = append(errs, fmt.Errorf("%s at %d did not finish", system, size))
				}
				if ctx.Err() != nil {
					return ctx.Err()
				}
			}
		}
	}
	return errors.Join(errs...)
}
