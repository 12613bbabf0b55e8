package proxygroup

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

// traffic is what a group carries, whatever its type.
type traffic struct {
	proxyset.Part
	// advertised holds the Tailscale Services of each replica, by ordinal.
	advertised map[int][]string
	// certificates names the TLS Secrets that the proxies may use.
	certificates []string
	// audiences are those of an egress group that has a private route.
	audiences []workload.Audience
	// apiServerService and url are those of a kube-apiserver group.
	apiServerService, url string
	// names and routes are what a rollout must not leave unserved.
	names  []ingressconfig.Name
	routes []*v1alpha1.EgressRoute
}

func planTraffic(o observed) traffic {
	switch o.group.Spec.Type {
	case tailscale.TypeIngress:
		return planIngress(o, o.group.Userspace(), o.group.HasRouter())
	case tailscale.TypeEgress:
		return planEgress(o)
	case tailscale.TypeKubeAPIServer:
		return planAPIServer(o)
	default:
		return traffic{}
	}
}

// lagging reports whether a replica lacks something that one of its peers carries.
func (t traffic) lagging(proxy *replica.Replica, peers []*replica.Replica) bool {
	lacks := func(carries func(*replica.Replica) bool) bool {
		return !carries(proxy) && slices.ContainsFunc(peers, carries)
	}
	return slices.ContainsFunc(t.names, func(name ingressconfig.Name) bool {
		return name.Bound && lacks(func(r *replica.Replica) bool { return r.Ready() && r.Advertises(name.Hostname) })
	}) || slices.ContainsFunc(t.routes, func(route *v1alpha1.EgressRoute) bool {
		return lacks(func(r *replica.Replica) bool { return r.RoutesEgress(route) })
	})
}

// hasStaleCertificate reports whether a running replica may still serve a certificate that was lost or has expired,
// now that there is another. The first replica reads the Secret for each handshake, and the others once a day.
func (t traffic) hasStaleCertificate(r proxyset.Replica) bool {
	return r.Ordinal > 0 &&
		slices.ContainsFunc(t.names, func(name ingressconfig.Name) bool { return r.Pod.CreationTimestamp.Time.Before(name.StaleBefore) })
}

func planIngress(o observed, userspace, router bool) traffic {
	if o.listed.incomplete {
		return unchanged(o)
	}
	config := ingressconfig.Build(ingressconfig.Group{
		Userspace: userspace,
		Replicas:  o.proxies.States(),
		Writable:  o.proxies.Writable(),
		Budget:    ingressconfig.Budget,
		Router:    observeRouters(o, router),
	}, o.listed.names)
	files := proxyset.Part{Objects: []metav1.Object{sharedConfig(o, config.Files)}}
	return traffic{
		Part:         proxyset.Join(files, planRouters(o, router, config.Routed)),
		advertised:   maps.Collect(slices.All(config.Advertised)),
		certificates: config.CertificateSecrets,
		names:        o.listed.names,
	}
}

// unchanged serves what the proxies have been told already.
func unchanged(o observed) traffic {
	kept := traffic{
		Part: proxyset.Part{Objects: []metav1.Object{sharedConfig(o, currentConfig(o).BinaryData)}}, advertised: map[int][]string{},
		names: o.listed.names,
	}
	kept.Objects = append(kept.Objects, keepRouterConfig(o)...)
	for _, r := range o.proxies.Known {
		kept.advertised[r.Ordinal] = r.Config.Advertised
	}
	// Only a certificate's Secret has a dot in its name.
	kept.certificates = slices.DeleteFunc(sets.List(o.proxies.Writable()), func(secret string) bool { return !strings.Contains(secret, ".") })
	return kept
}

// withCurrentBackends rebuilds the shared config and the RouterConfig among the kept children of a
// running ingress group. A freed cluster IP may be another tenant's.
func withCurrentBackends(o observed, kept []metav1.Object) []metav1.Object {
	running := o.proxies.Running()
	if o.group.Spec.Type != tailscale.TypeIngress || running == nil || stillStock(o.group) {
		return kept
	}
	// The annotation that chooses the mode, or the router, may be what is invalid.
	userspace := slices.ContainsFunc(running.Spec.Template.Spec.Containers, func(container corev1.Container) bool {
		return slices.Contains(container.Env, corev1.EnvVar{Name: "TS_USERSPACE", Value: "true"})
	})
	for _, rebuilt := range planIngress(o, userspace, workload.RouterSecret(&running.Spec.Template.Spec) != "").Objects {
		for i, child := range kept {
			if reflect.TypeOf(child) == reflect.TypeOf(rebuilt) && child.GetName() == rebuilt.GetName() {
				kept[i] = rebuilt
			}
		}
	}
	return kept
}

func currentConfig(o observed) *corev1.ConfigMap {
	return o.proxies.Children.ConfigMaps.Get(o.proxies.Namespace, o.proxies.SharedConfig)
}

func sharedConfig(o observed, files map[string][]byte) *corev1.ConfigMap {
	if current := currentConfig(o); o.proxies.TakingOver && current != nil {
		files = current.BinaryData
	}
	config := o.proxies.ConfigMap(files)
	o.proxies.Mark(config)
	return config
}
