package binder

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/quota"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// tally is what a Shard tells the Binder.
type tally struct {
	// Namespaces are those that the Shard needs in its view.
	Namespaces []string `json:"namespaces,omitempty"`
	Usage      usage    `json:"usage,omitempty"`
	// Reserve has the reservations that the Shard wants stored.
	Reserve reservations `json:"reserve,omitempty"`
	// Restoring lists the VIPServices that someone else deleted.
	Restoring []v1alpha1.Restoration `json:"restoring,omitempty"`
	// RestoredID is an operator ID that VIPServices from a backup have.
	RestoredID string `json:"restoredID,omitempty"`

	// Records says that the Shard has VIPServices. The rest sums them up.
	Records bool `json:"records,omitzero"`
	// Suffixes has the MagicDNS suffixes of the names, by Tailnet.
	Suffixes map[string][]string `json:"suffixes,omitempty"`
	// Failure is what the names of the default tailnet have found wrong with its API.
	Failure *v1alpha1.Problem `json:"failure,omitempty"`
	Orders  quota.Ledger      `json:"orders,omitzero"`
	Census  Census            `json:"census,omitzero"`
}

// Census counts bound hostnames for the metrics.
type Census struct {
	// Ready and Unready count by the holder's kind.
	Ready   map[string]int `json:"ready,omitempty"`
	Unready map[string]int `json:"unready,omitempty"`
	// Expiry has the time at which each hostname's certificate expires, in Unix seconds.
	Expiry map[string]int64 `json:"expiry,omitempty"`
}

// startup is how long the counts in a tally wait for a new name to get ready. They change at each of its steps,
// and each change would have the Binder take CPU from the next step.
const startup = 5 * time.Second

func (f *facts) tally(contests []*contest, budget *budget, last tally, later *followUp) tally {
	needed := sets.New[string]()
	for _, c := range contests {
		needed.Insert(c.namespaces()...)
	}
	t := f.summarize(f.records.VIPServices.Sorted())
	t.Namespaces, t.Usage, t.Reserve, t.Restoring = sets.List(needed), budget.own.less(nil), later.reserve, f.restoring
	for _, service := range f.records.VIPServices {
		if service.Spec.Phase == v1alpha1.PhaseBound && !isReady(service) && later.waitUntil(service.CreationTimestamp.Add(startup)) {
			t.Orders, t.Census = last.Orders, last.Census
		}
	}
	return t
}

func isReady(service *v1alpha1.VIPService) bool {
	return meta.IsStatusConditionTrue(service.Status.Conditions, v1alpha1.ConditionReady)
}

func (f *facts) summarize(services []*v1alpha1.VIPService) tally {
	t := tally{Records: len(services) > 0, Failure: reportedFailure(services), Orders: quota.OfRecords(services, nil)}
	for _, service := range services {
		spec := &service.Spec
		if f.owner.restored(service) && f.isInherited(spec.OperatorID) {
			t.RestoredID = max(t.RestoredID, spec.OperatorID)
		}
		if _, suffix, named := strings.Cut(spec.FQDN, "."); named && !slices.Contains(t.Suffixes[spec.Tailnet], suffix) {
			mak.Set(&t.Suffixes, spec.Tailnet, append(t.Suffixes[spec.Tailnet], suffix))
		}
		if spec.Phase != v1alpha1.PhaseBound {
			continue
		}
		counts := &t.Census.Unready
		if isReady(service) {
			counts = &t.Census.Ready
		}
		mak.Set(counts, spec.Holder.Kind, (*counts)[spec.Holder.Kind]+1)
		if certificate := service.Status.Certificate; certificate != nil && certificate.NotAfter != nil {
			mak.Set(&t.Census.Expiry, service.Name, certificate.NotAfter.Unix())
		}
	}
	return t
}

// tallies are those of the Shards that have reported, by name.
type tallies map[string]*tally

func readTallies(shards webhook.Set[v1alpha1.Shard]) tallies {
	read := tallies{}
	for name, shard := range shards {
		if t, ok := v1alpha1.Unpack[tally](shard.Status.Tally); ok {
			read[name] = &t
		}
	}
	return read
}

// complete reports whether every Shard has reported. Until then, what no tally has may still exist.
func (all tallies) complete() bool {
	for i := range names.ShardCount {
		if all[names.Shard(i)] == nil {
			return false
		}
	}
	return true
}

// with adds the tally of what the Binder sees itself.
func (all tallies) with(own tally) tallies {
	joined := maps.Clone(all)
	joined[names.BinderShard] = &own
	return joined
}

