package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	startTimeout = 3 * time.Minute
	stopTimeout  = 30 * time.Second
)

// Process is a program that can be stopped and started again. Its fields may be
// changed while it is stopped. It is not safe for concurrent use.
type Process struct {
	// Name is the program's part in the stack. It names the log file.
	Name string
	// Dir holds the log file.
	Dir  string
	Path string
	Args []string
	// Env is the whole environment, so that a developer's own credentials,
	// kubeconfig and proxy settings never reach the program.
	Env []string
	// Ready, if set, returns nil once the program serves.
	Ready func(context.Context) error

	command *exec.Cmd
	exited  chan struct{}
}

// Start runs the program, unless it is running, and waits until it is ready.
func (p *Process) Start(ctx context.Context) error {
	if !p.Running() {
		if err := p.launch(); err != nil {
			return fmt.Errorf("starting %s: %w", p.Name, err)
		}
	}
	if p.Ready == nil {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	err := Eventually(ctx, startTimeout, func() error {
		if !p.Running() {
			cancel()
			return errors.New(p.command.ProcessState.String())
		}
		return p.Ready(ctx)
	})
	if err != nil {
		return fmt.Errorf("%s did not become ready: %w\n%s", p.Name, err, p.LogTail(20))
	}
	return nil
}

func (p *Process) launch() error {
	log, err := os.OpenFile(p.LogFile(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()

	command := exec.Command(p.Path, p.Args...)
	command.Env = append([]string{"HOME=" + p.Dir}, p.Env...)
	command.Stdout, command.Stderr = log, log
	command.SysProcAttr = dieWithParent()

	started, exited := make(chan error), make(chan struct{})
	go func() {
		// The kernel takes the forking thread for the parent, so it must outlive the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(exited)
		err := command.Start()
		started <- err
		if err == nil {
			_ = command.Wait() // The outcome is in ProcessState.
		}
	}()
	if err := <-started; err != nil {
		return err
	}
	p.command, p.exited = command, exited
	return nil
}

// Running reports whether the program was started and has not exited.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return p.command != nil
	}
}

// PID returns the process ID, or 0 if the program is not running.
func (p *Process) PID() int {
	if !p.Running() {
		return 0
	}
	return p.command.Process.Pid
}

// Stop asks the program to exit, and kills it if it does not.
func (p *Process) Stop() {
	if !p.Running() {
		return
	}
	_ = p.command.Process.Signal(syscall.SIGTERM) // It may just have exited.
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		p.Kill()
	}
}

// Kill ends the program with no chance to clean up.
func (p *Process) Kill() {
	if p.Running() {
		_ = p.command.Process.Kill() // It may just have exited.
		<-p.exited
	}
}

// LogFile holds the output of every run of the program.
func (p *Process) LogFile() string { return filepath.Join(p.Dir, p.Name+".log") }

// LogTail returns the last lines of the log, each cut to a readable length.
func (p *Process) LogTail(count int) string {
	text, err := os.ReadFile(p.LogFile())
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	var tail strings.Builder
	for _, line := range lines[max(0, len(lines)-count):] {
		fmt.Fprintf(&tail, "%s: %.600s\n", p.Name, line)
	}
	return tail.String()
}

// Eventually calls check, less and less often, until it returns nil. When time
// is up it returns the last error.
func Eventually(ctx context.Context, timeout time.Duration, check func() error) error {
	deadline := time.Now().Add(timeout)
	for pause := 10 * time.Millisecond; ; pause = min(pause*3/2, 250*time.Millisecond) {
		err := check()
		if err == nil || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
		}
	}
}

// together runs functions side by side and joins their errors.
func together(functions ...func() error) error {
	errs := make([]error, len(functions))
	var group sync.WaitGroup
	for i, function := range functions {
		group.Go(func() { errs[i] = function() })
	}
	group.Wait()
	return errors.Join(errs...)
}
