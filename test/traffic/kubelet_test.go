//go:build traffic && linux

package traffic

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// The router's tests rely on the test kubelet to treat a native sidecar as Kubernetes does.
func TestKubeletOrdersSidecars(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "sidecars")
	object := w.Apply(t, `
apiVersion: v1
kind: Pod
metadata: {namespace: sidecars, name: ordered}
spec:
  initContainers:
  - name: sidecar
    image: %[1]s
    restartPolicy: Always
    command: [sh, -c, "trap 'echo step: sidecar ends; exit' TERM; sleep 1; echo step: sidecar starts; echo-server & wait"]
    startupProbe: {tcpSocket: {port: 8080}, periodSeconds: 1, failureThreshold: 60}
  containers:
  - name: main
    image: %[1]s
    command: [sh, -c, "trap 'sleep 1; echo step: main ends; exit' TERM; echo step: main starts; sleep 600 & wait"]
  - {name: second, image: %[1]s, command: [sh, -c, "trap exit TERM; sleep 600 & wait"]}
`, world.EchoImage)
	var pod *corev1.Pod
	awaitReady := func(restarts int32) {
		world.Eventually(t, "the Pod is ready", func() (err error) {
			pod, err = w.Kube.CoreV1().Pods("sidecars").Get(t.Context(), "ordered", metav1.GetOptions{})
			if err != nil || len(pod.Status.InitContainerStatuses) == 0 {
				return errors.Join(err, errors.New("the sidecar has no status"))
			}
			return errors.Join(world.Equal(pod.Status.Conditions[0].Status, corev1.ConditionTrue),
				world.Equal(pod.Status.InitContainerStatuses[0].RestartCount, restarts))
		})
	}
	awaitReady(0)
	world.Must(t, node.CrashContainer(pod, "sidecar"))
	awaitReady(1)
	object.Delete(t)

	log, err := os.ReadFile(filepath.Join(site.Logs, "pod-sidecars-ordered.log"))
	world.Must(t, err)
	steps := strings.ReplaceAll(strings.Join(regexp.MustCompile(`step: .*`).FindAllString(string(log), -1), ", "), "step: ", "")
	world.Must(t, world.Equal(steps, "sidecar starts, main starts, sidecar starts, main ends, sidecar ends"))
}
