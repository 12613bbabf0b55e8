package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
)

// The names are few, so that claims often meet.
const (
	handMadeName = "handmade"
	stockName    = "stock"
	egressGroup  = "out"
	apiGroup     = "api"
)

var (
	hostnames     = []string{"one", "two", "one", "two", "three", stockName, handMadeName}
	ingressGroups = []string{"red", "blue"}
	groupTypes    = map[string]string{"red": "ingress", "blue": "ingress", egressGroup: "egress", apiGroup: "kube-apiserver"}
	groupNames    = []string{"red", "blue", "red", "blue", egressGroup, apiGroup}
	propagations  = []metav1.DeletionPropagation{metav1.DeletePropagationBackground, metav1.DeletePropagationForeground,
		metav1.DeletePropagationOrphan}

	slots = []slot{
		{ingress, "blog", "web"}, {ingress, "blog", "admin"}, {ingress, "shop", "web"},
		{balancer, "blog", "db"}, {balancer, "shop", "db"}, {egress, "shop", "far"},
	}
)

type style string

const (
	ingress  style = "Ingress"
	balancer style = "LoadBalancer"
	egress   style = "ExternalName"
)

// slot is a place for a user's object.
type slot struct {
	style           style
	namespace, name string
}

// claim is what a user's object asks for. It has no group once the annotation is removed.
type claim struct {
	slot
	hostname, group, tags string
	port                  int
	plainHTTP             bool
}

func (c claim) String() string {
	return fmt.Sprintf("hostname=%s group=%s tags=%s port=%d http=%t", c.hostname, c.group, c.tags, c.port, c.plainHTTP)
}

func (c *cluster) key(kind, namespace, name string) apiserver.Key {
	resources := c.server.Resources()
	return resources[slices.IndexFunc(resources, func(r *apiserver.Resource) bool { return r.Kind == kind })].Key(namespace, name)
}

func (c *cluster) list(kind string) []*apiserver.Object {
	return c.server.Find(c.key(kind, "", "").Resource.Any())
}

func (c *cluster) keyOf(s slot) apiserver.Key {
	if s.style == ingress {
		return c.key("Ingress", s.namespace, s.name)
	}
	return c.key("Service", s.namespace, s.name)
}

// apply takes JSON, which is many times quicker to read than YAML.
func (c *cluster) apply(key apiserver.Key, format string, args ...any) {
	fields, err := apiserver.ParseFields(fmt.Appendf(nil, format, args...))
	c.must(err)
	_, err = c.server.Apply(key, "user", fields)
	c.must(err)
}

const backendManifest = `{"spec": {"ports": [{"name": "a", "port": 80}, {"name": "b", "port": 81}]}}`

// install adds what every history takes for granted.
func (c *cluster) install() {
	c.apply(c.key("IngressClass", "", "tailscale"), `{"spec": {"controller": "tailscale.com/ts-ingress"}}`)
	c.apply(c.key("ServiceAccount", proxyNamespace, "kube-apiserver-auth-proxy"), `{}`)
	for _, namespace := range []string{"blog", "shop"} {
		c.apply(c.key("Namespace", "", namespace), `{}`)
		c.apply(c.key("Service", namespace, "backend"), backendManifest)
		c.apply(c.key("EndpointSlice", namespace, "db"), `{
			"metadata": {"labels": {"kubernetes.io/service-name": "db"}},
			"addressType": "IPv4", "endpoints": [{"addresses": ["192.0.2.1"], "conditions": {"ready": true}}]}`)
	}
}

func (c *cluster) create(s slot) {
	wanted := claim{slot: s, hostname: pick(c.world, hostnames), group: ingressGroups[0], port: 80}
	if s.style == egress {
		wanted.group = egressGroup
	}
	c.put("create", wanted)
}

// someSlot prefers one that is in use.
func (c *cluster) someSlot() slot {
	first := c.between(0, len(slots)-1)
	for i := range 2 {
		if s := slots[(first+i)%len(slots)]; c.server.Get(c.keyOf(s)) != nil {
			return s
		}
	}
	return slots[first]
}

func (c *cluster) changeClaim() {
	s := c.someSlot()
	if c.server.Get(c.keyOf(s)) == nil {
		c.create(s)
		return
	}
	wanted := c.claims[s]
	change := pick(c.world, []string{"rename", "move", "rename", "move", "edit", "retag", "un-annotate"})
	switch change {
	case "rename":
		wanted.hostname = pick(c.world, hostnames)
	case "move":
		wanted.group = pick(c.world, []string{"blue", "red", "blue", "red", egressGroup})
	case "edit":
		wanted.port, wanted.plainHTTP = 161-wanted.port, c.oneIn(2)
	case "retag":
		wanted.tags = pick(c.world, []string{"tag:k8s", "tag:other"})
	default:
		wanted.group = ""
	}
	c.put(change, wanted)
}

