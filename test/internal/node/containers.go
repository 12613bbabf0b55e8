//go:build linux

package node

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// Signal sends a signal such as SIGKILL to the first container of a Pod, behind the kubelet's back.
func (n *Node) Signal(t testing.TB, namespace, name, signal string) {
	t.Helper()
	pod, err := n.Kube.CoreV1().Pods(namespace).Get(t.Context(), name, metav1.GetOptions{})
	world.Must(t, err)
	_, container, _ := strings.Cut(pod.Status.ContainerStatuses[0].ContainerID, "://")
	_, err = output(ctr(t.Context(), "tasks", "kill", "--signal="+signal, container))
	world.Must(t, err)
}

// Tag gives an image of the node's a second name. Both are Docker Hub's.
func (n *Node) Tag(t testing.TB, image, name string) {
	t.Helper()
	_, err := output(ctr(t.Context(), "images", "tag", "docker.io/"+image, "docker.io/"+name))
	world.Must(t, err)
}
