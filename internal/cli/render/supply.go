package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/cli/render/input"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
)

// supply adds what an installation and running workloads would, unless the input has it.
func (c *cluster) supply() error {
	class := &networkingv1.IngressClass{Spec: networkingv1.IngressClassSpec{Controller: names.IngressController}}
	c.supplyCredentials()
	c.supplyCertificates()
	c.supplyNodes()
	return errors.Join(
		c.ensure(c.key("IngressClass", "", c.options.Settings.IngressClass), apiserver.Encode(class)),
		c.ensure(c.key("ServiceAccount", c.options.Settings.Namespace, workload.AuthProxyServiceAccount), apiserver.Fields{}),
		c.supplyEndpoints(),
	)
}

func (c *cluster) ensure(key apiserver.Key, fields apiserver.Fields) error {
	if c.server.Get(key) != nil {
		return nil
	}
	c.supplied[key] = true
	_, err := c.server.Apply(key, fieldManager, fields)
	return err
}

// supplyCredentials gives each Tailnet a Secret. The content of a Secret in the input is never read.
func (c *cluster) supplyCredentials() {
	namespace := c.options.Settings.CredentialsNamespace
	secret := apiserver.Encode(&corev1.Secret{Data: map[string][]byte{"client_id": []byte("stand-in"), "client_secret": []byte("stand-in")}})
	for _, tailnet := range all[tailscale.Tailnet](c, kinds.Tailnet.Name) {
		// This fails only for a name that is not valid. The Tailnet is then told that there is none.
		_ = errors.Join(c.ensure(apiserver.Namespaces.Key("", namespace), apiserver.Fields{}),
			c.ensure(c.key("Secret", namespace, strings.TrimSpace(tailnet.Spec.Credentials.SecretName)), secret))
	}
}

// supplyNodes gives each ProxyClass with static endpoints a Node that it selects.
func (c *cluster) supplyNodes() {
	nodes := c.resource("Node")
	if len(c.server.Find(nodes.Any())) > 0 {
		return
	}
	for i, class := range all[tailscale.ProxyClass](c, kinds.ProxyClass.Name) {
		if class.Spec.StaticEndpoints == nil {
			continue
		}
		node := &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Labels: class.Spec.StaticEndpoints.NodePort.Selector},
			Status: corev1.NodeStatus{
				Addresses:  []corev1.NodeAddress{{Type: corev1.NodeExternalIP, Address: fmt.Sprint("203.0.113.", 1+i%254)}},
				Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
			},
		}
		// This fails only for labels that are not valid. The class is then told that it selects none.
		_ = c.ensure(nodes.Key("", fmt.Sprint("node-", i+1)), apiserver.Encode(node))
	}
}

// supplyEndpoints gives each Service that has no EndpointSlice one ready endpoint.
func (c *cluster) supplyEndpoints() (err error) {
	endpointSlices := c.resource("EndpointSlice")
	given := map[apiserver.Key]bool{}
	for _, slice := range c.server.Find(endpointSlices.Any()) {
		given[apiserver.Services.Key(slice.Namespace, slice.Labels[discoveryv1.LabelServiceName])] = true
	}
	for _, service := range all[corev1.Service](c, kinds.Service.Name) {
		if !given[apiserver.Services.Key(service.Namespace, service.Name)] {
			for _, family := range service.Spec.IPFamilies {
				name := fmt.Sprint(service.Name, "-ready", family[len("IP"):])
				err = errors.Join(err, c.ensure(endpointSlices.Key(service.Namespace, name), apiserver.Encode(readyEndpoint(service, family))))
			}
		}
	}
	return err
}

func readyEndpoint(service *corev1.Service, family corev1.IPFamily) *discoveryv1.EndpointSlice {
	address := "192.0.2.1"
	if family == corev1.IPv6Protocol {
		address = "2001:db8::1"
	}
	slice := &discoveryv1.EndpointSlice{
		ObjectMeta:  metav1.ObjectMeta{Labels: map[string]string{discoveryv1.LabelServiceName: service.Name}},
		AddressType: discoveryv1.AddressType(family),
		Endpoints:   []discoveryv1.Endpoint{{Addresses: []string{address}, Conditions: discoveryv1.EndpointConditions{Ready: new(true)}}},
	}
	for _, port := range service.Spec.Ports {
		// Only a Pod could say which number a named target port has.
		number := cmp.Or(port.TargetPort.IntVal, port.Port)
		slice.Ports = append(slice.Ports, discoveryv1.EndpointPort{Name: &port.Name, Protocol: &port.Protocol, Port: &number})
	}
	return slice
}

