//go:build linux

package kubelet

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
	corev1 "k8s.io/api/core/v1"
)

// containerName is the program name that asks this program to become a container.
const containerName = "test-container"

// containerPlan is what the kubelet tells a new container on its standard input.
type containerPlan struct {
	Hostname string
	// Network is the Pod's namespace. Root is an empty directory to build in.
	Network, Root string
	// Sysctls are the Pod's.
	Sysctls     []corev1.Sysctl
	Files       files
	Mounts      []mount
	Privileges  privileges
	Arguments   []string
	Environment variables
}

type privileges struct {
	All                        bool
	User, Group                int
	Capabilities               []uintptr
	NoEscalation, ReadOnlyRoot bool
}

// BecomeContainer must be the first call of a program that starts a [Kubelet].
// In a process that the kubelet started to be a container, it never returns.
func BecomeContainer() {
	if os.Args[0] != containerName {
		return
	}
	// Namespaces and capabilities belong to the thread, and exec keeps only its own.
	runtime.LockOSThread()
	var plan containerPlan
	readPlan := func() error { return json.NewDecoder(os.Stdin).Decode(&plan) }
	for _, step := range []func() error{readPlan, plan.joinPod, plan.setSysctls, plan.enterRoot, plan.dropPrivileges, plan.exec} {
		if err := step(); err != nil {
			log.Fatal("starting the container: ", err)
		}
	}
}

func (p *containerPlan) joinPod() error {
	network, err := os.Open(p.Network)
	if err != nil {
		return err
	}
	defer network.Close()
	return errors.Join(unix.Setns(int(network.Fd()), unix.CLONE_NEWNET), unix.Sethostname([]byte(p.Hostname)))
}

// setSysctls takes only those under net, which belong to the Pod's network namespace and not to the machine.
func (p *containerPlan) setSysctls() error {
	for _, sysctl := range p.Sysctls {
		if !strings.HasPrefix(sysctl.Name, "net.") {
			return fmt.Errorf("the sysctl %s is not supported", sysctl.Name)
		}
		if err := os.WriteFile("/proc/sys/"+strings.ReplaceAll(sysctl.Name, ".", "/"), []byte(sysctl.Value), 0); err != nil {
			return err
		}
	}
	return nil
}

func (p *containerPlan) dropPrivileges() error {
	var failures []error
	for capability := range uintptr(unix.CAP_LAST_CAP + 1) {
		if !p.Privileges.All && !slices.Contains(p.Privileges.Capabilities, capability) {
			// A kernel that doesn't know a capability has none to drop.
			if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); !errors.Is(err, unix.EINVAL) {
				failures = append(failures, err)
			}
		}
	}
	if p.Privileges.NoEscalation {
		failures = append(failures, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	}
	failures = append(failures, syscall.Setgroups(nil), syscall.Setgid(p.Privileges.Group), syscall.Setuid(p.Privileges.User))
	return errors.Join(failures...)
}

func (p *containerPlan) exec() error {
	os.Clearenv()
	for name, value := range p.Environment {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	program, err := exec.LookPath(p.Arguments[0])
	if err != nil {
		return err
	}
	return syscall.Exec(program, p.Arguments, os.Environ())
}
