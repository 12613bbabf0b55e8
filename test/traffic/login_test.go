//go:build traffic && linux

package traffic

import (
	"testing"

	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

func testReplicaThatStartsCutOffStaysTheSameDevice(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "cut-off")
	group := w.ApplyGroup(t, "stranded", "ingress", 1, "first")
	w.Ingress(t, "cut-off", "stranded")
	w.AwaitEcho(t, w.FromTailnet, "https://"+w.FQDN("cut-off"), "app")
	device := deviceID(t, "stranded-0")

	reconnect := w.Control.CutOff("stranded-0")
	world.Must(t, node.Crash(w.Pods("stranded")[0]))
	world.Eventually(t, "the proxy asks for a new key", func() error {
		_, asking := w.Secret(t, "stranded-0").Data[kubetypes.KeyReissueAuthkey]
		return world.Equal(asking, true)
	})
	group.AwaitStatus(t, "keeps its device")
	reconnect()

	// The startup probe ends its wait.
	w.AwaitReplicas(t, "stranded", 1)
	w.AwaitEcho(t, w.FromTailnet, "https://"+w.FQDN("cut-off"), "app")
	world.Must(t, world.Equal(deviceID(t, "stranded-0"), device))
}
