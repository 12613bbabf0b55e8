//go:build e2e && linux

package switching

import (
	"errors"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// stockConditions are those by which either operator says that an object works.
var stockConditions = map[*kinds.Kind]string{
	kinds.Tailnet:   "TailnetReady",
	kinds.Connector: "ConnectorReady",
	kinds.PeerRelay: "PeerRelayReady",
	kinds.Recorder:  "RecorderReady",
	kinds.DNSConfig: "NameserverReady",
}

// applyEverything applies one or more of each stock kind, and waits until they work.
func (w *world) applyEverything() {
	w.Helper()
	w.ok(w.plane.ApplyFiles(w.Context(), "testdata/stock.yaml"))
	// The stock operator may never call an egress Service ready that came before its group.
	w.awaitGroups(tailscale.ConditionGroupReady, reasons.GroupReady)
	w.applyApps("shop", "")
	manifest := strings.ReplaceAll(must(cluster.ReadManifests("testdata/kinds.yaml"))(w.T), `"LOGIN"`, w.otherLogin)
	w.ok(w.plane.Apply(w.Context(), manifest))
	w.awaitEverything()
}

func (w *world) awaitEverything() {
	w.Helper()
	w.awaitGroups(tailscale.ConditionGroupReady, reasons.GroupReady)
	w.eventually("waiting for every kind", func() error {
		w.playTheCloud()
		return errors.Join(w.checkCustomResources(), w.checkStandalones(), w.checkRecords(), w.checkApps("shop", stockEgressReady))
	})
}

// playTheCloud gives the relays' load balancers an address, and calls the nameserver ready.
// No controller acts on Deployments here, as both operators have one.
func (w *world) playTheCloud() {
	if nameserver := get[appsv1.Deployment](w, kube.Deployments, cluster.ProxyNamespace, "nameserver"); nameserver != nil &&
		nameserver.Status.ObservedGeneration != nameserver.Generation {
		status := fmt.Sprintf(`{"status":{"observedGeneration":%d,"replicas":1,"readyReplicas":1}}`, nameserver.Generation)
		w.patch(kube.Deployments, nameserver.Namespace, nameserver.Name, status, "status")
	}
	for _, service := range list[corev1.Service](w, kube.Services, cluster.ProxyNamespace, names.LabelParentType+"=peerrelay") {
		if len(service.Status.LoadBalancer.Ingress) == 0 {
			w.patch(kube.Services, service.Namespace, service.Name, `{"status":{"loadBalancer":{"ingress":[{"ip":"203.0.113.7"}]}}}`, "status")
		}
	}
}

func (w *world) checkCustomResources() error {
	for kind, condition := range stockConditions {
		for _, object := range list[kinds.Object](w, kind.StockResource(), "", "") {
			if !meta.IsStatusConditionTrue(object.Status.Conditions, condition) {
				return fmt.Errorf("%s %s has %v", kind.Name, object.Name, object.Status.Conditions)
			}
		}
	}
	return nil
}

func (w *world) checkStandalones() error {
	for _, ingress := range list[networkingv1.Ingress](w, kube.Ingresses, "solo", "") {
		if !servesHTTPS(ingress) {
			return fmt.Errorf("ingress %s is not ready: %v", ingress.Name, ingress.Annotations)
		}
	}
	for _, service := range list[corev1.Service](w, kube.Services, "solo", "") {
		if service.Name != "backend" && !meta.IsStatusConditionTrue(service.Status.Conditions, "TailscaleProxyReady") {
			return fmt.Errorf("service %s is not ready: %v", service.Name, service.Status.Conditions)
		}
	}
	return nil
}

func (w *world) checkRecords() error {
	records := get[corev1.ConfigMap](w, kube.ConfigMaps, cluster.ProxyNamespace, "dnsrecords")
	for _, name := range []string{"shop-remote", "solo-remote", "solo-inside-ingress"} {
		if records == nil || !strings.Contains(records.Data["records.json"], `"`+name+`.example.ts.net"`) {
			return fmt.Errorf("%s has no DNS record", name)
		}
	}
	return nil
}

// deleteEverything waits until neither the cluster nor the tailnet has anything left of it.
func (w *world) deleteEverything() {
	w.Helper()
	timeout := "--timeout=" + patience.String()
	// The stock operator can't clean up after a name whose group has gone, nor after a device whose Tailnet has.
	for _, namespace := range []string{"shop", "solo"} {
		w.mustRun("kubectl", "delete", timeout, "-n", namespace, "--all", "ingresses,services,proxygrouppolicies")
	}
	w.mustRun("kubectl", "delete", timeout, "--all", "proxygroups.tailscale.com,connectors,peerrelays,recorders,dnsconfigs")
	w.mustRun("kubectl", "delete", timeout, "--all", "tailnets,proxyclasses.tailscale.com")
	w.eventually("waiting for the last objects and devices to go", func() error {
		for _, resource := range []schema.GroupVersionResource{kube.StatefulSets, kube.Deployments, kube.Pods, kube.Services, kube.ConfigMaps,
			kube.Secrets, kube.Roles} {
			for _, object := range list[metav1.PartialObjectMetadata](w, resource, cluster.ProxyNamespace, names.LabelSecretType+"!=certs") {
				if madeByAnOperator(object) {
					return fmt.Errorf("%s is left", kube.Describe(object.Kind, object))
				}
			}
		}
		if devices, services := w.tailnet.Devices(), w.tailnet.Services(); len(devices) > 1 || len(services) > 0 {
			return fmt.Errorf("the tailnet has %v and %v", devices, services)
		}
		return nil
	})
}

// lastingValues returns what must not change in the objects of kinds.yaml.
func (w *world) lastingValues() map[string]string {
	values := map[string]string{}
	for _, service := range list[corev1.Service](w, kube.Services, "solo", "") {
		values["Service "+service.Name] = service.Spec.ExternalName
	}
	for _, service := range list[corev1.Service](w, kube.Services, cluster.ProxyNamespace,
		names.LabelParentType+" in (nameserver,peerrelay,ingress,connector)") {
		values["Service "+service.Name] = fmt.Sprint(service.UID, service.Spec.ClusterIP)
	}
	for _, pod := range list[corev1.Pod](w, kube.Pods, cluster.ProxyNamespace, "app.kubernetes.io/instance=recorder") {
		values["Pod "+pod.Name] = fmt.Sprint(pod.UID, pod.DeletionTimestamp)
	}
	for _, set := range list[appsv1.StatefulSet](w, kube.StatefulSets, cluster.ProxyNamespace, "app.kubernetes.io/instance=recorder") {
		values["StatefulSet "+set.Name] = set.Status.UpdateRevision
	}
	for _, secret := range list[corev1.Secret](w, kube.Secrets, cluster.ProxyNamespace, names.LabelParentType+"=ingress") {
		for key, content := range secret.Data {
			if strings.HasSuffix(key, ".crt") {
				values["certificate "+key] = names.Digest(16, string(content))
			}
		}
	}
	return values
}

// storeCertificate does what a standalone Ingress's proxy does at its first request.
func (w *world) storeCertificate() {
	for _, secret := range list[corev1.Secret](w, kube.Secrets, cluster.ProxyNamespace, names.LabelParent+"=public") {
		w.patch(kube.Secrets, cluster.ProxyNamespace, secret.Name, `{"stringData":{"solo-public.example.ts.net.crt":"issued"}}`)
	}
}

func madeByAnOperator(object metav1.Object) bool {
	return object.GetLabels()[names.LabelManaged] == "true" || object.GetLabels()["app.kubernetes.io/name"] == "recorder"
}
