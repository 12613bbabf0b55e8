package takeover

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
)

// The steps here take a ProxyGroup over. Its config is frozen until rebuilding it would lose no name.

func frozen(group *tailscale.ProxyGroup) bool {
	return metav1.HasAnnotation(group.ObjectMeta, names.AnnotationTakingOver)
}

func takenOver(group *tailscale.ProxyGroup) bool {
	return !frozen(group) && !slices.ContainsFunc(group.Finalizers, stockoperator.IsFinalizer)
}

// pending reports whether a group has yet to be taken over.
func (s *survey) pending(group string) bool {
	return slices.ContainsFunc(s.groups, func(g *tailscale.ProxyGroup) bool { return g.Name == group })
}

// carryOperatorID comes first, so that no name is claimed under another ID.
func (s *survey) carryOperatorID() []step {
	switch {
	case len(s.groups) == 0:
		return nil
	case s.binder.Spec.OperatorID != s.operatorID:
		return []step{{
			description: "set the Binder's operator ID to " + s.operatorID,
			change:      patchSpec(v1alpha1.Binders, s.binder, v1alpha1.BinderSpec{OperatorID: s.operatorID}),
		}}
	case s.binder.Status.OperatorID != s.operatorID:
		return []step{{
			description: "wait for the binder to use that ID",
			blocker: fmt.Sprintf("the Binder reports operator ID %q, not %q: "+
				"if that lasts, start the syncer without --operator-id, or run syncer doctor",
				s.binder.Status.OperatorID, s.operatorID),
		}}
	default:
		return nil
	}
}

func (s *survey) freezeGroups() (steps []step) {
	freeze := metadata{Annotations: map[string]*string{names.AnnotationTakingOver: new("true")}}
	for _, group := range s.groups {
		if !frozen(group) {
			steps = append(steps, edit(proxyGroups, group, freeze, "annotate ProxyGroup %s with %s", group.Name, names.AnnotationTakingOver))
		}
	}
	return steps
}

// releaseGroups removes annotation and finalizer in one write: with only the
// finalizer, the hooks would take the group for the stock operator's again.
func (s *survey) releaseGroups() (steps []step) {
	for _, group := range s.groups {
		thaw := metadata{Annotations: map[string]*string{names.AnnotationTakingOver: nil}, Finalizers: withoutStockFinalizers(group.Finalizers)}
		steps = append(steps, edit(proxyGroups, group, thaw, "remove that annotation and the stock finalizers from ProxyGroup %s", group.Name))
	}
	return steps
}

// awaitNames holds the groups back until rebuilding their configs would lose nothing.
func (s *survey) awaitNames(drop []string) (steps []step) {
	for _, group := range s.groups {
		served, err := s.servedBy(group)
		if err != nil {
			return []step{{description: "stop, as " + err.Error(), blocker: err.Error()}}
		}
		for _, service := range slices.Sorted(maps.Keys(served)) {
			hostname := names.Hostname(service)
			if missing := s.missing(hostname, group, served[service]); missing != "" && !dropped(drop, hostname) {
				steps = append(steps, step{
					description: fmt.Sprintf("wait for VIPService %s to be ready on ProxyGroup %s", hostname, group.Name),
					blocker:     fmt.Sprintf("%s %s (see syncer status -A; --drop %s gives the name up)", service, missing, hostname),
				})
			}
		}
	}
	return steps
}

// servedBy returns the Tailscale Services in a group's configs, and whether each is advertised.
func (s *survey) servedBy(group *tailscale.ProxyGroup) (map[string]bool, error) {
	var serve struct{ Services map[string]json.RawMessage }
	var translations map[string]json.RawMessage
	if files := s.configMaps[group.Name+"-ingress-config"]; files != nil {
		err := cmp.Or(decodeFile(files, ingressconfig.ServeFile, &serve), decodeFile(files, ingressconfig.TranslationFile, &translations))
		if err != nil {
			return nil, err
		}
	}
	served := map[string]bool{}
	for _, entries := range []map[string]json.RawMessage{serve.Services, translations} {
		for service := range entries {
			served[service] = false
		}
	}

	for _, secret := range s.secrets {
		if secret.Labels[names.LabelSecretType] != kubetypes.LabelSecretTypeConfig || secret.Labels[names.LabelParent] != group.Name {
			continue
		}
		if err := addConfigured(served, secret); err != nil {
			return nil, err
		}
	}
	return served, nil
}

func decodeFile(files *corev1.ConfigMap, key string, into any) error {
	text := cmp.Or(string(files.BinaryData[key]), files.Data[key], "{}")
	if err := json.Unmarshal([]byte(text), into); err != nil {
		return fmt.Errorf("%s of ConfigMap %s can't be read: %w", key, files.Name, err)
	}
	return nil
}

// addConfigured reads the config of containerboot and of k8s-proxy alike.
func addConfigured(served map[string]bool, secret *corev1.Secret) error {
	for key, text := range secret.Data {
		var config struct {
			AdvertiseServices []string
			APIServerProxy    struct{ ServiceName string }
		}
		if json.Unmarshal(text, &config) != nil {
			return fmt.Errorf("%s of Secret %s is not a proxy's config", key, secret.Name) // The cause may quote an auth key.
		}
		if service := config.APIServerProxy.ServiceName; service != "" && !served[service] {
			served[service] = false
		}
		for _, service := range config.AdvertiseServices {
			served[service] = true
		}
	}
	return nil
}

