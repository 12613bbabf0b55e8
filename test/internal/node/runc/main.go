// Confined-runc is runc for a node that must leave its machine alone. Whatever
// a container asks for, it gets /sys, the cgroups and the machine-wide parts of
// /proc only to read. It takes runc's arguments, and finds runc on PATH.
package main

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
)

func main() {
	arguments := os.Args[1:]
	if at := slices.Index(arguments, "--bundle"); at >= 0 {
		if err := rewrite(filepath.Join(arguments[at+1], "config.json")); err != nil {
			log.Fatal(err)
		}
	}
	runc, err := exec.LookPath("runc")
	if err != nil {
		log.Fatal(err)
	}
	// In rootless mode runc tolerates having no cgroup.
	log.Fatal(syscall.Exec(runc, append([]string{runc, "--rootless=true"}, arguments...), os.Environ()))
}

// rewrite edits untyped JSON, so that fields of any version of the format survive.
func rewrite(file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var spec map[string]any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&spec); err != nil {
		return err
	}
	confine(spec)
	if text, err = json.Marshal(spec); err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o600)
}

func confine(spec map[string]any) {
	for _, entry := range spec["mounts"].([]any) {
		if mount := entry.(map[string]any); mount["type"] == "sysfs" || mount["type"] == "cgroup" {
			mount["options"] = []string{"nosuid", "noexec", "nodev", "ro"}
		}
	}
	linux := spec["linux"].(map[string]any)
	paths, _ := linux["readonlyPaths"].([]any)
	paths = append(paths, "/proc/bus", "/proc/fs", "/proc/irq", "/proc/sysrq-trigger")
	settings, _ := filepath.Glob("/proc/sys/*") // The pattern is well formed.
	for _, folder := range settings {
		if folder != "/proc/sys/net" { // That one belongs to the Pod, and the proxies write it.
			paths = append(paths, folder)
		}
	}
	linux["readonlyPaths"] = paths
}
