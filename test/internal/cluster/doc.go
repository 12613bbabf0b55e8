// Package cluster runs tailsyncer on a real Kubernetes control plane, as plain
// processes on loopback.
//
// [New] and [Start] bring up the whole [Stack]. Its layers also work alone:
// [ControlPlane], [TailnetAPI], [Syncer], [Metacontroller] and [Kubelet].
// Every program is a [Process], which logs to a file and dies with its parent.
package cluster
