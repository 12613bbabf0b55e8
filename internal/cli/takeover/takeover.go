// Package takeover hands what the stock operator runs to tailsyncer in place.
//
// It keeps no record of its own. Each round surveys the cluster, plans what is
// left, and works on the first stage that has steps, so a run that was cut
// short can simply be repeated.
package takeover

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

// Options describe the two installations.
type Options struct {
	// Namespace holds the stock operator's proxies.
	Namespace string
	// OperatorID is the stock operator's. If it is empty, it is read from its state Secret.
	OperatorID string
	// FieldManager is the name under which Metacontroller applies.
	FieldManager string
	// Drop lists what need not be carried over: hostnames, and as namespace/name
	// egress Services and objects that name no group.
	Drop []string
	// DNSDelay is how long a Pod may go on using an address that it has looked up.
	DNSDelay time.Duration
}

// Takeover is one run.
type Takeover struct {
	Client dynamic.Interface
	Options
	// Out is told of each step.
	Out io.Writer
}

// DryRun prints every step that is left, and changes nothing. It returns the
// error, if any, with which Run would refuse to start.
func (t *Takeover) DryRun(ctx context.Context) error {
	found, err := takeSurvey(kube.NewReader(ctx, t.Client), t.Options, true)
	if err != nil {
		return err
	}
	t.printWarnings(found)
	stages := plan(found, t.Options)
	for _, stage := range stages {
		t.printf("%s\n", stage.title)
		for _, step := range stage.steps {
			t.printf("  would %s\n", step.description)
		}
	}
	if len(stages) == 0 {
		t.printf("There is nothing to take over.\n")
	}
	t.printLeft(found)
	return found.checkStart(t.Options)
}

// Run works until nothing is left, or until ctx ends.
func (t *Takeover) Run(ctx context.Context) error {
	var last progress
	// The chart's CRDs and its Helm release are large, so they are read only until they are marked to be kept.
	withChart := true
	pause := func(ctx context.Context) error { return kube.Sleep(ctx, last.pause) }
	return kube.Repeat(ctx, pause, func() (waiting []string, done bool, err error) {
		found, err := takeSurvey(kube.NewReader(ctx, t.Client), t.Options, withChart)
		if err != nil {
			return nil, false, err
		}
		if err := found.checkStart(t.Options); err != nil {
			return nil, false, err
		}
		if last.title == "" {
			t.printWarnings(found)
		}
		withChart = len(found.keepShared()) > 0
		stages := plan(found, t.Options)
		if len(stages) == 0 {
			t.printDone(found)
			return nil, true, nil
		}
		last, err = t.work(ctx, stages[0], last)
		return last.blockers, false, err
	})
}

// progress is where the last round stopped, and how long to pause before the next.
type progress struct {
	title    string
	blockers []string
	pause    time.Duration
}

// work takes the steps of a stage that are not blocked.
func (t *Takeover) work(ctx context.Context, stage stage, last progress) (progress, error) {
	if stage.title != last.title {
		t.printf("%s\n", stage.title)
	}
	now := progress{title: stage.title, pause: time.Second}
	for _, step := range stage.steps {
		if step.blocker != "" {
			now.blockers = append(now.blockers, step.blocker)
			continue
		}
		done, err := step.change.apply(ctx, t.Client)
		if err != nil {
			return now, fmt.Errorf("could not %s: %w", step.description, err)
		}
		if done {
			t.printf("  %s\n", step.description)
			now.pause = max(now.pause, stage.settle)
		}
	}
	if len(now.blockers) > 0 && !slices.Equal(now.blockers, last.blockers) {
		t.printf("  waiting (%d left): %s\n", len(now.blockers), now.blockers[0])
	}
	return now, nil
}

func (t *Takeover) printWarnings(found *survey) {
	for _, warning := range found.warnings {
		t.printf("Warning: %s\n", warning)
	}
}

func (t *Takeover) printDone(found *survey) {
	if len(found.left) == 0 {
		t.printf("Done: nothing is left to take over.\n")
		return
	}
	t.printLeft(found)
	t.printf("Done with all the rest.\n")
}

func (t *Takeover) printLeft(found *survey) {
	if len(found.left) > 0 {
		t.printf("These can't be taken over. Their Pods keep running, but nothing will update them or clean them up.\n")
	}
	for _, left := range found.left {
		t.printf("  %s\n", left)
	}
}

func (t *Takeover) printf(format string, args ...any) { fmt.Fprintf(t.Out, format, args...) }