// supplyBalancers gives an address to each load balancer that a PeerRelay has made, as a cloud would, and lets the cluster settle again.
func (c *cluster) supplyBalancers(ctx context.Context) error {
	balancers := slices.DeleteFunc(c.server.Find(apiserver.Services.Any()), func(service *apiserver.Object) bool {
		return service.Labels[names.LabelParentType] != kinds.PeerRelay.ParentType
	})
	if len(balancers) == 0 {
		return nil
	}
	for i, service := range balancers {
		draft := service.Draft()
		addresses := []corev1.LoadBalancerIngress{{IP: fmt.Sprint("198.51.100.", 1+i%254)}}
		draft.Body["status"] = apiserver.Encode(&corev1.ServiceStatus{LoadBalancer: corev1.LoadBalancerStatus{Ingress: addresses}})
		if _, err := c.server.UpdateStatus(draft); err != nil {
			return err
		}
	}
	return c.Advance(ctx, patience)
}

// supplyBackends stands in for the backends that the input may well have but does not show,
// as in a Helm release. It notes each, since to call it missing would be a guess.
func (c *cluster) supplyBackends(given manifests, installers []input.Installer) (notes []Problem) {
	assumed := map[apiserver.Key][]networkingv1.ServiceBackendPort{}
	var keys []apiserver.Key
	told := map[[2]apiserver.Key]bool{}
	for _, use := range c.backendUses() {
		key, pair := use.service, [2]apiserver.Key{use.source, use.service}
		origin := c.likelyOrigin(key, given, given.byKey[use.source].Build, installers)
		if origin == "" {
			continue
		}
		if !told[pair] {
			notes = append(notes, about(use.source, Note, reasons.NotChecked,
				fmt.Sprintf("its backend %q was not checked: it is taken to come from %s; pass the Service too", key.Name, origin)))
		}
		told[pair], keys, assumed[key] = true, append(keys, key), append(assumed[key], use.port)
	}
	for _, key := range keys {
		// This fails only for a name or a port that is not valid. The Ingress is then told that there is none.
		_ = c.ensure(key, apiserver.Encode(standIn(assumed[key])))
	}
	return notes
}

// backendUse is a port of a Service that an Ingress or a route names.
type backendUse struct {
	source, service apiserver.Key
	port            networkingv1.ServiceBackendPort
}

func (c *cluster) backendUses() (uses []backendUse) {
	for _, ingress := range all[networkingv1.Ingress](c, kinds.Ingress.Name) {
		source := c.key(kinds.Ingress.Name, ingress.Namespace, ingress.Name)
		for _, backend := range c.backendsOf(ingress) {
			uses = append(uses, backendUse{source, apiserver.Services.Key(ingress.Namespace, backend.Name), backend.Port})
		}
	}
	return append(uses, c.routeBackends()...)
}

// backendsOf returns the Services that an Ingress names, or none if it is another controller's.
func (c *cluster) backendsOf(ingress *networkingv1.Ingress) (backends []*networkingv1.IngressServiceBackend) {
	ungrouped := c.options.Settings.ServesUngrouped() && ptr.Deref(ingress.Spec.IngressClassName, "") == c.options.Settings.IngressClass
	if !ungrouped && !metav1.HasAnnotation(ingress.ObjectMeta, names.AnnotationProxyGroup) {
		return nil
	}
	if fallback := ingress.Spec.DefaultBackend; fallback != nil {
		backends = append(backends, fallback.Service)
	}
	for _, rule := range ingress.Spec.Rules {
		if rule.HTTP != nil {
			for _, path := range rule.HTTP.Paths {
				backends = append(backends, path.Backend.Service)
			}
		}
	}
	return slices.DeleteFunc(backends, func(backend *networkingv1.IngressServiceBackend) bool { return backend == nil })
}

// likelyOrigin says where a Service that the cluster lacks may come from, or returns "".
func (c *cluster) likelyOrigin(service apiserver.Key, given manifests, build string, installers []input.Installer) string {
	if c.server.Get(service) != nil {
		return ""
	}
	if object, refused := given.byKey[service]; refused {
		if len(object.variables) == 0 {
			return ""
		}
		return object.Source.String()
	}
	// An installer in the same build as the Ingress is the likeliest.
	beside := slices.DeleteFunc(slices.Clone(installers), func(installer input.Installer) bool { return installer.Build != build })
	for _, installer := range slices.Concat(beside, installers) {
		namespace := installer.Namespace
		if namespace == "" && installer.Build == "" {
			namespace = c.options.Namespace
		}
		if namespace == service.Namespace || namespace == "" && installer.Build == build {
			return installer.What + " at " + installer.Source.String()
		}
	}
	return ""
}

// standIn returns a Service that has the ports. A port that is known only by name gets a free number.
func standIn(ports []networkingv1.ServiceBackendPort) *corev1.Service {
	service, free := &corev1.Service{}, int32(80)
	for i, port := range ports {
		if slices.Contains(ports[:i], port) {
			continue
		}
		if port.Name == "" {
			port.Name = fmt.Sprint("port-", port.Number)
		}
		for ; port.Number == 0; free++ {
			if !slices.Contains(ports, networkingv1.ServiceBackendPort{Number: free}) {
				port.Number = free
			}
		}
		service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{Name: port.Name, Port: port.Number})
	}
	return service
}
