package scenario

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

var fixtureCommands = map[string]command{
	"group":            {"NAME --type= --replicas= --router [BODY]", (*run).group},
	"tailnet-resource": {"NAME", (*run).applyTailnet},
	"backend":          {"NAME [BODY]", (*run).backend},
	"ingress":          {"NAME --group= --host= --backend= [BODY]", (*run).ingress},
	"service":          {"NAME --group= --host= [BODY]", (*run).service},
	"egress":           {"NAME --group= --fqdn= --ip= --committed [BODY]", (*run).egress},
	"certificate":      {"NAME HOST... --expired --padding= [BODY]", (*run).certificate},
	"endpoints":        {"NAME STATE [BODY]", (*run).endpoints},
}

// noGroup is the value of --group that leaves the annotation out.
const noGroup = "none"

const groupFixture = `
kind: ProxyGroup
spec: {type: %q, replicas: %s}`

func (r *run) group(s *step) error {
	groupType := "ingress"
	if slices.Contains([]string{"egress", "kube-apiserver", "peer-relay"}, s.args[0]) {
		groupType = s.args[0]
	}
	return r.fixture(s, groupFixture, s.option("type", groupType), s.option("replicas", "null"))
}

const backendFixture = `
kind: Service
spec:
  ports: [{name: http, port: 80}]`

func (r *run) backend(s *step) error {
	if err := r.fixture(s, backendFixture); err != nil {
		return err
	}
	return r.setEndpoints(s.args[0], true, nil)
}

const ingressFixture = `
kind: Ingress
metadata:
  annotations: {tailscale.com/proxy-group: %q}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [%q]}]
  defaultBackend:
    service: {name: %q, port: {number: 80}}`

func (r *run) ingress(s *step) error {
	_, name := splitName(s.args[0])
	return r.fixture(s, ingressFixture, s.option("group", "ingress"), s.option("host", name), s.option("backend", "web"))
}

const serviceFixture = `
kind: Service
metadata:
  annotations: {tailscale.com/proxy-group: %q, tailscale.com/hostname: %q}
spec:
  type: LoadBalancer
  loadBalancerClass: tailscale
  ports: [{name: http, port: 80}]`

func (r *run) service(s *step) error {
	_, name := splitName(s.args[0])
	if err := r.fixture(s, serviceFixture, s.option("group", "ingress"), s.option("host", name)); err != nil {
		return err
	}
	return r.setEndpoints(s.args[0], true, nil)
}

const egressFixture = `
kind: Service
metadata:
  annotations: {tailscale.com/proxy-group: %q, %s: %q}
spec:
  type: ExternalName
  externalName: %q
  ports: [{name: http, port: 80}]`

func (r *run) egress(s *step) error {
	namespace, name := splitName(s.args[0])
	externalName := "placeholder"
	if s.options["committed"] != "" {
		externalName = names.ServiceDNS(names.EgressService(cmp.Or(namespace, "default"), name), proxyNamespace, "cluster.local")
	}
	key, target := "tailscale.com/tailnet-fqdn", s.option("fqdn", name+"."+r.Tailnet().Suffix())
	if ip := s.options["ip"]; ip != "" {
		key, target = "tailscale.com/tailnet-ip", ip
	}
	return r.fixture(s, egressFixture, s.option("group", "egress"), key, target, externalName)
}

// fixture applies a template under the step's name, with the step's body merged in.
func (r *run) fixture(s *step, template string, args ...any) error {
	base, err := yaml.YAMLToJSON(fmt.Appendf(nil, template, args...))
	if err != nil {
		return err
	}
	body, err := r.variables.object(s.body)
	if err != nil {
		return err
	}
	namespace, name := splitName(s.args[0])
	metadata := object{"namespace": namespace, "name": name}
	if s.options["group"] == noGroup {
		metadata["annotations"] = object{names.AnnotationProxyGroup: nil}
	}
	if s.options["router"] != "" {
		metadata["annotations"] = object{names.AnnotationRouter: "true"}
	}
	return r.applyMerged(json.RawMessage(base), object{"metadata": metadata}, body)
}

// applyMerged lays each layer over those before it as a merge patch.
func (r *run) applyMerged(layers ...any) (err error) {
	merged := []byte("{}")
	for _, layer := range layers {
		if merged, err = jsonpatch.MergePatch(merged, marshal(layer)); err != nil {
			return err
		}
	}
	var content object
	if err := utiljson.Unmarshal(merged, &content); err != nil {
		return err
	}
	return r.apply(content)
}

func (r *run) endpoints(s *step) error {
	body, err := r.variables.object(s.body)
	if err != nil {
		return err
	}
	switch s.args[1] {
	case "ready", "unready":
	case "none":
		body["endpoints"] = []any{}
	default:
		return mistakef("endpoints are ready, unready or none")
	}
	return r.setEndpoints(s.args[0], s.args[1] == "ready", body)
}

// setEndpoints stands in for the EndpointSlice controller, which neither back
// end runs. The slices are called <service>-ipv4 and <service>-ipv6.
func (r *run) setEndpoints(path string, ready bool, body object) error {
	found, err := r.get(mustKind("Service").ref(splitName(path)))
	if err != nil {
		return err
	}
	var service corev1.Service
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(found.Object, &service); err != nil {
		return err
	}
	if body == nil {
		body = object{}
	}
	for _, family := range service.Spec.IPFamilies {
		if err := r.applyMerged(endpointSlice(&service, family, ready), body); err != nil {
			return err
		}
	}
	return nil
}

func endpointSlice(service *corev1.Service, family corev1.IPFamily, ready bool) *discoveryv1.EndpointSlice {
	address := map[corev1.IPFamily]string{corev1.IPv4Protocol: "10.245.0.1", corev1.IPv6Protocol: "fd00:10:245::1"}[family]
	slice := &discoveryv1.EndpointSlice{
		TypeMeta: metav1.TypeMeta{Kind: "EndpointSlice"},
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       service.Namespace,
			Name:            service.Name + "-" + strings.ToLower(string(family)),
			Labels:          map[string]string{discoveryv1.LabelServiceName: service.Name},
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Service", Name: service.Name, UID: service.UID}},
		},
		AddressType: discoveryv1.AddressType(family),
		Endpoints:   []discoveryv1.Endpoint{{Addresses: []string{address}, Conditions: discoveryv1.EndpointConditions{Ready: &ready}}},
	}
	for _, port := range service.Spec.Ports {
		number := cmp.Or(port.TargetPort.IntVal, port.Port)
		slice.Ports = append(slice.Ports, discoveryv1.EndpointPort{Name: &port.Name, Protocol: &port.Protocol, Port: &number})
	}
	return slice
}
