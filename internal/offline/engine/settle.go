package engine

import (
	"context"
	"fmt"
)

// maxRounds is many times what the longest honest sequence takes, a rollout of a large group.
const maxRounds = 2000

// Settle runs everything until nothing changes, without moving the clock. A sync
// that keeps failing is no error here: see Failures.
func (e *Engine) Settle(ctx context.Context) error {
	for range maxRounds {
		if busy, err := e.Round(ctx); !busy || err != nil {
			return err
		}
	}
	return fmt.Errorf("the cluster does not settle: the last write was to %s", e.lastWritten)
}

// Round syncs the parents that are waiting and then takes a StepKubernetes. It
// reports whether there may be more to do.
func (e *Engine) Round(ctx context.Context) (busy bool, err error) {
	before := e.server.Revision()
	for range e.waiting(ctx) {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		sync := e.metacontroller.Begin(ctx, 0)
		sync.Call(ctx)
		sync.Finish()
	}
	err = e.StepKubernetes(ctx)
	return e.server.Revision() != before || e.waiting(ctx) > 0, err
}

func (e *Engine) waiting(ctx context.Context) int {
	if e.metacontroller == nil {
		return 0
	}
	return e.metacontroller.Waiting(ctx)
}

// StepKubernetes gives a turn to all that is not tailsyncer. The workload
// controllers come last, so that hooks get to see a Pod that is starting or stopping.
func (e *Engine) StepKubernetes(ctx context.Context) error {
	for range maxRounds {
		changed, err := e.proxies.Step(ctx)
		if err != nil {
			return err
		}
		if !changed {
			break
		}
	}
	e.collector.Step()
	e.workloads.Step()
	return nil
}
