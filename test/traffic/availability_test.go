//go:build traffic && linux

package traffic

import (
	"errors"
	"slices"
	"testing"

	"tailscale.com/kube/kubetypes"
)

func TestNamesStayServedWhenAReplicaIsKilled(t *testing.T) {
	t.Parallel()
	applyGroup(t, "killed", "ingress", 2, "first")
	stop := serveBothKinds(t, "killed")

	for ordinal, replica := range pods("killed") {
		coordination.Prefer("svc:killed-web", replica.Name)
		coordination.Prefer("svc:killed-tcp", replica.Name)
		must(t, node.Crash(replica))
		// As it starts, a proxy advertises what it used to serve, and then clears
		// its serve config to load it afresh. Only a ready one is past that.
		eventually(t, replica.Name+" has restarted", func() error {
			return equal(pods("killed")[ordinal].Status.ContainerStatuses[0].RestartCount > 0, true)
		})
		awaitReplicas(t, "killed", 2)
		awaitBothKinds(t, "killed")
	}
	stop()
}

func TestNamesStayServedWhileTheGroupRolls(t *testing.T) {
	t.Parallel()
	useGroup(t, "rolled", "ingress", 2)
	stop := serveBothKinds(t, "rolled")

	roll(t, "rolled", "ingress")
	awaitBothKinds(t, "rolled")
	stop()
	must(t, equal(authority.Issued(fqdn("rolled-web")), 1))
}

// serveBothKinds puts an Ingress and a Service on a group, and watches over them.
func serveBothKinds(t *testing.T, group string) (stop func()) {
	t.Helper()
	web, tcp := group+"-web", group+"-tcp"
	useNamespace(t, web)
	useNamespace(t, tcp)
	ingress(t, web, group)
	loadBalancer(t, tcp, group)
	awaitBothKinds(t, group)
	stopWeb, stopTCP := keepServed(t, web, "https://"+fqdn(web)), keepServed(t, tcp, "http://"+fqdn(tcp))
	return func() {
		t.Helper()
		stopWeb()
		stopTCP()
	}
}

func awaitBothKinds(t *testing.T, group string) {
	t.Helper()
	for scheme, hostname := range map[string]string{"https://": group + "-web", "http://": group + "-tcp"} {
		awaitHosts(t, hostname, group+"-0", group+"-1")
		awaitEcho(t, fromTailnet, scheme+fqdn(hostname), "app")
	}
}

func TestNameStaysServedWhileItsIngressMoves(t *testing.T) {
	useSharedIngress(t, "moved")
	useGroup(t, "destination", "ingress", 1)
	ingress(t, "moved", sharedIngress)
	url := "https://" + fqdn("moved")
	awaitHosts(t, "moved", "ingress-0", "ingress-1")
	awaitEcho(t, fromTailnet, url, "app")
	addresses, issued := addressesOf("moved"), certificate(t, "moved")

	stop := keepServed(t, "moved", url)
	release := node.HoldVolumes("destination-0")
	ingress(t, "moved", "destination")
	consistently(t, "the old group serves while the new one can't", func() error {
		return equal(len(coordination.Routing("svc:moved").Hosts), 2)
	})
	release()
	awaitHosts(t, "moved", "destination-0")
	eventually(t, "requests pass through the new group", func() error {
		account, err := echo(t.Context(), fromTailnet, url)
		return errors.Join(err, equal(account.Client, pods("destination")[0].Status.PodIP))
	})
	stop()
	must(t, equal(slices.Equal(addressesOf("moved"), addresses), true))
	must(t, equal(certificate(t, "moved"), issued))
}

func TestDeletionDrainsBeforeItReleases(t *testing.T) {
	t.Parallel()
	useNamespace(t, "deleted")
	group := useGroup(t, "drained", "ingress", 1)
	doomed := ingress(t, "deleted", "drained")
	url := "https://" + fqdn("deleted")
	awaitEcho(t, fromTailnet, url, "app")
	address := addressesOf("deleted")[0]

	release := node.HoldVolumes("drained-0")
	doomed.startDeleting(t)
	vipService("deleted").awaitStatus(t, "Draining")
	consistently(t, "the name works while a replica advertises it", func() error {
		_, requestErr := echo(t.Context(), fromTailnet, url)
		_, readErr := doomed.read(t.Context())
		return errors.Join(requestErr, readErr)
	})
	release()
	doomed.awaitGone(t)
	must(t, equal(len(addressesOf("deleted")), 0))
	eventually(t, "the address is dead", func() error { return unreachable(t.Context(), fromTailnet, address+":443") })

	device := deviceID(t, "drained-0")
	checkNoRestarts(t, "drained")
	group.delete(t)
	if _, exists := tailnet.Device(device); exists {
		t.Error("the group's device outlived it")
	}
}

func TestReplicaWhoseDeviceWasDeletedLogsInAgain(t *testing.T) {
	t.Parallel()
	useNamespace(t, "returning")
	applyGroup(t, "evicted", "ingress", 1, "first")
	ingress(t, "returning", "evicted")
	awaitEcho(t, fromTailnet, "https://"+fqdn("returning"), "app")

	old := deviceID(t, "evicted-0")
	tailnet.DeleteDevice(old)
	awaitHosts(t, "returning")
	// A running proxy only keeps polling. It asks for a key when it next starts.
	must(t, node.Crash(pods("evicted")[0]))
	awaitHosts(t, "returning", "evicted-0")
	awaitEcho(t, fromTailnet, "https://"+fqdn("returning"), "app")
	must(t, equal(deviceID(t, "evicted-0") == old, false))
}

func deviceID(t *testing.T, replica string) string {
	t.Helper()
	return string(secret(t, replica).Data[kubetypes.KeyDeviceID])
}
