//go:build linux

// Package netns moves a program into namespaces that have no way out, so that
// the Tailscale software that it runs can reach nothing but the test.
package netns

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/tailsyncer/tailsyncer/test/internal/skip"
)

const insideVariable = "TAILSYNCER_TEST_INSIDE_NETNS"

// Environment returns the variables that keep Tailscale software to itself.
// [Enter] sets them; a child with an environment of its own needs them too.
func Environment() []string {
	return []string{
		"TS_NO_LOGS_NO_SUPPORT=true",
		"TS_DISABLE_PORTMAPPER=true",
		// With only loopback, a node would wait for a network before it logs in.
		"TS_ASSUME_NETWORK_UP_FOR_TEST=true",
	}
}

// ErrUnavailable means that this user, or this kernel, can't make the namespaces.
var ErrUnavailable = errors.New("can't make network, mount and PID namespaces (this needs root)")

// Main is the body of a TestMain whose tests must all run inside. Where they
// can't, it says so and runs none.
func Main(run func() int) {
	switch err := Enter(); {
	case errors.Is(err, ErrUnavailable):
		os.Exit(skip.Suite(err))
	case err != nil:
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(run())
}

// Enter starts this program again in new network, mount, PID, UTS and IPC
// namespaces, and exits with its status. It returns nil in that second process, where
// loopback is the only interface and no child can outlive the program.
// Call it before anything that has an effect.
func Enter() error {
	if Inside() {
		return furnish()
	}
	status, err := Run(os.Stdout, os.Stderr, os.Args[1:]...)
	if err != nil {
		return err
	}
	os.Exit(status)
	return nil
}

// Inside reports whether this process was started by [Enter] or [Run].
func Inside() bool { return os.Getenv(insideVariable) != "" && os.Getpid() == 1 }

// Run starts this program again in new namespaces, with other arguments, and
// waits for it. The second process must call [Enter] before anything else.
func Run(stdout, stderr io.Writer, arguments ...string) (status int, err error) {
	// The death signal is tied to the thread that forks, not to its process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	inside := exec.Command(self, arguments...)
	inside.Stdin, inside.Stdout, inside.Stderr = os.Stdin, stdout, stderr
	inside.Env = slices.Concat(os.Environ(), Environment(), []string{insideVariable + "=true"})
	inside.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWNET | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC,
	}
	if err := inside.Start(); err != nil {
		return 0, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, unix.SIGINT, unix.SIGTERM, unix.SIGQUIT)
	defer close(signals)
	defer signal.Stop(signals)
	go forward(signals, inside.Process)
	if err := inside.Wait(); err != nil {
		return max(inside.ProcessState.ExitCode(), 1), nil
	}
	return 0, nil
}

func forward(signals <-chan os.Signal, to *os.Process) {
	for received := range signals {
		_ = to.Signal(received) // It may have just exited.
	}
}

// furnish makes the new namespaces fit for use.
func furnish() error {
	if err := checkClosed(); err != nil {
		return err
	}
	if err := unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0); err != nil {
		return fmt.Errorf("asking to die with the parent: %w", err)
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("%w: keeping mounts private: %w", ErrUnavailable, err)
	}
	if err := unix.Mount("proc", "/proc", "proc", 0, ""); err != nil {
		return fmt.Errorf("%w: mounting /proc: %w", ErrUnavailable, err)
	}
	if output, err := exec.Command("ip", "link", "set", "lo", "up").CombinedOutput(); err != nil {
		return fmt.Errorf("bringing loopback up with iproute2: %w: %s", err, output)
	}
	return nil
}

// checkClosed guards against a process that only looks as if Enter started it.
func checkClosed() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, link := range interfaces {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the network namespace is not closed: %s is up", link.Name)
		}
	}
	return nil
}
