package proxygroup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

const (
	apiServerPort = 443
	relayPort     = 7777
)

// specOf describes a group to the runner.
func specOf(group *tailscale.ProxyGroup, settings settings.Settings) proxyset.Spec {
	return proxyset.Spec{
		Shape: shapeOf(group, settings),
		Kind: proxyset.Kind{
			Noun: "group", Description: "a group of type " + string(group.Spec.Type), Condition: tailscale.ConditionGroupReady,
			Ready: reasons.GroupReady, Creating: reasons.GroupCreating, Invalid: reasons.GroupInvalid, Deleting: reasons.GroupDeleting,
			NoEndpoints: reasons.GroupCreationFailed, TakesProbes: true,
		},
		Parent:        group,
		Status:        group.Status.SetStatus,
		TailnetName:   group.Spec.Tailnet,
		ClassName:     className(group, settings),
		UnsuitedClass: classCheck(group),
		Tags:          proxyset.TagsOr(group.Spec.Tags, settings.DefaultTags),
		Hostname:      group.DeviceHostname,
		TakingOver:    takingOver(group),
	}
}

func shapeOf(group *tailscale.ProxyGroup, settings settings.Settings) workload.Shape {
	set := workload.New(settings, group.Name, names.ParentTypeGroup, group.Name)
	set.Replicas, set.FirewallMode = group.Replicas(), settings.FirewallMode
	if group.SharesACMEAccount(settings.ShareACMEAccount) {
		set.AccountKey = names.ACMEAccountKey(group.Spec.Tailnet)
	}
	switch group.Spec.Type {
	case tailscale.TypeIngress:
		set.SharedConfig, set.IssuesCertificates, set.Env = group.Name+"-ingress-config", true, ingressEnv(group.Userspace())
		set.Router = routerOf(group, settings)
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
		set = set.AsRelay(relayPort)
	}
	return set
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
	// This variable makes containerboot open the firewall, which takes privileges.
	translations := workload.SharedConfigDir + "/" + ingressconfig.TranslationFile
	return append(env, corev1.EnvVar{Name: "TS_INGRESS_PROXIES_CONFIG_PATH", Value: translations})
}

func className(group *tailscale.ProxyGroup, settings settings.Settings) string {
	return cmp.Or(group.Spec.ProxyClass, settings.DefaultProxyClass)
}

// takingOver reports whether `syncer takeover` is still moving the group's
// Ingresses and Services over, so that its claims are not all in yet.
func takingOver(group *tailscale.ProxyGroup) bool {
	return metav1.HasAnnotation(group.ObjectMeta, names.AnnotationTakingOver)
}

// checkGroup says why the group cannot be managed at all.
func checkGroup(o observed) *v1alpha1.Problem {
	if stillStock(o.group) {
		return v1alpha1.Problemf(reasons.NotTakenOver, "the stock operator made this group; stop that operator and run `syncer takeover`")
	}
	if o.proxies.Tailnet.LoginServer == "" {
		return o.proxies.Tailnet.Problem
	}
	if err := cmp.Or(o.proxies.Check(), o.proxies.CheckHostnames(), checkUserspace(o.group), checkRouter(o)); err != nil {
		return v1alpha1.Problemf(reasons.GroupInvalid, "%v", err)
	}
	namespace, account := o.proxies.Namespace, o.proxies.Account
	if account != "" && o.Related.ServiceAccounts.Get(namespace, account) == nil {
		return v1alpha1.Problemf(reasons.GroupInvalid,
			"auth mode needs ServiceAccount %s/%s, which may impersonate users, and it does not exist; "+
				"install it, or set spec.kubeAPIServer.mode to noauth",
			namespace, account)
	}
	return nil
}

func stillStock(group *tailscale.ProxyGroup) bool {
	return slices.Contains(group.Finalizers, names.StockFinalizer) && !takingOver(group)
}

func checkUserspace(group *tailscale.ProxyGroup) error {
	value := strings.TrimSpace(group.Annotations[names.AnnotationUserspace])
	switch {
	case !group.Userspace() && value != "" && !strings.EqualFold(value, "false"):
		return fmt.Errorf("annotation %s is %.63q; use true or false", names.AnnotationUserspace, value)
	case group.Userspace() && group.Spec.Type == tailscale.TypeEgress:
		return fmt.Errorf("annotation %s cannot apply to an egress group, which needs the kernel's firewall; remove it",
			names.AnnotationUserspace)
	default:
		return nil
	}
}

// classCheck returns what a group's type asks of a class.
func classCheck(group *tailscale.ProxyGroup) func(tailscale.ProxyClassSpec) error {
	return func(class tailscale.ProxyClassSpec) error {
		neverHasOne := group.Spec.Type == tailscale.TypeKubeAPIServer || group.Spec.Type == tailscale.TypePeerRelay
		if neverHasOne && class.StatefulSet.Pod.TailscaleInitContainer != nil {
			return fmt.Errorf("it sets tailscaleInitContainer, and a %s group has no init container", group.Spec.Type)
		}
		return nil
	}
}
