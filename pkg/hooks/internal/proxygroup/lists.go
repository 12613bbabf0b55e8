package proxygroup

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// listed is what the Shards have told a group to serve.
type listed struct {
	// names are sorted.
	names []ingressconfig.Name
	// shards have names on the group, by their lists or by its config.
	shards sets.Set[string]
	// incomplete says that the config has a name of a Shard that has sent no list. That never means that the name is to go.
	incomplete bool
}

func readLists(lists webhook.Set[v1alpha1.NameList], current *corev1.ConfigMap) listed {
	all, heard := listed{shards: sets.New[string]()}, sets.New[string]()
	for _, object := range lists {
		if list, ok := v1alpha1.Unpack[ingressconfig.List](object.Body); ok {
			all.names = append(all.names, list.Names...)
			if heard.Insert(list.Shard); len(list.Names) > 0 {
				all.shards.Insert(list.Shard)
			}
		}
	}
	slices.SortFunc(all.names, func(a, b ingressconfig.Name) int { return strings.Compare(a.Hostname, b.Hostname) })
	if current != nil && len(all.shards) < names.ShardCount {
		for _, hostname := range ingressconfig.Hostnames(current.BinaryData) {
			all.shards.Insert(names.ShardOf(hostname))
			all.incomplete = all.incomplete || !heard.Has(names.ShardOf(hostname))
		}
	}
	return all
}

// reports returns what the replicas say: a NameList for the Binder, and one for each Shard that it concerns. A Shard answers with its own.
func reports(o observed) []metav1.Object {
	group, replicas := o.group, o.proxies.States()
	list := func(shard string, body any) metav1.Object {
		return &v1alpha1.NameList{
			TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "NameList"),
			ObjectMeta: metav1.ObjectMeta{
				Name: names.ListForShard(shard, group.Name),
				// The Binder adopts and deletes one that a restore has left with no owner.
				Labels: map[string]string{names.SeenBy(shard): "", names.LabelBinder: v1alpha1.BinderName},
			},
			Body: v1alpha1.Pack(body),
		}
	}
	state := replica.Summarize(replicas, o.Related.EgressRoutes.Sorted(), o.proxies.Tags)
	state.GroupUID = group.UID
	lists := []metav1.Object{list(names.BinderShard, state)}

	byShard := map[string]map[string]v1alpha1.Advert{}
	for shard := range o.listed.shards {
		byShard[shard] = nil
	}
	all := advertsOf(o)
	for _, name := range o.listed.names {
		if advert := all[name.Hostname]; name.Certificate == v1alpha1.CertificateRestarting && !advert.Issuing {
			advert.Stopped = true
			all[name.Hostname] = advert
		}
	}
	for hostname, advert := range all {
		shard := names.ShardOf(hostname)
		adverts := byShard[shard]
		mak.Set(&adverts, hostname, advert)
		byShard[shard] = adverts
	}
	delete(byShard, names.BinderShard) // What a proxy writes is not trusted to be a hostname.
	for _, shard := range slices.Sorted(maps.Keys(byShard)) {
		lists = append(lists, list(shard, v1alpha1.Adverts{Group: group.Name, GroupUID: group.UID, Names: byShard[shard]}))
	}
	return lists
}
