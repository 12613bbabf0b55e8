package render

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/routing"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/render/input"
	"github.com/tailsyncer/tailsyncer/internal/cli/status"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
)

// gatewayKind returns the kind of an object of Gateway API, or nil. Clusters take v1 and v1beta1 alike, and convert nothing between them.
func gatewayKind(object input.Object) *kinds.Kind {
	written, kind := object.GroupVersionKind(), kinds.Find(object.GetKind())
	if kind == nil || !kind.OfGatewayAPI() || written.Kind != kind.Name || written.Group != gatewayapi.Group ||
		written.Version != "v1" && (written.Version != "v1beta1" || kind == kinds.GRPCRoute) {
		return nil
	}
	return kind
}

// inOurVersions returns the objects with the apiVersion in which the controllers read them.
func inOurVersions(objects []input.Object) []input.Object {
	objects = slices.Clone(objects)
	for i, object := range objects {
		if kind := gatewayKind(object); kind != nil {
			objects[i].Unstructured = *object.DeepCopy()
			objects[i].SetAPIVersion(kind.GroupVersion.String())
		}
	}
	return objects
}

// gatewayAPIFor returns Gateway API as the input's own CRDs define it, and a note if it lacks one that it needs.
// It returns nil unless the input has a class of ours, so that other controllers' objects are passed over.
func gatewayAPIFor(objects []input.Object) (api *engine.GatewayAPI, notes []Problem, err error) {
	var definitions [][]byte
	var ours *input.Object
	used := map[*kinds.Kind]bool{}
	for _, object := range objects {
		kind := gatewayKind(object)
		used[kind] = true
		if object.GetKind() == "CustomResourceDefinition" && strings.HasSuffix(object.GetName(), "."+gatewayapi.Group) {
			text, _ := object.MarshalJSON() // It was decoded from YAML or JSON.
			definitions = append(definitions, text)
		} else if name, _, _ := unstructured.NestedString(object.Object, "spec", "controllerName"); kind != nil && name == gatewayapi.Controller {
			ours = cmp.Or(ours, &object)
		}
	}
	if ours == nil {
		return nil, nil, nil
	}
	if api, err = engine.NewGatewayAPI(definitions); err != nil {
		return nil, nil, err
	}
	if slices.ContainsFunc(api.Unchecked, func(kind *kinds.Kind) bool { return used[kind] }) {
		notes = []Problem{{
			Severity: Note, Source: &ours.Source, Object: ours.GetKind() + " " + ours.GetName(), Reason: reasons.NotChecked,
			Message: "Gateway API's own validation was not applied, since its CRDs are not in the input; pass those that your cluster has too",
		}}
	}
	return api, notes, nil
}

// checkShape refuses an object of Gateway API that has a value of the wrong type, as its CRD would if the input had that.
func checkShape(kind string, encoded []byte) error {
	shape := map[string]any{
		kinds.GatewayClass.Name: &gatewayapi.GatewayClass{}, kinds.Gateway.Name: &gatewayapi.Gateway{},
		kinds.HTTPRoute.Name: &gatewayapi.Route[gatewayapi.HTTPMatch]{}, kinds.GRPCRoute.Name: &gatewayapi.Route[gatewayapi.GRPCMatch]{},
		kinds.ReferenceGrant.Name: &gatewayapi.ReferenceGrant{},
	}[kind]
	if shape == nil {
		return nil
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(encoded, shape)); ok {
		return fmt.Errorf("%s has the wrong type", wrong.Field)
	}
	return nil
}

// stillUnread leaves out the objects of Gateway API that the input took for another controller's, and that have been checked after all.
func (c *cluster) stillUnread(unread []input.Unread, given manifests) []input.Unread {
	checked := map[input.Source][]string{}
	for key, object := range given.byKey {
		stored := c.server.Get(key)
		if key.Resource.Group == gatewayapi.Group && (stored == nil || key.Resource.Kind != kinds.Gateway.Name || c.isOurs(stored)) {
			checked[object.Source] = append(checked[object.Source], key.Resource.Kind+" "+key.Name)
		}
	}
	return slices.DeleteFunc(slices.Clone(unread), func(item input.Unread) bool { return slices.Contains(checked[item.Source], item.What) })
}

// liveGatewayAPI returns Gateway API for the copy of a cluster that has our controllers for it, or nil. What it copies has been validated.
func liveGatewayAPI(live *kube.Reader) *engine.GatewayAPI {
	if kube.One[kube.Controller](live, kube.DecoratorControllers, "", kinds.Gateway.Controllers[0].Name()) == nil {
		return nil
	}
	api, err := engine.NewGatewayAPI(nil)
	live.Fail(err)
	return api
}

