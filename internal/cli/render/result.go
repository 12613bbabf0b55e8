package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

const redacted = "[redacted]"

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

// Egress is a Service that leads to the tailnet.
type Egress struct {
	Service string   `json:"service"`
	Target  string   `json:"target"`
	Ports   []string `json:"ports"`
	Group   string   `json:"group"`
	// ExternalName is the value for the Service's spec.externalName.
	ExternalName string `json:"externalName"`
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

// Err is nil unless an object is invalid or refused. It names the first, for whoever does not see the output.
func (r *Result) Err() error {
	for _, problem := range r.Problems {
		if problem.Severity == Error {
			return fmt.Errorf("%s; the first is about %s: %s", counted(r.Count(Error), "error"), printable(problem.Object), problem.Reason)
		}
	}
	return nil
}

func (c *cluster) result(skipped int) (*Result, error) {
	groups, groupErr := all[tailscale.ProxyGroup](c, kinds.ProxyGroup.Name)
	services, serviceErr := all[v1alpha1.VIPService](c, kinds.VIPService.Name)
	proxies, proxyErr := all[v1alpha1.DedicatedProxy](c, kinds.DedicatedProxy.Name)
	routes, routeErr := all[v1alpha1.EgressRoute](c, kinds.EgressRoute.Name)
	routers, routerErr := c.routers()
	records, recordErr := c.records()
	if err := errors.Join(routerErr, recordErr, groupErr, serviceErr, routeErr, proxyErr, c.findProblems(services)); err != nil {
		return nil, err
	}

	result := &Result{
		Problems: c.problems, Objects: c.objects(), Skipped: skipped,
		Routers: routers, Dedicated: dedicatedOf(proxies), Egress: c.egress(routes, proxies), DNS: records,
	}
	for _, group := range groups {
		result.Groups = append(result.Groups, groupOf(group))
	}
	for _, service := range services {
		if spec := service.Spec; spec.FQDN != "" {
			result.Names = append(result.Names, Name{
				spec.FQDN, spec.Holder.String(), spec.ProxyGroup, service.Status.Addresses, spec.Offer, readiness(service.Status.Conditions),
			})
		}
	}
	result.Tailnet.Services = c.Tailnet().Services()
	for _, device := range c.Tailnet().Devices() {
		result.Tailnet.Devices = append(result.Tailnet.Devices, Device{device.Name, device.Addresses, device.Tags})
	}
	slices.SortFunc(result.Tailnet.Devices, func(a, b Device) int { return cmp.Compare(a.Name, b.Name) })
	return result, nil
}

func groupOf(group *tailscale.ProxyGroup) Group {
	summary := Group{Name: group.Name, Type: group.Spec.Type, Replicas: group.Replicas(), Status: readiness(group.Status.Conditions)}
	for _, device := range group.Status.Devices {
		summary.Devices = append(summary.Devices, device.Hostname)
	}
	return summary
}

func readiness(conditions []metav1.Condition) string {
	return cmp.Or(meta.FindStatusCondition(conditions, v1alpha1.ConditionReady), &metav1.Condition{Reason: "Unknown"}).Reason
}

// egress goes by Services and not by routes: one that was refused has a name to commit too.
func (c *cluster) egress(routes []*v1alpha1.EgressRoute, proxies []*v1alpha1.DedicatedProxy) (found []Egress) {
	bound := map[apiserver.Key]v1alpha1.EgressRouteSpec{}
	for _, route := range routes {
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
			Service: service.Key().Path(), Group: cmp.Or(names.Normalize(service.Annotations[names.AnnotationProxyGroup]), bound[service.Key()].ProxyGroup),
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

// passing are the kinds that only record what happened.
var passing = map[string]bool{"Event": true, kinds.ConfigWatch.Name: true}

// objects leaves out the passing kinds, and Namespaces that the input lacks.
func (c *cluster) objects() (objects []apiserver.Fields) {
	resources := slices.SortedStableFunc(slices.Values(c.server.Resources()), func(a, b *apiserver.Resource) int { return cmp.Compare(a.Kind, b.Kind) })
	for _, resource := range resources {
		for _, object := range c.server.Find(resource.Any()) {
			_, given := c.sources[object.Key()]
			if !c.supplied[object.Key()] && !passing[resource.Kind] && (given || resource != apiserver.Namespaces) {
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
			data[key] = redacted
		}
		draft.Body["data"] = data
	}
	return draft.Fields()
}
