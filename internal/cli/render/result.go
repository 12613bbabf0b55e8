package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/status"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// Result is a settled cluster and tailnet. It holds nothing secret.
type Result struct {
	Problems  []Problem   `json:"problems"`
	Groups    []Group     `json:"groups"`
	Names     []Name      `json:"names"`
	Dedicated []Dedicated `json:"dedicated,omitempty"`
	Egress    []Egress    `json:"egress"`
	Routers   []Router    `json:"routers"`
	DNS       []Record    `json:"dns"`
	Tailnet   Tailnet     `json:"tailnet"`
	// Objects are the input's and those that were made for them.
	Objects []apiserver.Fields `json:"objects"`
	// Skipped counts the input's objects that have no bearing on tailsyncer.
	Skipped int `json:"skipped"`
	// Policy is what the objects need of the tailnet's policy, as HuJSON.
	Policy string `json:"-"`
}

// Group is a ProxyGroup.
type Group struct {
	Name     string              `json:"name"`
	Type     tailscale.GroupType `json:"type"`
	Replicas int                 `json:"replicas"`
	Devices  []string            `json:"devices"`
	Status   string              `json:"status"`
}

// Name is a hostname that an object holds.
type Name struct {
	FQDN      string         `json:"fqdn"`
	Owner     string         `json:"owner"`
	Group     string         `json:"group"`
	Addresses []string       `json:"addresses"`
	Offer     v1alpha1.Offer `json:"offer"`
	Status    string         `json:"status"`
}

// Dedicated is the proxy of an object that names no group.
type Dedicated struct {
	FQDN   string          `json:"fqdn"`
	Owner  string          `json:"owner"`
	Device v1alpha1.Device `json:"device"`
	Status string          `json:"status"`
}

// Egress is a Service that leads to the tailnet.
type Egress struct {
	Service string   `json:"service"`
	Target  string   `json:"target"`
	Ports   []string `json:"ports"`
	Group   string   `json:"group"`
	// ExternalName is the value for the Service's spec.externalName.
	ExternalName string `json:"externalName"`
}

// Router is a Connector, a PeerRelay or a Recorder.
type Router struct {
	Object  string   `json:"object"`
	Devices []string `json:"devices"`
	// Offers are its routes and its roles.
	Offers []string `json:"offers"`
	Status string   `json:"status"`
}

// Record is a name that a DNSConfig's nameserver answers for.
type Record struct {
	FQDN      string   `json:"fqdn"`
	Addresses []string `json:"addresses"`
	// Owner is the object that the addresses lead to.
	Owner string `json:"owner"`
}

// Tailnet is what the Tailscale API would list.
type Tailnet struct {
	Services []tailnet.Service `json:"services"`
	Devices  []Device          `json:"devices"`
}

// Device is a proxy on the tailnet.
type Device struct {
	Name      string   `json:"name"`
	Addresses []string `json:"addresses"`
	Tags      []string `json:"tags"`
}

// Count returns the number of problems of a severity.
func (r *Result) Count(severity Severity) (count int) {
	for _, problem := range r.Problems {
		if problem.Severity == severity {
			count++
		}
	}
	return count
}

// Err is nil unless an object is invalid or refused. It names the first such object, as the output may be redirected.
func (r *Result) Err() error { return r.errFor(Error) }

// StrictErr is [Result.Err], but is also set by a warning, and by anything that was not checked.
func (r *Result) StrictErr() error { return cmp.Or(r.Err(), r.errFor(Warning), r.errFor(Note)) }

func (r *Result) errFor(severity Severity) error {
	for _, problem := range r.Problems {
		if problem.Severity == severity {
			return fmt.Errorf("%s; the first is about %s: %s",
				counted(r.Count(severity), string(severity)), status.Printable(problem.Object), problem.Reason)
		}
	}
	return nil
}

