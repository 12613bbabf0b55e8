package render

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
)

// supply adds what an installation and running workloads would, unless the input has it.
func (c *cluster) supply() error {
	class := &networkingv1.IngressClass{Spec: networkingv1.IngressClassSpec{Controller: names.IngressController}}
	return errors.Join(
		c.ensure(c.resource("IngressClass").Key("", c.options.Settings.IngressClass), apiserver.Encode(class)),
		c.ensure(c.resource("ServiceAccount").Key(c.options.Settings.Namespace, workload.AuthProxyServiceAccount), apiserver.Fields{}),
		c.supplyCredentials(),
		c.supplyNodes(),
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

// supplyCredentials gives each Tailnet a Secret. The content of the input's is never read.
func (c *cluster) supplyCredentials() error {
	namespace := c.options.Settings.CredentialsNamespace
	secret := apiserver.Encode(&corev1.Secret{Data: map[string][]byte{"client_id": []byte("stand-in"), "client_secret": []byte("stand-in")}})
	tailnets, err := all[tailscale.Tailnet](c, kinds.Tailnet.Name)
	for _, tailnet := range tailnets {
		// No Secret can have a name that is not valid, and the Tailnet is told that there is none.
		_ = errors.Join(c.ensure(apiserver.Namespaces.Key("", namespace), apiserver.Fields{}),
			c.ensure(c.resource("Secret").Key(namespace, strings.TrimSpace(tailnet.Spec.Credentials.SecretName)), secret))
	}
	return err
}

// supplyNodes gives each ProxyClass with static endpoints a Node that it selects.
func (c *cluster) supplyNodes() error {
	nodes := c.resource("Node")
	if len(c.server.Find(nodes.Any())) > 0 {
		return nil
	}
	classes, err := all[tailscale.ProxyClass](c, kinds.ProxyClass.Name)
	for i, class := range classes {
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
		// No Node can have labels that are not valid, and the class is told that it selects none.
		_ = c.ensure(nodes.Key("", fmt.Sprint("node-", i+1)), apiserver.Encode(node))
	}
	return err
}

// supplyEndpoints gives each Service that has no EndpointSlice one ready endpoint.
func (c *cluster) supplyEndpoints() error {
	endpointSlices := c.resource("EndpointSlice")
	given := map[apiserver.Key]bool{}
	for _, slice := range c.server.Find(endpointSlices.Any()) {
		given[apiserver.Services.Key(slice.Namespace, slice.Labels[discoveryv1.LabelServiceName])] = true
	}
	services, err := all[corev1.Service](c, "Service")
	for _, service := range services {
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

// resource returns the resource of a kind. If two API groups have it, that is ours, which comes last.
func (c *cluster) resource(kind string) (found *apiserver.Resource) {
	for _, resource := range c.server.Resources() {
		if resource.Kind == kind {
			found = resource
		}
	}
	return found
}

// all returns the objects of a kind, by namespace and name.
func all[T any](c *cluster, kind string) ([]*T, error) {
	var typed []*T
	for _, object := range c.server.Find(c.resource(kind).Any()) {
		item := new(T)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.View().Object, item); err != nil {
			return nil, fmt.Errorf("%s: %w", object.Key(), err)
		}
		typed = append(typed, item)
	}
	return typed, nil
}
