//go:build headscale && linux

package headscale

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

const noServices = "TailscaleServicesNotOffered"

// awaitOnlyReason waits until an object's status annotation has one reason and no other, with a text.
func awaitOnlyReason(t *testing.T, object world.Object, reason, text string) {
	t.Helper()
	world.Eventually(t, object.GetName()+" reports only "+reason, func() error {
		live, err := object.Read(t.Context())
		if err != nil {
			return err
		}
		status := live.GetAnnotations()[names.AnnotationStatus]
		if !strings.HasPrefix(status, reason+": ") || strings.Contains(strings.TrimSpace(status), "\n") || !strings.Contains(status, text) {
			return errors.New("it has " + status)
		}
		return nil
	})
}

// checkAPIIsWell fails the test if the syncer has ever taken an answer for an outage, or says that the API fails.
func checkAPIIsWell(t *testing.T) {
	t.Helper()
	response, err := http.Get("http://" + metricsAddress + "/metrics")
	world.Must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	world.Must(t, err)

	asked := false
	for line := range strings.Lines(string(body)) {
		asked = asked || strings.Contains(line, `operation="get_service"`) && strings.Contains(line, `result="not_found"`)
		failing := strings.HasPrefix(line, "tailsyncer_api_failing") || strings.Contains(line, `result="unavailable"`)
		if failing && !strings.HasSuffix(line, " 0\n") {
			t.Errorf("the metrics have %s", line)
		}
	}
	if !asked {
		t.Errorf("the metrics show no call about a Tailscale Service:\n%s", body)
	}
}

func TestNamesOnAGroupGetOneReasonAndHoldNothingUp(t *testing.T) {
	t.Parallel()
	group := w.ApplyGroup(t, "ingress", "ingress", 1, "first")
	apiServer := w.Apply(t, `
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: api}
spec: {type: kube-apiserver, replicas: 1, kubeAPIServer: {mode: noauth}}
`)
	// Three names that failed would open the breaker.
	var sources []world.Object
	for i, expose := range []func(testing.TB, string, string, ...string) world.Object{w.Ingress, w.Ingress, w.LoadBalancer} {
		namespace := fmt.Sprint("grouped-", i)
		w.UseNamespace(t, namespace)
		sources = append(sources, expose(t, namespace, "ingress"))
	}
	for _, source := range sources {
		awaitOnlyReason(t, source, noServices, "dedicated proxy")
	}
	apiServer.AwaitStatus(t, noServices)

	// A device is not given up for such a group.
	w.UseNamespace(t, "moving")
	moving := w.Apply(t, loadBalancer, "moving", "tailscale.com/hostname: moving")
	w.AwaitEcho(t, w.FromTailnet, "http://"+fqdn("moving")+":5432", "app")
	id := deviceCalled(t, "moving").NodeID
	w.Apply(t, loadBalancer, "moving", "tailscale.com/hostname: moving, tailscale.com/proxy-group: ingress")
	awaitOnlyReason(t, moving, noServices, "dedicated proxy")
	world.Consistently(t, "the device carries on", func() error {
		_, echoErr := w.Echo(t.Context(), w.FromTailnet, "http://"+fqdn("moving")+":5432")
		_, deviceErr := api.Device(t.Context(), id)
		return errors.Join(echoErr, deviceErr)
	})

	for _, source := range sources {
		source.Delete(t)
	}
	deleteWithDevice(t, moving, "moving")
	deleteWithDevice(t, apiServer, "api-0")
	deleteWithDevice(t, group, "ingress-0")
	for _, hostname := range []string{"grouped-0", "grouped-1", "grouped-2", "moving", "api"} {
		w.VIPService(hostname).AwaitGone(t)
	}
	checkAPIIsWell(t)
}

func TestFunnelGetsOneReasonAndServesNothing(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "public")
	source := w.Apply(t, ingress, "public", `tailscale.com/funnel: "true"`, "")
	awaitOnlyReason(t, source, "HTTPSNotEnabled", "which Funnel needs")
	const name = "public-app-ingress"
	world.Consistently(t, "neither port answers", func() error {
		return errors.Join(world.Unreachable(t.Context(), w.FromTailnet, fqdn(name)+":80"),
			world.Unreachable(t.Context(), w.FromTailnet, fqdn(name)+":443"))
	})
	deleteWithDevice(t, source, name)
}
