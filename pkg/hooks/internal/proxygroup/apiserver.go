package proxygroup

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

func apiServerHostname(o observed) string {
	if spec := o.group.Spec.KubeAPIServer; spec != nil && spec.Hostname != "" {
		return spec.Hostname
	}
	return o.settings.DefaultHostname(o.group.Name)
}

// planAPIServer claims the group's hostname as an Ingress would, and serves it once it is bound.
func planAPIServer(o observed) traffic {
	plan := traffic{advertised: map[int][]string{}}
	for _, service := range heldServices(o) {
		name := ingressconfig.NameOf(service, o.group.Name)
		if name.Certificate != "" {
			plan.certificates = append(plan.certificates, name.FQDN)
		}
		if ingressconfig.Serves(service, o.group.Name) {
			plan.names = append(plan.names, name)
		}
	}
	if name := nameToServe(o, plan.names); name != nil {
		plan.apiServerService = names.TailscaleService(name.Hostname)
		if name.Advertise {
			for _, r := range o.proxies.Known {
				plan.advertised[r.Ordinal] = []string{plan.apiServerService}
			}
		}
	}
	claims, refusal := claimHostname(o)
	plan.Part, plan.url = reportAPIServer(o, refusal)
	plan.Objects = claims
	return plan
}

// claimHostname returns the group's claim, and why it is refused, if it is.
func claimHostname(o observed) ([]metav1.Object, *v1alpha1.Problem) {
	hostname, group := apiServerHostname(o), o.group
	if len(validation.IsDNS1123Label(hostname)) > 0 {
		return proxyset.Keep(o.proxies.Namespace, o.Children.Exposures.Sorted()...), v1alpha1.Problemf(reasons.GroupInvalid,
			"hostname %s is not a DNS label of at most 63 characters; set spec.kubeAPIServer.hostname", hostname)
	}
	exposure := &v1alpha1.Exposure{
		TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "Exposure"),
		ObjectMeta: metav1.ObjectMeta{
			Name:      names.Exposure(group.Name, group.UID, hostname),
			Namespace: o.proxies.Namespace,
		},
		Spec: v1alpha1.ExposureSpec{
			ProxyGroup: group.Name,
			Since:      group.CreationTimestamp,
			Offer: &v1alpha1.Offer{
				Hostname: hostname, Tags: o.proxies.Tags, APIServer: true, Exclusive: true, Terms: v1alpha1.TermsOf(o.settings, false),
			},
		},
	}
	exposure.Labels = exposure.Spec.Labels()
	return []metav1.Object{exposure}, refusalOf(o.Related.VIPServices[hostname], group.UID)
}

// refusalOf leaves out the problems that pass by themselves. The VIPService may be nil.
func refusalOf(service *v1alpha1.VIPService, group types.UID) *v1alpha1.Problem {
	if service == nil {
		return nil
	}
	report := service.Report()
	if refusal, refused := report.Refused[group]; refused {
		return &refusal
	}
	if service.Spec.Holder.UID != group {
		return nil
	}
	for _, problem := range []*v1alpha1.Problem{report.Problem, service.Status.Failure} {
		if problem != nil && problem.Reason != reasons.GroupNotReady && problem.Reason != reasons.APIUnavailable {
			return problem
		}
	}
	return nil
}

// heldServices returns the VIPServices that the group holds, or is giving up.
func heldServices(o observed) []*v1alpha1.VIPService {
	return slices.DeleteFunc(o.Related.VIPServices.Sorted(), func(service *v1alpha1.VIPService) bool {
		return service.Spec.Holder.UID != o.group.UID || !service.Spec.InUse()
	})
}

func awaitRelease(o observed) *v1alpha1.Problem {
	if held := heldServices(o); len(held) > 0 {
		return v1alpha1.Problemf(reasons.GroupDeleting, "waiting for VIPService %s to be released%s", held[0].Name,
			progressOf(held[0], o.group.UID))
	}
	return nil
}

// nameToServe picks the one hostname that k8s-proxy can answer for. After a
// change of hostname, that is the old one until the new one can be issued.
func nameToServe(o observed, held []ingressconfig.Name) (chosen *ingressconfig.Name) {
	for _, name := range held {
		if name.Registered && name.MayTerminateTLS(o.proxies.Writable()) && (chosen == nil || name.Hostname == apiServerHostname(o)) {
			chosen = &name
		}
	}
	return chosen
}

// reportAPIServer returns the two conditions of a kube-apiserver group, what keeps
// it from being ready, and its URL while that answers.
func reportAPIServer(o observed, refusal *v1alpha1.Problem) (part proxyset.Part, url string) {
	var invalid, waiting, unserved *v1alpha1.Problem
	if refusal != nil {
		invalid = v1alpha1.Problemf(reasons.APIServerInvalid, "%s", refusal)
	}

	hostname := apiServerHostname(o)
	service := o.Related.VIPServices[hostname]
	advertising := func(r proxyset.Replica) bool { return r.Advertises(hostname) }
	if service != nil && service.Spec.Holder.UID == o.group.UID && slices.ContainsFunc(o.proxies.Wanted(), advertising) {
		url = "https://" + service.Spec.FQDN
	} else {
		waiting = v1alpha1.Problemf(reasons.GroupCreating, "no replica advertises %s yet%s", hostname, progressOf(service, o.group.UID))
		unserved = &v1alpha1.Problem{Reason: reasons.APIServerNoBackends, Message: waiting.Message}
	}
	return proxyset.Part{Problem: cmp.Or(refusal, waiting), Conditions: []metav1.Condition{
		conditions.Unless(invalid, tailscale.ConditionAPIServerValid, reasons.APIServerValid,
			"nothing keeps the group from serving its hostname"),
		conditions.Unless(unserved, tailscale.ConditionAPIServerConfigured, reasons.APIServerConfigured, "the API server is at "+url),
	}}, url
}

func progressOf(service *v1alpha1.VIPService, group types.UID) string {
	if service == nil || service.Spec.Holder.UID != group {
		return ""
	}
	if ready := meta.FindStatusCondition(service.Status.Conditions, v1alpha1.ConditionReady); ready != nil &&
		ready.Status != metav1.ConditionTrue {
		return ": " + ready.Message
	}
	return ""
}
