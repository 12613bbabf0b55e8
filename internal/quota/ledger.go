package quota

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/cert"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// maxRecorded is more than a tailnet can be issued in a week. Past it, the limits are known not to apply.
const maxRecorded = 120

// Ledger is the orders of one cluster.
type Ledger struct {
	// Issued includes the certificates of names that have gone since.
	Issued []Order
	// Waiting are the open orders, oldest first.
	Waiting []Order
}

// OfRecords returns the orders that the records of names and devices show, given in any order.
func OfRecords(services []*v1alpha1.VIPService, proxies []*v1alpha1.DedicatedProxy) (ledger Ledger) {
	note := func(order Order, certificate *v1alpha1.Certificate, wanted bool) {
		if certificate != nil && certificate.IssuedAt != nil {
			ledger.Issued = append(ledger.Issued, Order{order.FQDN, certificate.IssuedAt.UTC(), order.OwnAccount})
		}
		if wanted {
			ledger.Waiting = append(ledger.Waiting, order)
		}
	}
	for _, service := range services {
		note(OfName(service), service.Status.Certificate, service.Status.CertificateWantedSince != nil)
	}
	for _, proxy := range proxies {
		certificate := proxy.Status.Certificate
		note(OfDevice(proxy), certificate, proxy.Spec.Runs() && certificate != nil && certificate.State != v1alpha1.CertificateIssued)
	}
	return ledger
}

// Read gathers the orders from the Binder's ConfigMaps and from the records of names and devices.
func Read(configMaps []*corev1.ConfigMap, services []*v1alpha1.VIPService, proxies []*v1alpha1.DedicatedProxy, now time.Time) Ledger {
	return Join(configMaps, now, OfRecords(services, proxies))
}

// Join adds the orders that records show to those in the Binder's ConfigMaps.
func Join(configMaps []*corev1.ConfigMap, now time.Time, ofRecords ...Ledger) Ledger {
	stored := sets.New[Order]()
	for _, configMap := range configMaps {
		if strings.HasPrefix(configMap.Name, names.OrdersPrefix) {
			stored.Insert(decode(configMap.Data)...)
		}
	}
	seen, waiting := sets.New[Order](), []Order{}
	for _, ledger := range ofRecords {
		seen.Insert(ledger.Issued...)
		waiting = append(waiting, ledger.Waiting...)
	}
	slices.SortFunc(waiting, Compare)

	// Old orders go only with a write that is needed anyway, so that a settled cluster is left alone.
	current := recent(stored.Union(seen), now)
	if stored.HasAll(current...) {
		current = slices.SortedFunc(maps.Keys(stored), Compare)
	}
	return Ledger{Issued: current, Waiting: waiting}
}

// OfName returns the order that a VIPService has open, if it has one.
func OfName(service *v1alpha1.VIPService) Order {
	order := Order{FQDN: service.Spec.FQDN}
	if since := service.Status.CertificateWantedSince; since != nil {
		order.At = since.UTC()
	}
	return order
}

// OfDevice returns the order that a DedicatedProxy has open, if it has one.
func OfDevice(proxy *v1alpha1.DedicatedProxy) Order {
	return Order{FQDN: proxy.Status.FQDN, At: proxy.CreationTimestamp.UTC(), OwnAccount: true}
}

// recent returns the first maxRecorded orders of each tailnet in the last week.
func recent(orders sets.Set[Order], now time.Time) []Order {
	counts := map[string]int{}
	return slices.DeleteFunc(slices.SortedFunc(maps.Keys(orders), Compare), func(order Order) bool {
		if now.Sub(order.At) >= Week {
			return true
		}
		counts[suffix(order.FQDN)]++
		return counts[suffix(order.FQDN)] > maxRecorded
	})
}

// What an order's entry says of its account.
const ownAccount, groupAccount = "dedicated", "group"

// Data returns the issued orders as the data of a ConfigMap. A key is the time in Unix seconds, an underscore and the name.
func (l Ledger) Data() map[string]string {
	data := make(map[string]string, len(l.Issued))
	for _, order := range l.Issued {
		account := groupAccount
		if order.OwnAccount {
			account = ownAccount
		}
		data[strconv.FormatInt(order.At.Unix(), 10)+"_"+order.FQDN] = account
	}
	return data
}

func decode(data map[string]string) (orders []Order) {
	for key, account := range data {
		at, fqdn, _ := strings.Cut(key, "_")
		if seconds, err := strconv.ParseInt(at, 10, 64); err == nil {
			orders = append(orders, Order{fqdn, time.Unix(seconds, 0).UTC(), account == ownAccount})
		}
	}
	return orders
}

// IssuedAt returns what to note in the status of a certificate that is there now, given its last status. It is nil
// for one that was not seen to be ordered here, such as a restored one, and for one from the staging authority.
func IssuedAt(last *v1alpha1.Certificate, chain []byte, now time.Time) *metav1.Time {
	switch {
	case last == nil:
		return nil
	case last.State == v1alpha1.CertificateIssued:
		return last.IssuedAt
	}
	if parsed, err := cert.ParseCertsPEM(chain); err == nil && strings.Contains(parsed[0].Issuer.String(), "STAGING") {
		return nil
	}
	return new(metav1.NewTime(now.Truncate(time.Second)))
}
