//go:build e2e

package e2e

import (
	"errors"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// serviceMonitorCRD stands in for the Prometheus operator's, and checks no field.
const serviceMonitorCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: servicemonitors.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: ServiceMonitor, plural: servicemonitors}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}`

const monitoredGroup = `
apiVersion: tailscale.com/v1alpha1
kind: ProxyClass
metadata: {name: watched}
spec: {metrics: {enable: true, serviceMonitor: {labels: {release: prometheus}, enable: true}}}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: ingress}
spec: {type: ingress, replicas: 1, proxyClass: watched}`

func TestServiceMonitorFollowsTheClassOnceOptedIn(t *testing.T) {
	ctx, stack := t.Context(), cluster.New(t, cluster.Options{})
	cluster.Must(t, stack.Apply(ctx, serviceMonitorCRD))
	cluster.Must(t, stack.Syncer.Install(ctx, stack.ControlPlane, func(manifest string) string {
		const sibling = "    - apiVersion: policy/v1\n"
		return strings.ReplaceAll(manifest, sibling,
			"    - {apiVersion: monitoring.coreos.com/v1, resource: servicemonitors, updateStrategy: {method: InPlace}}\n"+sibling)
	}))
	monitors := stack.Client.Resource(workload.ServiceMonitors).Namespace(cluster.ProxyNamespace)

	cluster.Must(t, stack.Apply(ctx, monitoredGroup))
	cluster.Must(t, cluster.Eventually(ctx, 2*time.Minute, func() error {
		monitor, err := monitors.Get(ctx, "ingress-metrics", metav1.GetOptions{})
		if err == nil && monitor.GetLabels()["release"] != "prometheus" {
			return errors.New("the ServiceMonitor lacks the class's label")
		}
		return err
	}))

	cluster.Must(t, stack.Apply(ctx, strings.Replace(monitoredGroup, "enable: true}}}", "enable: false}}}", 1)))
	cluster.Must(t, cluster.Eventually(ctx, time.Minute, func() error {
		if _, err := monitors.Get(ctx, "ingress-metrics", metav1.GetOptions{}); !apierrors.IsNotFound(err) {
			return errors.Join(errors.New("the ServiceMonitor is still there"), err)
		}
		return nil
	}))
}
