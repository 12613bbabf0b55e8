//go:build linux

package node

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// livePodLogs is the kubelet's folder, from which it deletes the logs of Pods that are gone.
const livePodLogs = "kubelet-pods"

// keepPodLogs links each container's log into dir/pods, where it outlives the Pod.
func keepPodLogs(ctx context.Context, dir string) {
	live, kept := filepath.Join(dir, livePodLogs)+"/", filepath.Join(dir, "pods")
	_ = os.Mkdir(kept, 0o755) // Logs are a courtesy, and never fail a test.
	for ctx.Err() == nil {
		logs, _ := filepath.Glob(live + "*/*/*.log")
		for _, log := range logs {
			_ = os.Link(log, filepath.Join(kept, strings.ReplaceAll(strings.TrimPrefix(log, live), "/", "_")))
		}
		time.Sleep(time.Second)
	}
}

// describe writes down the state that the test left.
func (n *Node) describe() {
	for file, script := range map[string]string{
		"events.txt": "kubectl get events --all-namespaces --sort-by=.lastTimestamp",
		"objects.yaml": "kubectl get -n tailscale -o yaml pods,configmaps,roles; " +
			"kubectl get -A -o yaml ingresses,proxygroups.tailscale.com,vipservices",
	} {
		text, _ := output(n.shell(context.Background(), n.Dir, script)) // A kind may not be installed.
		_ = os.WriteFile(filepath.Join(n.Dir, file), []byte(text), 0o644)
	}
}
