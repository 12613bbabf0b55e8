//go:build linux

package kubelet

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// mount shows a file or directory of the host in a container.
type mount struct {
	Source, Target string
	ReadOnly       bool
}

// What every container gets from the host, if the host has it.
var (
	hostDirectories = []string{"/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives"}
	hostDevices     = []string{"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"}
)

// enterRoot builds a fresh file system, as a restart does, and moves into it.
func (p *containerPlan) enterRoot() error {
	if err := unix.Mount("tmpfs", p.Root, "tmpfs", 0, "mode=755"); err != nil {
		return fmt.Errorf("mounting the root: %w", err)
	}
	if err := errors.Join(p.Files.write(p.Root), p.makeSystemDirectories()); err != nil {
		return err
	}
	for _, mount := range append(p.hostMounts(), p.Mounts...) {
		if err := mount.into(p.Root); err != nil {
			return fmt.Errorf("mounting %s: %w", mount.Target, err)
		}
	}
	if p.Privileges.ReadOnlyRoot {
		if err := makeReadOnly(p.Root); err != nil {
			return err
		}
	}
	return errors.Join(unix.Chroot(p.Root), os.Chdir("/"))
}

func (p *containerPlan) makeSystemDirectories() error {
	in := func(path string) string { return filepath.Join(p.Root, path) }
	var failures []error
	for _, directory := range []string{"proc", "sys", "tmp", "run", "var/lib"} {
		failures = append(failures, os.MkdirAll(in(directory), 0o755))
	}
	return errors.Join(append(failures,
		os.Chmod(in("tmp"), 0o777|fs.ModeSticky),
		os.Symlink("../run", in("var/run")),
		unix.Mount("proc", in("proc"), "proc", 0, ""),
		unix.Mount("sysfs", in("sys"), "sysfs", unix.MS_RDONLY, ""),
	)...)
}

func (p *containerPlan) hostMounts() []mount {
	var mounts []mount
	for _, path := range hostDirectories {
		if _, err := os.Stat(path); err == nil {
			mounts = append(mounts, mount{Source: path, Target: path, ReadOnly: true})
		}
	}
	for _, path := range hostDevices {
		mounts = append(mounts, mount{Source: path, Target: path})
	}
	if p.Privileges.All {
		return append(mounts, mount{Source: "/dev/net/tun", Target: "/dev/net/tun"})
	}
	return append(mounts, mount{Source: filepath.Join(p.Root, "proc/sys"), Target: "/proc/sys", ReadOnly: true})
}

func (m mount) into(root string) error {
	source, err := os.Stat(m.Source)
	if err != nil {
		return err
	}
	target := filepath.Join(root, m.Target)
	if source.IsDir() {
		err = os.MkdirAll(target, 0o755)
	} else {
		err = files{m.Target: nil}.write(root)
	}
	if err != nil {
		return err
	}
	if err := unix.Mount(m.Source, target, "", unix.MS_BIND, ""); err != nil || !m.ReadOnly {
		return err
	}
	return makeReadOnly(target)
}

func makeReadOnly(mountPoint string) error {
	return unix.Mount("", mountPoint, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY, "")
}