func (c *cluster) put(verb string, wanted claim) {
	c.log("%s %s %s/%s: %s", verb, wanted.style, wanted.namespace, wanted.name, wanted)
	if old := c.claims[wanted.slot]; verb == "create" || old.hostname != wanted.hostname || old.group == "" || wanted.group == "" {
		delete(c.earned, wanted.slot)
	}
	c.claims[wanted.slot] = wanted
	c.certificates.askedBy[wanted.hostname] = append(c.certificates.askedBy[wanted.hostname], wanted.namespace)

	annotations := fmt.Sprintf(`"tailscale.com/tags": %q`, cmp.Or(wanted.tags, "tag:k8s"))
	if wanted.group != "" {
		annotations += fmt.Sprintf(`, "tailscale.com/proxy-group": %q`, wanted.group)
	}
	if wanted.plainHTTP && wanted.style == ingress {
		annotations += `, "tailscale.com/http-endpoint": "enabled"`
	}
	manifest := strings.Replace(manifests[wanted.style], "PATH", wanted.path(), 1)
	c.apply(c.keyOf(wanted.slot), manifest, annotations, wanted.hostname, wanted.port)
}

// path lets the two Ingresses of one namespace share most hostnames, and compete for one.
func (c claim) path() string {
	if c.name == "admin" && c.hostname != "two" {
		return "/admin"
	}
	return "/"
}

// manifests take further annotations, a hostname and a port.
var manifests = map[style]string{
	ingress: `{"metadata": {"annotations": {%s}}, "spec": {"ingressClassName": "tailscale", "tls": [{"hosts": [%q]}],
		"rules": [{"http": {"paths": [
			{"path": "PATH", "pathType": "Prefix", "backend": {"service": {"name": "backend", "port": {"number": %d}}}}]}}]}}`,
	balancer: `{"metadata": {"annotations": {%s, "tailscale.com/hostname": %q}},
		"spec": {"type": "LoadBalancer", "loadBalancerClass": "tailscale", "ports": [{"port": %d}]}}`,
	egress: `{"metadata": {"annotations": {%s, "tailscale.com/tailnet-fqdn": "%s.example.ts.net"}},
		"spec": {"type": "ExternalName", "externalName": "placeholder", "ports": [{"port": %d}]}}`,
}

func (c *cluster) deleteClaim() {
	s := c.someSlot()
	key := c.keyOf(s)
	if c.server.Get(key) == nil {
		c.create(s)
		return
	}
	delete(c.earned, s)
	c.delete(key, pick(c.world, propagations))
	if object := c.server.Get(key); object != nil && c.oneIn(4) {
		c.log("strip the finalizers of %s", key)
		draft := object.Draft()
		draft.Finalizers = nil
		_, err := c.server.Update(draft)
		c.must(err)
	}
}

func (c *cluster) delete(key apiserver.Key, propagation metav1.DeletionPropagation) {
	c.log("delete %s, propagation %s", key, propagation)
	c.must(c.server.Delete(key, metav1.DeleteOptions{PropagationPolicy: &propagation}))
}

func (c *cluster) changeGroup() {
	c.putGroup(pick(c.world, groupNames), pick(c.world, []int{1, 2, 1, 2, 0}))
}

func (c *cluster) putGroup(name string, replicas int) {
	c.log("apply ProxyGroup %s with %d replicas", name, replicas)
	c.apply(c.key("ProxyGroup", "", name), `{"spec": {"type": %q, "replicas": %d}}`, groupTypes[name], replicas)
}

// deleteGroup leaves orphaning to orphanGroup, since by itself that is a request to leave the proxies behind.
func (c *cluster) deleteGroup() {
	if groups := c.list("ProxyGroup"); len(groups) > 0 {
		propagation := pick(c.world, propagations[:2])
		c.tornDown = c.tornDown || propagation == metav1.DeletePropagationForeground
		c.delete(pick(c.world, groups).Key(), propagation)
	}
}

// meddle deletes something that was made for a user, and that must come back.
func (c *cluster) meddle() {
	hostname := pick(c.world, hostnames[:2])
	var key apiserver.Key
	switch pods := c.list("Pod"); c.between(1, 3) {
	case 1:
		key = c.key("Secret", proxyNamespace, hostname+"."+embedded.DefaultSuffix)
	default:
		if len(pods) == 0 {
			return
		}
		key = pick(c.world, pods).Key()
	}
	if c.server.Get(key) != nil {
		c.certificates.excuse(func() { c.delete(key, metav1.DeletePropagationBackground) })
	}
}
