package model

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
)

// nameserverObjects are the names of what a DNSConfig runs on, by kind.
var nameserverObjects = map[string]string{"Service": "nameserver", "Deployment": "nameserver", "ConfigMap": "dnsrecords"}

func TestEveryHistoryLeavesTheNameserverItsAddressAndTheRightRecords(t *testing.T) {
	records := 0
	checkOwnProxies(t, func(o ownProxies, steps []uint64) {
		o.apply(o.key("DNSConfig", "", "ts-dns"), `{"spec": {"nameserver": {}}}`)
		o.settleAndEarn()
		address := o.clusterIP(proxyNamespace, "nameserver")

		o.play(steps, o.loseNameserverObject, o.loseNameserverObject, o.lagNameserver)

		if now := o.clusterIP(proxyNamespace, "nameserver"); now == "" || now != address {
			o.must(o.errorf("the nameserver has the address %q, and had %q", now, address))
		}
		got, want := o.records(), o.wantedRecords()
		if !maps.Equal(got, want) {
			o.must(o.errorf("the records are %v, want %v", got, want))
		}
		records += len(got)
	})
	if records == 0 {
		t.Error("no history ended with a record, and so they show nothing")
	}
}

func (o ownProxies) loseNameserverObject() {
	kind := pick(o.world, []string{"Service", "Deployment", "ConfigMap"})
	if key := o.key(kind, proxyNamespace, nameserverObjects[kind]); o.server.Get(key) != nil {
		o.delete(key, metav1.DeletePropagationBackground)
	}
}

func (o ownProxies) lagNameserver() { o.lagKind(pick(o.world, []string{"DNSConfig", "Deployment"})) }

// records returns the IPv4 addresses that the nameserver is given, by hostname.
func (o ownProxies) records() map[string]string {
	config := o.server.Get(o.key("ConfigMap", proxyNamespace, "dnsrecords"))
	if config == nil {
		o.must(o.errorf("the nameserver has no records file"))
	}
	var file struct{ IP4 map[string][]string }
	o.must(json.Unmarshal(fmt.Append(nil, config.Field("data", "records.json")), &file))
	records := map[string]string{}
	for fqdn, addresses := range file.IP4 {
		records[strings.TrimSuffix(fqdn, "."+embedded.DefaultSuffix)] = strings.Join(addresses, ",")
	}
	return records
}

// wantedRecords has none for an Ingress, nor for a Service with a proxy of its own.
func (o ownProxies) wantedRecords() map[string]string {
	want := map[string]string{}
	for s, hostname := range ownSlots {
		switch object, dedicated := o.server.Get(o.keyOf(s)), o.wantsDevice(s); {
		case object == nil:
		case dedicated && s.style == egress:
			want[hostname] = o.proxyPodIP(object)
		case !dedicated && s.style == balancer:
			want[hostname] = o.clusterIP(s.namespace, s.name)
		case !dedicated && s.style == egress:
			service, _, _ := strings.Cut(object.Annotations["tailsyncer.dev/external-name"], ".")
			want[hostname] = o.clusterIP(proxyNamespace, service)
		}
	}
	return want
}

func (o ownProxies) clusterIP(namespace, name string) (address string) {
	if service := o.server.Get(o.key("Service", namespace, name)); service != nil {
		address, _ = service.Field("spec", "clusterIP").(string)
	}
	return address
}

func (o ownProxies) proxyPodIP(source *apiserver.Object) (address string) {
	for _, pod := range o.list("Pod") {
		if pod.Labels["tailscale.com/parent-resource"] == source.Name && pod.Labels["tailscale.com/parent-resource-ns"] == source.Namespace {
			address, _ = pod.Field("status", "podIP").(string)
		}
	}
	return address
}