func (all tallies) usage() usage {
	total := usage{}
	for _, t := range all {
		for key, amount := range t.Usage {
			total[key] += amount
		}
	}
	return total
}

func (all tallies) census() (each []Census) {
	for _, t := range all {
		each = append(each, t.Census)
	}
	return each
}

// failure prefers wrong credentials to an outage.
func (all tallies) failure() (worst *v1alpha1.Problem) {
	for _, t := range all {
		if t.Failure != nil && (worst == nil || t.Failure.Reason == reasons.CredentialsRejected) {
			worst = t.Failure
		}
	}
	return worst
}

// restoring joins the Shards' lists. It keeps the earlier entries of a Shard that has not reported.
func (all tallies) restoring(earlier []v1alpha1.Restoration) []v1alpha1.Restoration {
	list := slices.DeleteFunc(slices.Clone(earlier),
		func(record v1alpha1.Restoration) bool { return all[names.ShardOf(record.Hostname)] != nil })
	for _, t := range all {
		list = append(list, t.Restoring...)
	}
	slices.SortFunc(list, byHostname)
	return list
}

func byHostname(a, b v1alpha1.Restoration) int { return strings.Compare(a.Hostname, b.Hostname) }

// restorations lists the VIPServices that someone else is deleting, and those of earlier lists that are not back yet.
// Such a VIPService goes, without releasing its name, only once the Binder's status lists it: its claim could vanish
// before it is made again, and then nothing else would know of the Tailscale Service.
func (f *facts) restorations(earlier []v1alpha1.Restoration) []v1alpha1.Restoration {
	list := slices.DeleteFunc(earlier, func(record v1alpha1.Restoration) bool { return f.records.VIPServices[record.Hostname] != nil })
	for name, service := range f.records.VIPServices {
		if spec := &service.Spec; service.NeedsRestoring() {
			list = append(list, v1alpha1.Restoration{
				Hostname: name, FQDN: spec.FQDN, Tailnet: spec.Tailnet, Holder: f.holderOf(service, spec.Holder),
				RetainSeconds: spec.Offer.RetainSeconds, Restored: spec.Restored || f.owner.restored(service),
			})
		}
	}
	slices.SortStableFunc(list, byHostname)
	return slices.CompactFunc(list, func(a, b v1alpha1.Restoration) bool { return a.Hostname == b.Hostname })
}

// remade returns a stand-in for each listed VIPService that has gone.
func remade(restoring []v1alpha1.Restoration, observed webhook.Set[v1alpha1.VIPService]) (standIns webhook.Set[v1alpha1.VIPService]) {
	for _, record := range restoring {
		if observed[record.Hostname] == nil {
			mak.Set(&standIns, record.Hostname, fromRecord(record))
		}
	}
	return standIns
}

// fromRecord stands in for a VIPService of which only a record is left.
func fromRecord(record v1alpha1.Restoration) *v1alpha1.VIPService {
	return &v1alpha1.VIPService{Spec: v1alpha1.VIPServiceSpec{
		Phase:    v1alpha1.PhaseBound,
		Holder:   record.Holder,
		FQDN:     record.FQDN,
		Tailnet:  record.Tailnet,
		Offer:    v1alpha1.Offer{Hostname: record.Hostname, RetainSeconds: record.RetainSeconds},
		Restored: record.Restored, Inherited: true,
	}}
}

// orderGrace is how long a group's name waits for its certificate before a limit is blamed.
// Where the limits are higher, that shows by then, and no name of a bulk apply is written to twice.
const orderGrace = time.Minute

// countOrders returns the limit that holds each open order up, by FQDN, and the ConfigMap that records the issued ones.
func (f *facts) countOrders(
	configMaps webhook.Set[corev1.ConfigMap], all tallies, later *followUp,
) (limited map[string]*v1alpha1.Problem, record []metav1.Object) {
	ledgers := []quota.Ledger{quota.OfRecords(nil, f.records.DedicatedProxies.Sorted())}
	for _, t := range all {
		ledgers = append(ledgers, t.Orders)
	}
	ledger := quota.Join(configMaps.Sorted(), f.now, ledgers...)
	limited = map[string]*v1alpha1.Problem{}
	for _, usage := range quota.Count(ledger.Issued, ledger.Waiting, f.now) {
		for order, turn := range usage.Late {
			if (order.OwnAccount || !later.waitUntil(order.At.Add(orderGrace))) && later.waitUntil(turn) {
				limited[order.FQDN] = cmp.Or(limited[order.FQDN], usage.Problem)
			}
		}
	}
	if len(ledger.Issued) > 0 {
		record = append(record, f.configMap(names.OrdersPrefix+f.owner.id, ledger.Data()))
	}
	return limited, record
}
