//go:build traffic && linux

package traffic

import (
	"errors"
	"slices"
	"testing"

	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// TestAvailability is not parallel, so its cases end before the other tests begin. Together they would
// leave a small machine so busy that a single request took seconds, and that would pass for an outage.
func TestAvailability(t *testing.T) {
	t.Run("killed", testNamesStayServedWhenAReplicaIsKilled)
	t.Run("rollout", testNamesStayServedWhileTheGroupRolls)
	t.Run("move", testNameStaysServedWhileItsIngressMoves)
	t.Run("drain", testADrainWaitsUntilAnotherReplicaServes)
	t.Run("lost Node", testAStuckPodStopsARolloutButNotAReplacement)
	t.Run("egress rollout", testEgressLosesNoConnectionWhileTheGroupRolls)
	t.Run("two clusters", testTwoClustersFailOver)
	t.Run("change during a login", testAChangeThatArrivesDuringALoginIsNotLost)
	t.Run("control outage", testReplicaThatStartsCutOffStaysTheSameDevice)
	t.Run("long connections", testLongConnectionsOutliveChangesButNotTheirReplica)
}

func testNamesStayServedWhenAReplicaIsKilled(t *testing.T) {
	t.Parallel()
	w.ApplyGroup(t, "killed", "ingress", 2, "first")
	stop := w.ServeBothKinds(t, "killed")

	for ordinal, replica := range w.Pods("killed") {
		if ordinal > 0 {
			world.OutlastPaths()
		}
		w.Control.Prefer("svc:killed-web", replica.Name)
		w.Control.Prefer("svc:killed-tcp", replica.Name)
		world.Must(t, node.Crash(replica))
		// As it starts, a proxy advertises what it used to serve, and then clears
		// its serve config to load it afresh. Only a ready one is past that.
		world.Eventually(t, replica.Name+" has restarted", func() error {
			return world.Equal(w.Pods("killed")[ordinal].Status.ContainerStatuses[0].RestartCount > 0, true)
		})
		w.AwaitReplicas(t, "killed", 2)
		w.AwaitBothKinds(t, "killed")
	}
	stop()
}

func testNamesStayServedWhileTheGroupRolls(t *testing.T) {
	t.Parallel()
	w.UseGroup(t, "rolled", "ingress", 2)
	stop := w.ServeBothKinds(t, "rolled")

	w.Roll(t, "rolled", "ingress")
	w.AwaitBothKinds(t, "rolled")
	stop()
	world.Must(t, world.Equal(w.Authority.Issued(w.FQDN("rolled-web")), 1))
}

func testNameStaysServedWhileItsIngressMoves(t *testing.T) {
	useSharedIngress(t, "moved")
	w.UseGroup(t, "destination", "ingress", 1)
	w.Ingress(t, "moved", sharedIngress)
	url := "https://" + w.FQDN("moved")
	w.AwaitHosts(t, "moved", "ingress-0", "ingress-1")
	w.AwaitEcho(t, w.FromTailnet, url, "app")
	addresses, issued := w.AddressesOf("moved"), w.Certificate(t, "moved")

	stop := w.KeepServed(t, "moved", url)
	release := node.HoldVolumes("destination-0")
	w.Ingress(t, "moved", "destination")
	world.Consistently(t, "the old group serves while the new one can't", func() error {
		return world.Equal(len(w.Control.Routing("svc:moved").Hosts), 2)
	})
	release()
	w.AwaitHosts(t, "moved", "destination-0")
	world.Eventually(t, "requests pass through the new group", func() error {
		account, err := w.Echo(t.Context(), w.FromTailnet, url)
		return errors.Join(err, world.Equal(account.Client, w.Pods("destination")[0].Status.PodIP))
	})
	stop()
	world.Must(t, world.Equal(slices.Equal(w.AddressesOf("moved"), addresses), true))
	world.Must(t, world.Equal(w.Certificate(t, "moved"), issued))
}

func TestDeletionDrainsBeforeItReleases(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "deleted")
	group := w.UseGroup(t, "drained", "ingress", 1)
	doomed := w.Ingress(t, "deleted", "drained")
	url := "https://" + w.FQDN("deleted")
	w.AwaitEcho(t, w.FromTailnet, url, "app")
	address := w.AddressesOf("deleted")[0]

	release := node.HoldVolumes("drained-0")
	doomed.StartDeleting(t)
	w.VIPService("deleted").AwaitStatus(t, "Draining")
	world.Consistently(t, "the name works while a replica advertises it", func() error {
		_, requestErr := w.Echo(t.Context(), w.FromTailnet, url)
		_, readErr := doomed.Read(t.Context())
		return errors.Join(requestErr, readErr)
	})
	release()
	doomed.AwaitGone(t)
	world.Must(t, world.Equal(len(w.AddressesOf("deleted")), 0))
	world.Eventually(t, "the address is dead", func() error { return world.Unreachable(t.Context(), w.FromTailnet, address+":443") })

	device := deviceID(t, "drained-0")
	w.CheckNoRestarts(t, "drained")
	group.Delete(t)
	if _, exists := w.Tailnet.Device(device); exists {
		t.Error("the group's device outlived it")
	}
}

func TestReplicaWhoseDeviceWasDeletedLogsInAgain(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "returning")
	w.ApplyGroup(t, "evicted", "ingress", 1, "first")
	w.Ingress(t, "returning", "evicted")
	w.AwaitEcho(t, w.FromTailnet, "https://"+w.FQDN("returning"), "app")

	old := deviceID(t, "evicted-0")
	w.Tailnet.DeleteDevice(old)
	w.AwaitHosts(t, "returning")
	// A running proxy only keeps polling. It asks for a key when it next starts.
	world.Must(t, node.Crash(w.Pods("evicted")[0]))
	w.AwaitHosts(t, "returning", "evicted-0")
	w.AwaitEcho(t, w.FromTailnet, "https://"+w.FQDN("returning"), "app")
	world.Must(t, world.Equal(deviceID(t, "evicted-0") == old, false))
}

func deviceID(t *testing.T, replica string) string {
	t.Helper()
	return string(w.Secret(t, replica).Data[kubetypes.KeyDeviceID])
}