// result describes the settled cluster and its tailnet, but for the problems.
func (c *cluster) result(given manifests) *Result {
	proxies := all[v1alpha1.DedicatedProxy](c, kinds.DedicatedProxy.Name)
	result := &Result{Egress: c.egress(proxies), Routers: c.routers(), DNS: c.records(), Objects: c.objects(given), Skipped: given.skipped}
	for _, group := range all[tailscale.ProxyGroup](c, kinds.ProxyGroup.Name) {
		result.Groups = append(result.Groups,
			Group{group.Name, group.Spec.Type, group.Replicas(), hostnames(group.Status.Devices), readiness(group.Status.Conditions)})
	}
	for _, service := range all[v1alpha1.VIPService](c, kinds.VIPService.Name) {
		if spec := service.Spec; spec.FQDN != "" {
			result.Names = append(result.Names,
				Name{spec.FQDN, spec.Holder.String(), spec.ProxyGroup, service.Status.Addresses, spec.Offer, readiness(service.Status.Conditions)})
		}
	}
	for _, proxy := range proxies {
		if spec := proxy.Spec; spec.Runs() {
			result.Dedicated = append(result.Dedicated,
				Dedicated{proxy.Status.FQDN, spec.Holder.String(), *spec.Device, readiness(proxy.Status.Conditions)})
		}
	}
	result.Policy = TailnetPolicy(c.reader, c.options.Settings)
	result.Tailnet.Services = c.Tailnet().Services()
	for _, device := range c.Tailnet().Devices() {
		result.Tailnet.Devices = append(result.Tailnet.Devices, Device{device.Name, device.Addresses, device.Tags})
	}
	slices.SortFunc(result.Tailnet.Devices, func(a, b Device) int { return cmp.Compare(a.Name, b.Name) })
	return result
}

func hostnames(devices []tailscale.Device) (found []string) {
	for _, device := range devices {
		found = append(found, device.Hostname)
	}
	return found
}

func readiness(conditions []metav1.Condition) string {
	return cmp.Or(meta.FindStatusCondition(conditions, v1alpha1.ConditionReady), &metav1.Condition{Reason: "Unknown"}).Reason
}

// egress goes by Services and not by routes, since a Service whose route was refused has an externalName to commit too.
func (c *cluster) egress(proxies []*v1alpha1.DedicatedProxy) (found []Egress) {
	bound := map[apiserver.Key]v1alpha1.EgressRouteSpec{}
	for _, route := range all[v1alpha1.EgressRoute](c, kinds.EgressRoute.Name) {
		bound[apiserver.Services.Key(route.Spec.Holder.Namespace, route.Spec.Holder.Name)] = route.Spec
	}
	own := map[types.UID]string{}
	for _, proxy := range proxies {
		if proxy.Spec.Runs() {
			own[proxy.Spec.Holder.UID] = proxy.Spec.Device.EgressTarget()
		}
	}
	for _, service := range c.server.Find(apiserver.Services.Any()) {
		egress := Egress{
			Service:      service.Key().Path(),
			Group:        cmp.Or(names.Normalize(service.Annotations[names.AnnotationProxyGroup]), bound[service.Key()].ProxyGroup),
			ExternalName: service.Annotations[names.AnnotationExternalName],
		}
		if egress.Target = own[service.UID]; egress.Target != "" {
			egress.Ports = []string{"all"}
		} else if route := bound[service.Key()].Egress; route != nil {
			egress.Target = cmp.Or(route.FQDN, route.IP)
			for _, port := range route.Ports {
				egress.Ports = append(egress.Ports, fmt.Sprintf("%d/%s", port.Number, port.Protocol))
			}
		}
		if egress.ExternalName != "" {
			found = append(found, egress)
		}
	}
	return found
}

