package dedicated

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/proxyconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

// specOf describes a proxy to the runner.
func specOf(proxy *v1alpha1.DedicatedProxy, settings settings.Settings) proxyset.Spec {
	device, status := deviceOf(proxy), &proxy.Status
	shape := shapeOf(proxy.Spec.Holder, device, settings)
	if proxy.Spec.Private && device.EgressTarget() != "" {
		shape.OnlyFrom = proxy.Spec.Holder.Namespace
	}
	return proxyset.Spec{
		Shape: shape, Kind: kind, Parent: proxy,
		Status:    tailscale.SetStatus{Conditions: status.Conditions, Identities: status.Identities, Logins: status.Logins},
		ClassName: cmp.Or(device.ProxyClass, settings.DefaultProxyClass),
		Tags:      device.Tags,
		Hostname:  func(int) string { return device.Hostname },
	}
}

// deviceOf returns an empty device for a proxy whose claim was never granted.
func deviceOf(proxy *v1alpha1.DedicatedProxy) *v1alpha1.Device {
	return cmp.Or(proxy.Spec.Device, &v1alpha1.Device{})
}

func holderKind(holder v1alpha1.Source) *kinds.Kind {
	if holder.Kind == kinds.Ingress.Name {
		return kinds.Ingress
	}
	return kinds.Service
}

func shapeOf(holder v1alpha1.Source, device *v1alpha1.Device, settings settings.Settings) workload.Shape {
	set := workload.Standalone(settings, holderKind(holder).ParentType, holder.Namespace, holder.Name)
	set.Replicas, set.Single, set.Env = 1, true, envOf(device)
	set.IssuesCertificates = device.Web != nil
	set.NoProbe = device.ForwardClusterTraffic || device.EgressTarget() != ""
	set.MetricsType = "ingress_service"
	if device.Web != nil {
		set.MetricsType = "ingress_resource"
	}
	if !device.Privileged() {
		set.Mode = workload.Userspace
	}
	return set
}

// envOf tells containerboot what to carry. It reads these once, so a new target takes a new Pod.
func envOf(device *v1alpha1.Device) []corev1.EnvVar {
	env := func(app, name, value string) []corev1.EnvVar {
		return []corev1.EnvVar{{Name: "TS_INTERNAL_APP", Value: app}, {Name: name, Value: value}}
	}
	switch {
	case device.Web != nil:
		web := env(kubetypes.AppIngressResource, "TS_SERVE_CONFIG", workload.OwnConfigDir+"/"+proxyconfig.ServeFile)
		if device.ForwardClusterTraffic {
			web = append(web,
				corev1.EnvVar{Name: "EXPERIMENTAL_ALLOW_PROXYING_CLUSTER_TRAFFIC_VIA_INGRESS", Value: "true"},
				// Since v1.104 the proxy otherwise answers only what comes through its tunnel.
				corev1.EnvVar{Name: "TS_SERVE_ALLOW_ALL_INTERFACES", Value: "true"})
		}
		return web
	case device.ExternalName != "":
		return env(kubetypes.AppIngressProxy, "TS_EXPERIMENTAL_DEST_DNS_NAME", device.ExternalName)
	case device.TailnetIP != "":
		return env(kubetypes.AppEgressProxy, "TS_TAILNET_TARGET_IP", device.TailnetIP)
	case device.TailnetFQDN != "":
		return env(kubetypes.AppEgressProxy, "TS_TAILNET_TARGET_FQDN", device.TailnetFQDN+".")
	default:
		return env(kubetypes.AppIngressProxy, "TS_DEST_IP", device.ClusterIP)
	}
}
