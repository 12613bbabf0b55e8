package proxygroup

import (
	"cmp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

func (g *group) apiServerHostname() string {
	if spec := g.Spec.KubeAPIServer; spec != nil && spec.Hostname != "" {
		return spec.Hostname
	}
	return g.Settings.DefaultHostname(g.Name)
}

// planAPIServer claims the group's name as an Ingress would, and serves it once granted.
func (g *group) planAPIServer() traffic {
	plan := traffic{advertised: map[int][]string{}, names: g.heldNames()}
	for _, name := range plan.names {
		if secret := ingressconfig.CertificateSecret(name); secret != "" {
			plan.certificates = append(plan.certificates, secret)
		}
	}
	if name := g.nameToServe(plan.names); name != nil {
		plan.apiServerService = names.TailscaleService(name.Name)
		if ingressconfig.Advertise(name, g.Name) {
			for _, m := range g.members {
				plan.advertised[m.Ordinal] = []string{plan.apiServerService}
			}
		}
	}
	plan.problem = g.reportAPIServer(g.claimHostname())
	return plan
}

// claimHostname adds the claim, and says why it is refused, if it is.
func (g *group) claimHostname() *v1alpha1.Problem {
	hostname := g.apiServerHostname()
	if len(validation.IsDNS1123Label(hostname)) > 0 {
		keep(g, g.Children.Exposures)
		return v1alpha1.Problemf(reasons.GroupInvalid, "hostname %s is not a DNS label of at most 63 characters; set spec.kubeAPIServer.hostname", hostname)
	}
	g.add(&v1alpha1.Exposure{
		TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "Exposure"),
		ObjectMeta: metav1.ObjectMeta{
			Name:      names.Exposure(g.Name, g.UID, hostname),
			Namespace: g.namespace,
			Labels:    map[string]string{names.LabelBinder: v1alpha1.BinderName},
		},
		Spec: v1alpha1.ExposureSpec{
			ProxyGroup: g.Name,
			Since:      g.CreationTimestamp,
			Offer:      &v1alpha1.Offer{Hostname: hostname, Tags: g.Tags(), APIServer: true, Exclusive: true},
		},
	})

	name := g.Related.VIPServices[hostname]
	if name == nil {
		return nil
	}
	report := name.Report()
	if refusal, refused := report.Refused[g.UID]; refused {
		return &refusal
	}
	if name.Spec.Holder.UID != g.UID {
		return nil
	}
	for _, problem := range []*v1alpha1.Problem{report.Problem, name.Status.Failure} {
		if problem != nil && problem.Reason != reasons.GroupNotReady && problem.Reason != reasons.APIUnavailable {
			return problem
		}
	}
	return nil
}

// heldNames returns the names that the group has, or is giving up.
func (g *group) heldNames() []*v1alpha1.VIPService {
	return slices.DeleteFunc(g.Related.VIPServices.Sorted(), func(name *v1alpha1.VIPService) bool {
		return name.Spec.Holder.UID != g.UID || !name.Spec.InUse()
	})
}

// nameToServe picks the one name that k8s-proxy can answer for. After a change
// of hostname, that is the old one until the new one can be issued.
func (g *group) nameToServe(held []*v1alpha1.VIPService) *v1alpha1.VIPService {
	var chosen *v1alpha1.VIPService
	for _, name := range held {
		state := name.CertificateState()
		usable := ingressconfig.Serves(name, g.Name) && len(name.Status.Addresses) > 0 &&
			(state == v1alpha1.CertificateIssued || (state == v1alpha1.CertificatePending && g.mayWrite(name.Spec.FQDN)))
		if usable && (chosen == nil || name.Name == g.apiServerHostname()) {
			chosen = name
		}
	}
	return chosen
}

// mayWrite reports whether the Role already covers a Secret. k8s-proxy starts
// issuing the moment that its config changes, and is slow to try again.
func (g *group) mayWrite(secret string) bool {
	role := g.Children.Roles.Get(g.namespace, g.Name)
	return role != nil && slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
		return slices.Contains(rule.ResourceNames, secret)
	})
}

// reportAPIServer sets the URL and the two conditions of a kube-apiserver group,
// and returns what keeps it from being ready.
func (g *group) reportAPIServer(refusal *v1alpha1.Problem) *v1alpha1.Problem {
	var invalid *v1alpha1.Problem
	if refusal != nil {
		invalid = v1alpha1.Problemf(reasons.APIServerInvalid, "%s", refusal)
	}
	g.board.Set(tailscale.ConditionAPIServerValid, invalid, reasons.APIServerValid, "nothing keeps the group from serving its hostname")

	hostname := g.apiServerHostname()
	name := g.Related.VIPServices[hostname]
	advertising := func(m member) bool { return m.Advertises(hostname) }
	var waiting, unserved *v1alpha1.Problem
	if name != nil && name.Spec.Holder.UID == g.UID && slices.ContainsFunc(g.wanted(), advertising) {
		g.status.URL = "https://" + name.Spec.FQDN
	} else {
		waiting = v1alpha1.Problemf(reasons.GroupCreating, "no replica advertises %s yet%s", hostname, g.progressOf(name))
		unserved = &v1alpha1.Problem{Reason: reasons.APIServerNoBackends, Message: waiting.Message}
	}
	g.board.Set(tailscale.ConditionAPIServerConfigured, unserved, reasons.APIServerConfigured, "the API server is at "+g.status.URL)
	return cmp.Or(refusal, waiting)
}

func (g *group) progressOf(name *v1alpha1.VIPService) string {
	if name == nil || name.Spec.Holder.UID != g.UID {
		return ""
	}
	if ready := meta.FindStatusCondition(name.Status.Conditions, v1alpha1.ConditionReady); ready != nil && ready.Status != metav1.ConditionTrue {
		return ": " + ready.Message
	}
	return ""
}
