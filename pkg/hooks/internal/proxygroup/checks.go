package proxygroup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// checkGroup says why the group cannot be managed at all.
func checkGroup(o observed) *v1alpha1.Problem {
	if stillStock(o.group) {
		return v1alpha1.Problemf(reasons.NotTakenOver, "the stock operator made this group; stop that operator and run `syncer takeover`")
	}
	if o.tailnet.LoginServer == "" {
		return o.tailnet.Problem
	}
	if err := cmp.Or(o.proxies.Check(), checkPrefix(o.group), checkUserspace(o.group)); err != nil {
		return v1alpha1.Problemf(reasons.GroupInvalid, "%v", err)
	}
	if namespace, account := o.proxies.Namespace, o.proxies.Account; account != "" && o.Related.ServiceAccounts.Get(namespace, account) == nil {
		return v1alpha1.Problemf(reasons.GroupInvalid,
			"auth mode needs ServiceAccount %s/%s, which may impersonate users; install it, or set spec.kubeAPIServer.mode to noauth",
			namespace, account)
	}
	return nil
}

func stillStock(group *tailscale.ProxyGroup) bool {
	return slices.Contains(group.Finalizers, names.StockFinalizer) && !takingOver(group)
}

func checkPrefix(group *tailscale.ProxyGroup) error {
	if last := group.DeviceHostname(max(group.Replicas()-1, 0)); len(last) > validation.DNS1123LabelMaxLength {
		return fmt.Errorf("spec.hostnamePrefix makes the device name %s longer than 63 characters; use a shorter prefix", last)
	}
	return nil
}

func checkUserspace(group *tailscale.ProxyGroup) error {
	value := strings.TrimSpace(group.Annotations[names.AnnotationUserspace])
	switch {
	case !group.Userspace() && value != "" && !strings.EqualFold(value, "false"):
		return fmt.Errorf("annotation %s is %.63q; use true or false", names.AnnotationUserspace, value)
	case group.Userspace() && group.Spec.Type == tailscale.TypeEgress:
		return fmt.Errorf("annotation %s cannot apply to an egress group, which needs the kernel's firewall; remove it", names.AnnotationUserspace)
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
