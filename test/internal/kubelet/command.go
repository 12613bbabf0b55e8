//go:build linux

package kubelet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/test/internal/podnet"
)

// capabilities are the ones that a Pod may name.
var capabilities = map[corev1.Capability]uintptr{
	"AUDIT_WRITE": unix.CAP_AUDIT_WRITE, "CHOWN": unix.CAP_CHOWN, "DAC_OVERRIDE": unix.CAP_DAC_OVERRIDE,
	"FOWNER": unix.CAP_FOWNER, "FSETID": unix.CAP_FSETID, "KILL": unix.CAP_KILL, "MKNOD": unix.CAP_MKNOD,
	"NET_ADMIN": unix.CAP_NET_ADMIN, "NET_BIND_SERVICE": unix.CAP_NET_BIND_SERVICE, "NET_RAW": unix.CAP_NET_RAW,
	"SETFCAP": unix.CAP_SETFCAP, "SETGID": unix.CAP_SETGID, "SETPCAP": unix.CAP_SETPCAP,
	"SETUID": unix.CAP_SETUID, "SYS_CHROOT": unix.CAP_SYS_CHROOT,
}

// command returns a process that will turn itself into the container.
func (w *worker) command(ctx context.Context, container *corev1.Container) (*exec.Cmd, error) {
	plan, err := w.plan(container)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(plan)
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, "/proc/self/exe")
	command.Args = []string{containerName}
	command.Stdin, command.Stdout, command.Stderr = bytes.NewReader(encoded), w.output, w.output
	command.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWUTS}
	return command, os.MkdirAll(plan.Root, 0o755)
}

func (w *worker) plan(container *corev1.Container) (*containerPlan, error) {
	image, known := w.Images[container.Image]
	if !known {
		return nil, fmt.Errorf("there is no image %s", container.Image)
	}
	environment, err := w.environment(container, image)
	if err != nil {
		return nil, err
	}
	plan := &containerPlan{
		Hostname:    w.pod.Name,
		Network:     w.sandbox.Path,
		Sysctls:     cmp.Or(w.pod.Spec.SecurityContext, &corev1.PodSecurityContext{}).Sysctls,
		Root:        w.path("root"),
		Environment: environment,
		Mounts:      []mount{{Source: w.Programs, Target: "/usr/local/bin", ReadOnly: true}},
		Files: files{
			"etc/hosts":                         fmt.Appendf(nil, "127.0.0.1 localhost\n::1 localhost\n%s %s\n", w.sandbox.IPv4, w.pod.Name),
			"etc/resolv.conf":                   []byte(podnet.ResolvConf(w.pod.Namespace)),
			"etc/ssl/certs/ca-certificates.crt": w.TrustedRoots,
		},
	}
	for target, source := range image.Files {
		plan.Mounts = append(plan.Mounts, mount{Source: source, Target: target, ReadOnly: true})
	}
	program := container.Command
	if len(program) == 0 {
		program = image.Entrypoint
	}
	for _, argument := range slices.Concat(program, container.Args) {
		plan.Arguments = append(plan.Arguments, environment.expand(argument))
	}
	for _, wanted := range container.VolumeMounts {
		source := w.path("volumes", wanted.Name, wanted.SubPath)
		plan.Mounts = append(plan.Mounts, mount{Source: source, Target: wanted.MountPath, ReadOnly: wanted.ReadOnly})
	}
	plan.Privileges, err = planPrivileges(w.pod.Spec.SecurityContext, container.SecurityContext)
	return plan, err
}

// planPrivileges assumes an image whose user is root, as Tailscale's is.
func planPrivileges(pod *corev1.PodSecurityContext, container *corev1.SecurityContext) (privileges, error) {
	pod, container = cmp.Or(pod, &corev1.PodSecurityContext{}), cmp.Or(container, &corev1.SecurityContext{})
	planned := privileges{
		All:          ptr.Deref(container.Privileged, false),
		User:         int(ptr.Deref(cmp.Or(container.RunAsUser, pod.RunAsUser), 0)),
		Group:        int(ptr.Deref(cmp.Or(container.RunAsGroup, pod.RunAsGroup), 0)),
		NoEscalation: !ptr.Deref(container.AllowPrivilegeEscalation, true),
		ReadOnlyRoot: ptr.Deref(container.ReadOnlyRootFilesystem, false),
	}
	if planned.User == 0 && ptr.Deref(cmp.Or(container.RunAsNonRoot, pod.RunAsNonRoot), false) {
		return privileges{}, errors.New("runAsNonRoot is set, but the image runs as root")
	}
	changes := ptr.Deref(container.Capabilities, corev1.Capabilities{})
	for name, number := range capabilities {
		byDefault := name != "NET_ADMIN" && !slices.Contains(changes.Drop, name) && !slices.Contains(changes.Drop, "ALL")
		if byDefault || slices.Contains(changes.Add, name) {
			planned.Capabilities = append(planned.Capabilities, number)
		}
	}
	return planned, nil
}