// missing says what a name lacks to be served as it is now, or returns "".
func (s *survey) missing(hostname string, proxyGroup *tailscale.ProxyGroup, advertised bool) string {
	service, group := s.services[hostname], proxyGroup.Name
	switch {
	case service == nil:
		return "has no VIPService"
	case service.Spec.Phase != v1alpha1.PhaseBound || !ingressconfig.Serves(service, group):
		return "is not bound to ProxyGroup " + group
	case len(service.Status.Addresses) == 0:
		return "is not registered" + s.whyNotReady(service)
	case service.Spec.Offer.NeedsCertificate() && !s.hasCertificate(service):
		return "does not have its certificate" + s.whyNotReady(service)
	case advertised && !ingressconfig.Advertise(service, group):
		return "would not be advertised" + s.whyNotReady(service)
	case proxyGroup.Spec.Type == tailscale.TypeIngress && !s.isListed(service, group):
		return "is not yet in NameList " + names.ListForGroup(names.ShardOf(hostname), group) + " as its VIPService has it"
	default:
		return ""
	}
}

// isListed reports whether a name's Shard has told an ingress group all that the VIPService says.
// The group builds its config from those lists alone, and in a burst they are seconds behind.
func (s *survey) isListed(service *v1alpha1.VIPService, group string) bool {
	stored := cmp.Or(s.lists[names.ListForGroup(names.ShardOf(service.Name), group)], &v1alpha1.NameList{})
	list, _ := v1alpha1.Unpack[ingressconfig.List](stored.Body)
	want := v1alpha1.Pack(ingressconfig.NameOf(service, group))
	return slices.ContainsFunc(list.Names, func(name ingressconfig.Name) bool {
		return name.Hostname == service.Name && v1alpha1.Pack(name) == want
	})
}

// hasCertificate accepts a pending certificate only if the stock operator had none either.
func (s *survey) hasCertificate(service *v1alpha1.VIPService) bool {
	secret := s.secrets[service.Spec.FQDN]
	return service.CertificateState() == v1alpha1.CertificateIssued ||
		service.CertificateState() == v1alpha1.CertificatePending && secret != nil && len(secret.Data[corev1.TLSCertKey]) == 0
}

// whyNotReady quotes a VIPService's problem, and what to do if waiting will not end it.
func (s *survey) whyNotReady(service *v1alpha1.VIPService) string {
	ready := meta.FindStatusCondition(service.Status.Conditions, kinds.VIPService.Summary)
	if ready == nil {
		return ""
	}
	why, holder := ": "+ready.Reason+": "+ready.Message, service.Spec.Holder
	if reasons.Of(ready.Reason).Severity != reasons.Error {
		return why
	}
	return why + ". " + reasons.Advise(ready.Reason, reasons.Subject{
		Kind: holder.Kind, Namespace: holder.Namespace, Name: holder.Name, Group: service.Spec.ProxyGroup, Proxies: s.namespace,
	})
}

// stockGate is the readiness gate of the stock operator's egress Pods since v1.104. Only that operator opens
// it, and a hook cannot write a Pod's status. So the takeover opens it, until no Pod has the gate.
const stockGate corev1.PodConditionType = "tailscale.com/egress-services"

func (s *survey) gatedPods() []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(s.pods), func(pod *corev1.Pod) bool {
		group := parentKey{kind: kinds.ProxyGroup, name: pod.Labels[names.LabelParent]}
		return pod.Labels[names.LabelParentType] != names.ParentTypeGroup || s.isLeft(group) ||
			!slices.Contains(pod.Spec.ReadinessGates, corev1.PodReadinessGate{ConditionType: stockGate})
	})
}

// openGates lets the Pods that started after the stock operator stopped become ready, once they have
// logged in. Such a Pod would otherwise hold up the very rollout that removes its gate.
func (s *survey) openGates() (steps []step) {
	for _, pod := range s.gatedPods() {
		state := s.secrets[pod.Name]
		if state == nil || slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == stockGate }) {
			continue
		}
		if proxy := replica.New(pod.Name, 0, pod, state.Data); proxy.Live() && proxy.FQDN() != "" {
			open := corev1.PodCondition{Type: stockGate, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}
			status := &corev1.PodStatus{Conditions: append(slices.Clone(pod.Status.Conditions), open)}
			steps = append(steps, step{
				description: "open the readiness gate of " + kube.Describe("Pod", pod),
				change:      change{resource: kube.Pods, object: pod, patch: &patch{Status: status}},
			})
		}
	}
	return steps
}

// awaitUngated ends the takeover only when no Pod needs anyone to open its gate.
func (s *survey) awaitUngated() (steps []step) {
	for _, pod := range s.gatedPods() {
		steps = append(steps, step{
			description: fmt.Sprintf("wait for %s to be replaced", kube.Describe("Pod", pod)),
			blocker:     fmt.Sprintf("%s still has the readiness gate %s (see syncer status -A)", kube.Describe("Pod", pod), stockGate),
		})
	}
	return steps
}
