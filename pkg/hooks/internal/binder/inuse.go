package binder

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

// otherSets are the kinds that have devices and claim no name.
var otherSets = []*kinds.Kind{kinds.Connector, kinds.PeerRelay, kinds.Recorder}

// inUseRules select what only tailnetsInUse and apiConditions read.
func inUseRules(settings settings.Settings) []webhook.Rule {
	rules := []webhook.Rule{tailnets.RecordRule(settings)}
	if settings.BesideStock() {
		return rules
	}
	for _, kind := range otherSets {
		rules = append(rules, webhook.All(kind.StockResource()))
	}
	secrets := corev1.SchemeGroupVersion.WithResource("secrets")
	return append(rules,
		webhook.WithLabelIn(secrets, names.LabelParentType, kinds.Connector.ParentType, kinds.PeerRelay.ParentType).In(settings.Namespace))
}

// tailnetsInUse lists the tailnets that have devices or names of this cluster, so that new credentials can be checked
// against them. One whose proxies have all lost their state keeps the suffixes that it had.
func (f *facts) tailnetsInUse(
	request *binderRequest, proxyGroups webhook.Set[tailscale.ProxyGroup], all tallies,
) (inUse []v1alpha1.TailnetInUse) {
	suffixes := f.suffixesInUse(request, proxyGroups, all)
	for _, name := range slices.Sorted(maps.Keys(suffixes)) {
		next := v1alpha1.TailnetInUse{Name: name, Suffixes: slices.Sorted(slices.Values(suffixes[name]))}
		if last, found := request.Parent.Status.Tailnet(name); found && len(next.Suffixes) == 0 {
			next = last
		}
		inUse = append(inUse, next)
	}
	return inUse
}

type suffixesByTailnet map[string][]string

// use notes that a tailnet is in use, and the suffix of one of its names, which may be empty.
func (all suffixesByTailnet) use(tailnet, fqdn string) {
	known := all[tailnet]
	if _, suffix, _ := strings.Cut(names.Normalize(fqdn), "."); suffix != "" && !slices.Contains(known, suffix) {
		known = append(known, suffix)
	}
	all[tailnet] = known
}

// suffixesInUse has an entry for each tailnet in use, with the MagicDNS suffixes that its names and devices show.
func (f *facts) suffixesInUse(
	request *binderRequest, proxyGroups webhook.Set[tailscale.ProxyGroup], all tallies,
) map[string][]string {
	suffixes := suffixesByTailnet{}
	use := suffixes.use
	for _, t := range all {
		for tailnet, known := range t.Suffixes {
			for _, suffix := range known {
				use(tailnet, "name."+suffix)
			}
		}
	}
	if !all.complete() {
		for _, earlier := range request.Parent.Status.Tailnets {
			use(earlier.Name, "")
		}
	}
	for _, proxy := range f.records.DedicatedProxies {
		if proxy.Status.FQDN != "" || len(proxy.Status.Identities) > 0 {
			use("", proxy.Status.FQDN)
		}
	}
	for name, proxyGroup := range proxyGroups {
		for _, suffix := range ptr.Deref(f.groups[name], group{}).Suffixes {
			use(proxyGroup.Spec.Tailnet, "name."+suffix)
		}
		if len(proxyGroup.Status.Identities) > 0 {
			use(proxyGroup.Spec.Tailnet, "")
		}
	}
	useOtherSets(request, use)
	return suffixes
}

// useOtherSets notes the tailnets and names of the proxies that are neither a group's nor dedicated.
func useOtherSets(request *binderRequest, use func(tailnet, fqdn string)) {
	tailnetOf := map[types.UID]string{}
	for _, set := range readOtherSets(request) {
		tailnetOf[set.Metadata.UID] = set.Spec.Tailnet
		if len(set.Status.Identities) > 0 {
			use(set.Spec.Tailnet, "")
		}
		for _, device := range set.Status.Devices {
			use(set.Spec.Tailnet, strings.TrimPrefix(device.URL, "https://"))
		}
	}
	for _, secret := range request.Related.Secrets {
		fqdn := replica.New(secret.Name, 0, nil, secret.Data).FQDN()
		if owner := metav1.GetControllerOfNoCopy(secret); owner != nil && fqdn != "" {
			if tailnet, found := tailnetOf[owner.UID]; found {
				use(tailnet, fqdn)
			}
		}
	}
}

// otherSet is what the otherSets have in common. Only a Recorder's devices have a URL; its state Secret has no name.
type otherSet struct {
	Metadata struct {
		UID types.UID `json:"uid"`
	} `json:"metadata"`
	Spec struct {
		Tailnet string `json:"tailnet"`
	} `json:"spec"`
	Status struct {
		Identities []struct{} `json:"identities"`
		Devices    []struct {
			URL string `json:"url"`
		} `json:"devices"`
	} `json:"status"`
}

func readOtherSets(request *binderRequest) (sets []otherSet) {
	for _, kind := range otherSets {
		objects, _ := request.OtherRelated(kind.GroupVersion.WithKind(kind.Name))
		for _, text := range objects {
			var set otherSet
			if json.Unmarshal(text, &set) == nil {
				sets = append(sets, set)
			}
		}
	}
	return sets
}
