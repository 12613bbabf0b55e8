package model

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
)

// apiServer is the style of the claim that a kube-apiserver group makes for itself.
const apiServer style = "kube-apiserver"

// standing is a claim on a hostname, by an object that is not being deleted.
type standing struct {
	claim
	object *apiserver.Object
}

func (s standing) fqdn() string { return s.hostname + "." + embedded.DefaultSuffix }

func (s standing) shownAddress() any {
	if s.style == apiServer {
		return s.object.Field("status", "url")
	}
	return s.object.Field("status", "loadBalancer", "ingress")
}

func (c *cluster) standingClaims() (claims []standing) {
	for _, s := range slots {
		if object := c.server.Get(c.keyOf(s)); object != nil && !object.Terminating() && s.style != egress && c.claims[s].group != "" {
			claims = append(claims, standing{c.claims[s], object})
		}
	}
	if group := c.server.Get(c.key("ProxyGroup", "", apiGroup)); group != nil && !group.Terminating() {
		claims = append(claims, standing{claim{slot: slot{style: apiServer}, hostname: apiGroup, group: apiGroup}, group})
	}
	return claims
}

func (c *cluster) claimed(hostname string) bool {
	return slices.ContainsFunc(c.standingClaims(), func(s standing) bool { return s.hostname == hostname })
}

// holds takes the cluster's word for who won a name: that depends on the order of events.
func (c *cluster) holds(s standing) bool {
	service := c.server.Get(c.key("VIPService", "", s.hostname))
	if service == nil || service.Terminating() || service.Field("spec", "phase") != "Bound" {
		return false
	}
	return strings.Contains(fmt.Sprint(service.Field("spec", "holder"), service.Field("spec", "parts")), string(s.object.UID))
}

// servedPaths returns the backend's port for each path of a name.
func (c *cluster) servedPaths(hostname string) map[string]any {
	paths := map[string]any{}
	routes, _ := c.server.Get(c.key("VIPService", "", hostname)).Field("spec", "offer", "web", "routes").([]any)
	for _, route := range routes {
		paths[route.(apiserver.Fields)["mount"].(string)] = route.(apiserver.Fields)["number"]
	}
	return paths
}

// canServe reports whether nothing stands in the way of a name's holder.
func (c *cluster) canServe(s standing) bool {
	service, exists := c.tailnet.Service("svc:" + s.hostname)
	if (s.style == apiServer || c.settings.Exclusive) && exists && !c.owns(service) {
		return false
	}
	return s.hostname != handMadeName && (s.style == apiServer || groupTypes[s.group] == "ingress") && len(c.replicas(s.group)) > 0
}

// replica is what one proxy has written about itself.
type replica struct {
	name, deviceID string
	advertised     []string
}

// replicas has an entry for each replica that a group should have.
func (c *cluster) replicas(groupName string) []replica {
	group := c.server.Get(c.key("ProxyGroup", "", groupName))
	if group == nil {
		return nil
	}
	replicas := make([]replica, group.Field("spec", "replicas").(int64))
	for i := range replicas {
		name := fmt.Sprint(groupName, "-", i)
		state := c.server.Get(c.key("Secret", proxyNamespace, name))
		var prefs struct{ AdvertiseServices []string }
		_ = json.Unmarshal(valueOf(state, string(valueOf(state, "_current-profile"))), &prefs) // With no prefs, nothing is advertised.
		replicas[i] = replica{name, string(valueOf(state, "device_id")), prefs.AdvertiseServices}
	}
	return replicas
}

func valueOf(secret *apiserver.Object, key string) []byte {
	if secret == nil {
		return nil
	}
	encoded, _ := secret.Field("data", key).(string)
	value, _ := base64.StdEncoding.DecodeString(encoded)
	return value
}

// endpoints counts the IPv4 endpoints of a Service in the proxies' namespace.
func (c *cluster) endpoints(service string) (count int) {
	for _, slice := range c.list("EndpointSlice") {
		if slice.Labels["kubernetes.io/service-name"] == service && slice.Field("addressType") == "IPv4" {
			endpoints, _ := slice.Field("endpoints").([]any)
			count += len(endpoints)
		}
	}
	return count
}
