package binder

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// maxReplicas keeps a mistyped spec.replicas from exhausting memory.
const maxReplicas = 1024

// group is a ProxyGroup and what its proxies report. Its methods take a nil
// group for one that has no replicas.
type group struct {
	*tailscale.ProxyGroup
	replicas []*replica.Replica
	// suffixes are the MagicDNS suffixes that the replicas report, by ordinal.
	suffixes []string
}

// groups holds the groups that are not being deleted, by name.
type groups map[string]*group

func observeGroups(proxyGroups webhook.Set[tailscale.ProxyGroup], request *request, namespace string) groups {
	observed := groups{}
	for name, proxyGroup := range proxyGroups {
		if proxyGroup.DeletionTimestamp != nil {
			continue
		}
		// Another group of this name, deleted or the stock operator's, may have left some.
		secrets := maps.Clone(request.Related.Secrets)
		maps.DeleteFunc(secrets, func(_ string, secret *corev1.Secret) bool {
			owner := metav1.GetControllerOfNoCopy(secret)
			return owner != nil && owner.UID != proxyGroup.UID
		})

		g := &group{ProxyGroup: proxyGroup}
		g.replicas = replica.Observe(name, min(proxyGroup.Replicas(), maxReplicas), namespace, secrets, request.Related.Pods)
		for _, proxy := range g.replicas {
			if suffix := proxy.Suffix(); suffix != "" {
				g.suffixes = append(g.suffixes, suffix)
			}
		}
		observed[name] = g
	}
	return observed
}

// find returns the named group if it is of the wanted type, or else why not.
func (all groups) find(name string, want tailscale.GroupType) (*group, *v1alpha1.Problem) {
	switch g := all[name]; {
	case name == "":
		return nil, v1alpha1.Problemf(reasons.GroupNotFound,
			"there is no ProxyGroup of type %s to be the default; ask an administrator to create one, or to mark one with %s",
			want, names.AnnotationDefaultGroup)
	case g == nil:
		return nil, v1alpha1.Problemf(reasons.GroupNotFound,
			"ProxyGroup %q does not exist; correct the tailscale.com/proxy-group annotation, or ask an administrator to create the group", name)
	case g.Spec.Type != want:
		return nil, v1alpha1.Problemf(reasons.GroupWrongType,
			"ProxyGroup %q has type %s; name a group of type %s in the tailscale.com/proxy-group annotation", name, g.Spec.Type, want)
	case slices.Contains(g.Finalizers, names.StockFinalizer) && !metav1.HasAnnotation(g.ObjectMeta, names.AnnotationTakingOver):
		// Claiming now would register its names under a second operator ID.
		return nil, v1alpha1.Problemf(reasons.GroupNotReady,
			"ProxyGroup %q still belongs to the stock operator; ask an administrator to run: syncer takeover", name)
	default:
		return g, nil
	}
}

// forOffer returns the named group if it can serve an offer, or else why not.
func (all groups) forOffer(name string, offer *v1alpha1.Offer) (*group, *v1alpha1.Problem) {
	if offer.APIServer {
		return all.find(name, tailscale.TypeKubeAPIServer)
	}
	return all.find(name, tailscale.TypeIngress)
}

// count returns how many replicas pass a test.
func (g *group) count(test func(*replica.Replica) bool) int32 {
	if g == nil {
		return 0
	}
	var count int32
	for _, proxy := range g.replicas {
		if test(proxy) {
			count++
		}
	}
	return count
}

func (g *group) size() int32 { return g.count(func(*replica.Replica) bool { return true }) }

// serving counts the replicas that draw traffic for a name and can answer it.
func (g *group) serving(hostname string) int32 {
	return g.count(func(r *replica.Replica) bool { return r.Ready() && r.Advertises(hostname) })
}

// advertises reports whether any replica, even a failing one, draws traffic for a name.
func (g *group) advertises(hostname string) bool {
	return g.count(func(r *replica.Replica) bool { return r.Advertises(hostname) }) > 0
}

// issues reports whether the group's first replica is keeping up a name's certificate.
func (g *group) issues(hostname string) bool {
	return g.count(func(r *replica.Replica) bool { return r.Ordinal == 0 && r.Issues(hostname) }) > 0
}

// fqdn returns a hostname's full name. The known one is kept unless every
// replica says otherwise: a change discards the certificate, and one replica's
// state may be corrupt.
func (g *group) fqdn(hostname, known string) string {
	if g == nil || len(g.suffixes) == 0 || slices.Contains(g.suffixes, strings.TrimPrefix(known, hostname+".")) {
		return known
	}
	return hostname + "." + g.suffixes[0]
}

// notReady says why no replica of the group can serve, or returns nil.
func (g *group) notReady() *v1alpha1.Problem {
	if len(g.suffixes) > 0 && g.count((*replica.Replica).Ready) > 0 {
		return nil
	}
	cause := ""
	if ready := meta.FindStatusCondition(g.Status.Conditions, v1alpha1.ConditionReady); ready != nil &&
		ready.Status == metav1.ConditionFalse && ready.Reason != reasons.GroupCreating {
		cause = " (" + ready.Reason + ")"
	}
	return v1alpha1.Problemf(reasons.GroupNotReady,
		"ProxyGroup %q has no ready replica%s; if this lasts, ask an administrator to run: kubectl describe proxygroup %s", g.Name, cause, g.Name)
}
