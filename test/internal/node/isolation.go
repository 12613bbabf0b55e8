//go:build linux

package node

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// scratch is in memory, and only the node sees it.
const scratch = "/run/node"

// kubeletSysctls are machine-wide, and the kubelet sets each unless it has this value.
var kubeletSysctls = map[string]string{
	"vm/overcommit_memory":      "1",
	"vm/panic_on_oom":           "0",
	"kernel/panic":              "10",
	"kernel/panic_on_oops":      "1",
	"kernel/keys/root_maxkeys":  "1000000",
	"kernel/keys/root_maxbytes": "25000000",
}

// isolate turns this process's new namespaces into a machine that the node's programs may do as they like with.
func isolate(dir string) error {
	steps := []func() error{
		func() error { return hide("/run", "/var/lib", "/var/log", scratch, filepath.Join(dir, "etcd")) },
		protectKernel,
		name,
		connect,
		// The kubelet's mounts must reach the containers. They can't reach the
		// machine, from which the namespace was cut off when it was entered.
		func() error { return unix.Mount("", "/", "", unix.MS_REC|unix.MS_SHARED, "") },
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// hide puts an empty file system over each folder.
func hide(folders ...string) error {
	for _, folder := range folders {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
		if err := unix.Mount("tmpfs", folder, "tmpfs", 0, "mode=755"); err != nil {
			return fmt.Errorf("mounting over %s: %w", folder, err)
		}
	}
	return nil
}

// protectKernel leaves writable only the settings of the network, which are the namespace's own.
func protectKernel() error {
	for sysctl, value := range kubeletSysctls {
		file := filepath.Join(scratch, filepath.Base(sysctl))
		if err := os.WriteFile(file, []byte(value+"\n"), 0o644); err != nil {
			return err
		}
		if err := bind(file, "/proc/sys/"+sysctl); err != nil {
			return err
		}
	}
	settings, _ := filepath.Glob("/proc/sys/*") // The pattern is well formed.
	for _, folder := range settings {
		if folder == "/proc/sys/net" {
			continue
		}
		if err := bind(folder, folder); err != nil {
			return err
		}
		if err := makeReadOnly(folder); err != nil {
			return err
		}
	}
	return makeReadOnly("/sys") // The cgroups are below it.
}

func bind(source, target string) error {
	if err := unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return fmt.Errorf("mounting over %s: %w", target, err)
	}
	return nil
}

// makeReadOnly changes this namespace's mounts at and below a path, and not their file systems.
func makeReadOnly(path string) error {
	if err := unix.MountSetattr(unix.AT_FDCWD, path, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
		return fmt.Errorf("making %s read-only: %w", path, err)
	}
	return nil
}

// name gives the node its hostname, and the cluster's DNS, in a private copy of /etc.
func name() error {
	changes, work := filepath.Join(scratch, "etc"), filepath.Join(scratch, "etc-work")
	err := writeFiles(changes, map[string]string{
		"hosts":       fmt.Sprintf("127.0.0.1 localhost\n%s %s\n", address, hostname),
		"resolv.conf": fmt.Sprintf("nameserver %s\n", address),
	})
	if err != nil {
		return err
	}
	if err := os.Mkdir(work, 0o755); err != nil {
		return err
	}
	if err := unix.Mount("overlay", "/etc", "overlay", 0, "lowerdir=/etc,upperdir="+changes+",workdir="+work); err != nil {
		return fmt.Errorf("mounting over /etc: %w", err)
	}
	return unix.Sethostname([]byte(hostname))
}

// connect gives the node its address. A Service is translated only after it has been routed, so it needs a route.
func connect() error {
	command := exec.Command("ip", "-batch", "-")
	command.Stdin = strings.NewReader(fmt.Sprintf(`
		link add eth0 type bridge
		address add %s/24 dev eth0
		link set eth0 up
		route add %s dev eth0
	`, address, cluster.ServiceRangeIPv4))
	_, err := output(command)
	return err
}

func writeFiles(folder string, files map[string]string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// output returns all that a command prints, which an error includes too.
func output(command *exec.Cmd) (string, error) {
	text, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", command, err, text)
	}
	return string(text), err
}