// eachRoute visits the routes with the Gateways that they name. A Gateway is nil if it is not in the input.
func (c *cluster) eachRoute(visit func(apiserver.Key, *gatewayapi.AnyRoute, gatewayapi.Reference, *apiserver.Object)) {
	if c.resource(kinds.Gateway.Name) == nil {
		return
	}
	for _, kind := range []*kinds.Kind{kinds.HTTPRoute, kinds.GRPCRoute} {
		for _, object := range c.server.Find(c.resource(kind.Name).Any()) {
			route, _ := v1alpha1.Unpack[gatewayapi.AnyRoute](string(object.JSON())) // It has passed checkShape.
			for _, parent := range route.Spec.ParentRefs {
				if parent = parent.From(route.Namespace); parent.Is(gatewayapi.Group, kinds.Gateway.Name) {
					visit(object.Key(), &route, parent, c.server.Get(c.key(kinds.Gateway.Name, parent.Namespace, parent.Name)))
				}
			}
		}
	}
}

func (c *cluster) isOurs(gateway *apiserver.Object) bool {
	if gateway == nil {
		return false
	}
	name, _ := gateway.Field("spec", "gatewayClassName").(string)
	class := c.server.Get(c.key(kinds.GatewayClass.Name, "", name))
	return class != nil && class.Field("spec", "controllerName") == gatewayapi.Controller
}

// routeBackends returns the Services that the routes of our Gateways name.
func (c *cluster) routeBackends() (uses []backendUse) {
	c.eachRoute(func(key apiserver.Key, route *gatewayapi.AnyRoute, _ gatewayapi.Reference, gateway *apiserver.Object) {
		for _, rule := range route.Spec.Rules {
			for _, backend := range rule.BackendRefs {
				if to := backend.From(route.Namespace); c.isOurs(gateway) && to.Is("", kinds.Service.Name) {
					uses = append(uses, backendUse{key, apiserver.Services.Key(to.Namespace, to.Name), networkingv1.ServiceBackendPort{Number: to.Port}})
				}
			}
		}
	})
	return uses
}

// routingProblems returns what our GatewayClasses and their routes have been told.
func (c *cluster) routingProblems(given manifests) (problems []Problem) {
	for _, object := range status.Routing(c.reader, c.options.Settings, "") {
		if state, why := object.Verdict(); object.Summary != nil && state == status.Problem {
			problems = append(problems, about(c.keyOf(object), Error, why.Reason, why.Message))
		}
		for _, problem := range object.RouteProblems() {
			problems = append(problems, reported(c.keyOf(object), problem.Reason, problem.Message))
		}
	}
	c.eachRoute(func(key apiserver.Key, _ *gatewayapi.AnyRoute, parent gatewayapi.Reference, gateway *apiserver.Object) {
		if gateway == nil && !given.has(c.key(kinds.Gateway.Name, parent.Namespace, parent.Name)) {
			problems = append(problems, about(key, Note, reasons.NotChecked, "its Gateway "+parent.String()+" is not in the input; pass that too"))
		}
	})
	return problems
}

// routedRoutes returns a row for each rule, in the order in which the router tries them.
func routedRoutes(fqdn string, routed *v1alpha1.Routed) (rows table) {
	for _, listener := range routed.Listeners {
		scheme, port := "http://", ""
		if listener.TLS {
			scheme = "https://"
		}
		if listener.Port != map[bool]int32{false: 80, true: 443}[listener.TLS] {
			port = fmt.Sprint(":", listener.Port)
		}
		for _, rule := range listener.Rules {
			rows.add(scheme+cmp.Or(rule.Hostname, listener.Hostname, fqdn)+port+describeMatch(rule.Match), describeAction(rule))
		}
	}
	return rows
}

func describeMatch(match routing.Match) string {
	var further []string
	if match.Exact {
		further = append(further, "exact")
	}
	if match.PathSuffix != "" {
		further = append(further, "ending in "+match.PathSuffix)
	}
	further = append(further, strings.Fields(match.Method)...)
	for _, header := range match.Headers {
		further = append(further, header.Name+": "+header.Value)
	}
	for _, parameter := range match.Query {
		further = append(further, "?"+parameter.Name+"="+parameter.Value)
	}
	if further == nil {
		return match.Path
	}
	return match.Path + " (" + strings.Join(further, ", ") + ")"
}

func describeAction(rule routing.Rule) string {
	if slices.ContainsFunc(rule.Filters, func(filter routing.Filter) bool { return filter.Redirect != nil }) {
		return "a redirect"
	}
	var targets []string
	for _, backend := range rule.Backends {
		target := "an error"
		if backend.Host != "" {
			target = net.JoinHostPort(backend.Host, strconv.Itoa(int(backend.Port)))
		}
		if len(rule.Backends) > 1 {
			target += fmt.Sprintf(" (weight %d)", backend.Weight)
		}
		if backend.Weight > 0 {
			targets = append(targets, target)
		}
	}
	return cmp.Or(strings.Join(targets, ", "), "an error")
}