func (c *cluster) routers() (routers []Router) {
	for _, connector := range all[tailscale.Connector](c, kinds.Connector.Name) {
		router := Router{Object: kinds.Connector.Name + " " + connector.Name, Status: readiness(connector.Status.Conditions)}
		for _, device := range connector.Status.Devices {
			hostname, _, _ := strings.Cut(device.Hostname, ".")
			router.Devices = append(router.Devices, hostname)
		}
		if connector.Spec.AppConnector != nil {
			router.Offers = append([]string{"app connector"}, connector.Spec.AppConnector.Routes...)
		}
		if connector.Status.IsExitNode {
			router.Offers = append(router.Offers, "exit node")
		}
		router.Offers = append(router.Offers, strings.FieldsFunc(connector.Status.SubnetRoutes, func(r rune) bool { return r == ',' })...)
		routers = append(routers, router)
	}
	for _, relay := range all[tailscale.PeerRelay](c, kinds.PeerRelay.Name) {
		object := kinds.PeerRelay.Name + " " + relay.Name
		routers = append(routers, Router{object, hostnames(relay.Status.Devices), []string{"peer relay"}, readiness(relay.Status.Conditions)})
	}
	for _, recorder := range all[tailscale.Recorder](c, kinds.Recorder.Name) {
		router := Router{kinds.Recorder.Name + " " + recorder.Name, nil, []string{"recorder"}, readiness(recorder.Status.Conditions)}
		for _, device := range recorder.Status.Devices {
			router.Devices = append(router.Devices, device.Hostname)
		}
		routers = append(routers, router)
	}
	return routers
}

// records reads the nameserver's own file, so that it shows what a Pod would be told.
func (c *cluster) records() (found []Record) {
	files := kube.One[corev1.ConfigMap](c.reader, kube.ConfigMaps, c.options.Settings.Namespace, names.RecordsConfigMap)
	// A ConfigMap of that name from the input has no data.
	if files == nil || files.Data[names.RecordsFile] == "" {
		return nil
	}
	var file struct {
		IP4 map[string][]string `json:"ip4"`
		IP6 map[string][]string `json:"ip6"`
	}
	var holders map[string]string
	c.reader.Fail(json.Unmarshal([]byte(files.Data[names.RecordsFile]), &file))
	c.reader.Fail(json.Unmarshal([]byte(files.Data[names.HoldersFile]), &holders))
	for _, fqdn := range slices.Sorted(maps.Keys(holders)) {
		if addresses := slices.Concat(file.IP4[fqdn], file.IP6[fqdn]); len(addresses) > 0 {
			found = append(found, Record{fqdn, addresses, holders[fqdn]})
		}
	}
	return found
}

// isTransient reports whether a kind only records what happened, or carries it from one hook to another.
func isTransient(kind string) bool {
	return kind == "Event" || kind == kinds.ConfigWatch.Name || hasRole(kind, kinds.Message)
}

// objects leaves out stand-ins, the transient kinds, and Namespaces that the input lacks.
func (c *cluster) objects(given manifests) (objects []apiserver.Fields) {
	byKind := func(a, b *apiserver.Resource) int { return cmp.Compare(a.Kind, b.Kind) }
	for _, resource := range slices.SortedStableFunc(slices.Values(c.server.Resources()), byKind) {
		for _, object := range c.server.Find(resource.Any()) {
			if !c.supplied[object.Key()] && !isTransient(resource.Kind) && (given.has(object.Key()) || resource != apiserver.Namespaces) {
				objects = append(objects, forOutput(object))
			}
		}
	}
	return objects
}

// forOutput hides a Secret's values, and the resource versions, which would make every diff noisy.
func forOutput(object *apiserver.Object) apiserver.Fields {
	draft := object.Draft()
	draft.ResourceVersion = ""
	delete(draft.Annotations, names.AnnotationConfigVersion)
	if data, ok := draft.Body["data"].(apiserver.Fields); ok && object.Resource.Kind == "Secret" {
		data = maps.Clone(data)
		for key := range data {
			data[key] = "[redacted]"
		}
		draft.Body["data"] = data
	}
	return draft.Fields()
}
