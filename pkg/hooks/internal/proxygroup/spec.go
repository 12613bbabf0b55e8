package proxygroup

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

const (
	apiServerPort = 443
	relayPort     = 7777
)

// specOf describes a group to the core.
func specOf(group *tailscale.ProxyGroup, settings settings.Settings) proxyset.Spec {
	return proxyset.Spec{
		Set: workloadOf(group, settings),
		Parent: proxyset.Parent{
			Subject:     group,
			Conditions:  group.Status.Conditions,
			Identities:  group.Status.Identities,
			Logins:      group.Status.Logins,
			Noun:        "group",
			Description: "a group of type " + string(group.Spec.Type),
			Creating:    reasons.GroupCreating,
			Invalid:     reasons.GroupInvalid,
			Deleting:    reasons.GroupDeleting,
			NoEndpoints: reasons.GroupCreationFailed,
		},
		Tags:       proxyset.TagsOr(group.Spec.Tags, settings.DefaultTags),
		Hostname:   group.DeviceHostname,
		TakingOver: takingOver(group),
	}
}

func workloadOf(group *tailscale.ProxyGroup, settings settings.Settings) workload.Set {
	set := workload.Set{
		Name:      group.Name,
		Namespace: settings.Namespace,
		Replicas:  group.Replicas(),
		Labels: map[string]string{
			names.LabelManaged:    "true",
			names.LabelParentType: names.ParentTypeGroup,
			names.LabelParent:     names.LabelValue(group.Name),
		},
		Image:        settings.ProxyImage,
		PullSecrets:  settings.ProxyImagePullSecrets,
		FirewallMode: settings.FirewallMode,
		MetricsType:  names.ParentTypeGroup,
	}
	if group.SharesACMEAccount(settings.ShareACMEAccount) {
		set.AccountKey = names.ACMEAccountKey(group.Spec.Tailnet)
	}
	switch group.Spec.Type {
	case tailscale.TypeIngress:
		set.SharedConfig, set.IssuesCertificates, set.Env = group.Name+"-ingress-config", true, ingressEnv(group.Userspace())
		if group.Userspace() {
			set.Mode = workload.Userspace
		}
	case tailscale.TypeEgress:
		set.SharedConfig, set.Drains = group.Name+"-egress-config", true
		set.Env = []corev1.EnvVar{
			{Name: "TS_INTERNAL_APP", Value: kubetypes.AppProxyGroupEgress},
			{Name: "TS_EGRESS_PROXIES_CONFIG_PATH", Value: workload.SharedConfigDir},
		}
	case tailscale.TypeKubeAPIServer:
		set.Mode, set.Image, set.IssuesCertificates = workload.APIServer, settings.K8sProxyImage, true
		set.Ports = []corev1.ContainerPort{{Name: "k8s-proxy", ContainerPort: apiServerPort, Protocol: corev1.ProtocolTCP}}
		if group.APIServerMode() == tailscale.ModeAuth {
			set.Account = workload.AuthProxyServiceAccount
		}
	case tailscale.TypePeerRelay:
		set.Mode = workload.Userspace
		set.Ports = []corev1.ContainerPort{{Name: "relay", ContainerPort: relayPort, Protocol: corev1.ProtocolUDP}}
	}
	return set
}

// relayPortOf returns 0 for a group that is no relay.
func relayPortOf(group *tailscale.ProxyGroup) int32 {
	if group.Spec.Type == tailscale.TypePeerRelay {
		return relayPort
	}
	return 0
}

func ingressEnv(userspace bool) []corev1.EnvVar {
	env := []corev1.EnvVar{
		{Name: "TS_INTERNAL_APP", Value: kubetypes.AppProxyGroupIngress},
		{Name: "TS_SERVE_CONFIG", Value: workload.SharedConfigDir + "/" + ingressconfig.ServeFile},
		{Name: "TS_EXPERIMENTAL_CERT_SHARE", Value: "true"},
	}
	if userspace {
		return env
	}
	// This one makes containerboot open the firewall, which takes privileges.
	return append(env, corev1.EnvVar{Name: "TS_INGRESS_PROXIES_CONFIG_PATH", Value: workload.SharedConfigDir + "/" + ingressconfig.TranslationFile})
}

func className(group *tailscale.ProxyGroup, settings settings.Settings) string {
	return cmp.Or(group.Spec.ProxyClass, settings.DefaultProxyClass)
}

// takingOver reports whether `syncer takeover` is still moving the group's
// Ingresses and Services over, so that its claims are not all in yet.
func takingOver(group *tailscale.ProxyGroup) bool {
	return metav1.HasAnnotation(group.ObjectMeta, names.AnnotationTakingOver)
}
