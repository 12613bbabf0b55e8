package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/sim"
)

// ProxyNamespace is where the proxies run by default.
const ProxyNamespace = "tailscale"

// Options may all be left out.
type Options struct {
	ControlPlane   ControlPlaneOptions
	Metacontroller MetacontrollerOptions
	Syncer         SyncerOptions
	// Tailnet is the one to serve. The default is an empty one.
	Tailnet *embedded.Tailnet
	// Sim configures the simulated kubelet, and NoKubelet leaves it out.
	Sim       sim.Options
	NoKubelet bool
	// EditControllers changes the shipped Binder and controllers before they are applied.
	EditControllers func(manifest string) string
}

// Stack is a control plane with tailsyncer installed and running.
type Stack struct {
	*ControlPlane
	Tailnet        *embedded.Tailnet
	API            *TailnetAPI
	Syncer         *Syncer
	Metacontroller *Metacontroller
	// Kubelet is nil with NoKubelet.
	Kubelet *Kubelet
}

// New starts a stack that lasts as long as the test, and shows its logs if the
// test fails. It skips the test if a program is missing.
func New(t testing.TB, options Options) *Stack {
	t.Helper()
	stack, err := Start(t.Context(), options)
	Must(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("\n" + stack.Logs())
		}
		stack.Close()
	})
	return stack
}

// Start starts a stack, which the caller must close.
func Start(ctx context.Context, options Options) (*Stack, error) {
	crds, err := CRDs()
	if err != nil {
		return nil, err
	}
	options.ControlPlane.CRDs = append(crds, options.ControlPlane.CRDs...)
	stack := &Stack{Tailnet: options.Tailnet}
	if stack.Tailnet == nil {
		stack.Tailnet = embedded.New(embedded.Options{})
	}
	err = together(
		func() (err error) { _, err = BuildSyncer(ctx); return err },
		func() (err error) { stack.ControlPlane, err = StartControlPlane(ctx, options.ControlPlane); return err },
	)
	if err == nil {
		err = stack.startControllers(ctx, options)
	}
	if err != nil {
		stack.Close()
		return nil, err
	}
	return stack, nil
}

func (s *Stack) startControllers(ctx context.Context, options Options) (err error) {
	if s.API, err = StartTailnetAPI(s.Dir, s.Tailnet); err != nil {
		return err
	}
	if s.Syncer, err = StartSyncer(ctx, s.Dir, s.API.Env(), options.Syncer); err != nil {
		return err
	}
	if err := s.Syncer.Install(ctx, s.ControlPlane, options.EditControllers); err != nil {
		return err
	}
	if s.Metacontroller, err = StartMetacontroller(ctx, s.ControlPlane, options.Metacontroller); err != nil {
		return err
	}
	if err := s.AwaitWebhook(ctx); err != nil {
		return err
	}
	if !options.NoKubelet {
		s.Kubelet = StartKubelet(s.Client, s.Tailnet, options.Sim)
	}
	return nil
}

// Logs returns the last of what the controllers and the kubelet had to say.
func (s *Stack) Logs() string {
	var logs strings.Builder
	logs.WriteString(s.Metacontroller.LogTail(15))
	for _, replica := range s.Syncer.Replicas {
		logs.WriteString(replica.LogTail(15))
	}
	if s.Kubelet != nil {
		if err := errors.Join(s.Kubelet.Err(), s.Kubelet.Crashes(), s.Kubelet.Waiting()); err != nil {
			fmt.Fprintln(&logs, "kubelet:", err)
		}
	}
	return logs.String()
}

// Close ends everything that the stack started.
func (s *Stack) Close() {
	if s.Kubelet != nil {
		s.Kubelet.Close()
	}
	if s.Metacontroller != nil {
		s.Metacontroller.Kill()
	}
	if s.Syncer != nil {
		s.Syncer.Close()
	}
	if s.API != nil {
		s.API.Close()
	}
	if s.ControlPlane != nil {
		s.ControlPlane.Close()
	}
}
