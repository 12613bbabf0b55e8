package binder

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/policy"
)

// view is what the Binder tells a Shard. A change of it costs a write and a sync, so it has only what that Shard needs.
type view struct {
	ClusterID  types.UID `json:"clusterID"`
	OperatorID string    `json:"operatorID"`
	// RestoredID repeats the tally's, once the Binder has taken it into account.
	RestoredID string `json:"restoredID,omitempty"`
	// Devices says that there may be DedicatedProxies, and Unsharded that there are objects without a Shard's label.
	Devices   bool `json:"devices,omitzero"`
	Unsharded bool `json:"unsharded,omitzero"`

	// A Shard that has asked for no namespace has no names, and is told none of the next three.
	Groups groups `json:"groups,omitempty"`
	// Namespaces are those that the Shard has asked for, and those that a policy must tell them from.
	Namespaces map[string]namespaceView               `json:"namespaces,omitempty"`
	Policies   map[string]v1alpha1.ExposurePolicySpec `json:"policies,omitempty"`

	// Elsewhere is what the others use of the limits that are nearly reached. A Shard with no names needs it too: it asks
	// for no namespace on behalf of a claim that is over the cap, and would admit and refuse that claim by turns.
	Elsewhere usage `json:"elsewhere,omitempty"`

	Reservations reservations           `json:"reservations,omitempty"`
	Restoring    []v1alpha1.Restoration `json:"restoring,omitempty"`
	// Secrets are the hostnames after which a Secret is named that no VIPService has.
	Secrets []string `json:"secrets,omitempty"`
	// Limited has the problem of each certificate that must wait for the authority, by FQDN.
	Limited map[string]*v1alpha1.Problem `json:"limited,omitempty"`
}

// namespaceView has no UID if the namespace does not exist.
type namespaceView struct {
	UID           types.UID                        `json:"uid,omitempty"`
	Labels        map[string]string                `json:"labels,omitempty"`
	GroupPolicies []tailscale.ProxyGroupPolicySpec `json:"groupPolicies,omitempty"`
}

func (v *view) namespaces() namespaces {
	known := namespaces{}
	for name, namespace := range v.Namespaces {
		if namespace.UID != "" {
			known[name] = &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: name, UID: namespace.UID, Labels: namespace.Labels}}
		}
	}
	return known
}

func (v *view) rules(known namespaces) policy.Rules {
	var groupPolicies []*tailscale.ProxyGroupPolicy
	for name, namespace := range v.Namespaces {
		for _, spec := range namespace.GroupPolicies {
			groupPolicies = append(groupPolicies, &tailscale.ProxyGroupPolicy{ObjectMeta: metav1.ObjectMeta{Namespace: name}, Spec: spec})
		}
	}
	var policies []*v1alpha1.ExposurePolicy
	for _, name := range slices.Sorted(maps.Keys(v.Policies)) {
		policies = append(policies, &v1alpha1.ExposurePolicy{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v.Policies[name]})
	}
	return policy.New(groupPolicies, policies, policy.Namespaces(known))
}

// shared is what the Binder divides among the views.
type shared struct {
	operatorID string
	usage      usage
	limited    map[string]*v1alpha1.Problem
	restoring  []v1alpha1.Restoration
	// secrets are those of the proxies' namespace that no VIPService has.
	secrets []*corev1.Secret
	related *binderRelated
}

// shards returns every Shard with its view.
func (f *facts) shards(tallies tallies, all shared) []metav1.Object {
	unsharded := slices.ContainsFunc(all.related.Exposures.Sorted(), isUnsharded) ||
		slices.ContainsFunc(f.records.VIPServices.Sorted(), isUnsharded)
	groups, near := f.groups.forShards(), all.usage.nearLimits(f.settings, f.groups)
	views := map[string]*view{}
	for i := range names.ShardCount {
		asked := cmp.Or(tallies[names.Shard(i)], &tally{})
		v := &view{
			ClusterID: f.owner.clusterID, OperatorID: all.operatorID, RestoredID: asked.RestoredID, Unsharded: unsharded,
			Devices: f.settings.ServesUngrouped() || len(f.records.DedicatedProxies) > 0, Elsewhere: near.less(asked.Usage),
		}
		if len(asked.Namespaces) > 0 {
			v.Groups = groups
			v.Namespaces, v.Policies = f.tenants(asked.Namespaces, all.related)
		}
		views[names.Shard(i)] = v
	}
	viewOf := func(name string) (*view, string) {
		hostname, _, _ := strings.Cut(name, ".")
		return cmp.Or(views[names.ShardOf(hostname)], &view{}), hostname
	}

	for name, reserved := range f.reservations {
		v, _ := viewOf(name)
		mak.Set(&v.Reservations, name, reserved)
	}
	for _, record := range all.restoring {
		v, _ := viewOf(record.Hostname)
		v.Restoring = append(v.Restoring, record)
	}
	for _, secret := range all.secrets {
		if v, hostname := viewOf(secret.Name); hostname != secret.Name {
			v.Secrets = append(v.Secrets, hostname)
		}
	}
	for fqdn, problem := range all.limited {
		v, _ := viewOf(fqdn)
		mak.Set(&v.Limited, fqdn, problem)
	}

	var shards []metav1.Object
	for _, name := range slices.Sorted(maps.Keys(views)) {
		shards = append(shards, &v1alpha1.Shard{
			TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "Shard"),
			ObjectMeta: metav1.ObjectMeta{
				Name: name, Labels: map[string]string{names.LabelBinder: v1alpha1.BinderName},
				OwnerReferences: []metav1.OwnerReference{f.owner.reference},
			},
			Spec: v1alpha1.ShardSpec{
				Selector: metav1.LabelSelector{MatchLabels: map[string]string{names.LabelShard: name}}, View: v1alpha1.Pack(views[name]),
			},
		})
	}
	return shards
}

// tenants returns what it takes to hold the claims of some namespaces against the policies.
func (f *facts) tenants(
	asked []string, related *binderRelated,
) (views map[string]namespaceView, policies map[string]v1alpha1.ExposurePolicySpec) {
	for name, limits := range related.Policies {
		mak.Set(&policies, name, limits.Spec)
	}
	for _, namespace := range asked {
		for _, name := range append([]string{namespace}, f.rules.For(namespace).Longer...) {
			next := namespaceView{UID: f.namespaces.uid(name)}
			if object := f.namespaces[name]; object != nil && policies != nil {
				next.Labels = object.Labels
			}
			mak.Set(&views, name, next)
		}
	}
	for _, groupPolicy := range related.GroupPolicies.Sorted() {
		if next, found := views[groupPolicy.Namespace]; found {
			next.GroupPolicies = append(next.GroupPolicies, groupPolicy.Spec)
			views[groupPolicy.Namespace] = next
		}
	}
	return views, policies
}
