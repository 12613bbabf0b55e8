package quota_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/quota"
)

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// orders returns some that are a time old. A %d in the name is their number.
func orders(count int, fqdn string, age time.Duration) (all []quota.Order) {
	for i := range count {
		name := strings.ReplaceAll(fqdn, "%d", fmt.Sprint(i))
		all = append(all, quota.Order{FQDN: name, At: now.Add(-age), OwnAccount: strings.HasPrefix(name, "own")})
	}
	return all
}

func TestWhoWaitsAndForHowLong(t *testing.T) {
	for name, test := range map[string]struct {
		issued, waiting []quota.Order
		want            string
	}{
		"50 names":          {nil, orders(50, "n%d.a.ts.net", 0), ""},
		"60 names":          {nil, orders(60, "n%d.a.ts.net", 0), "a.ts.net: 10, up to 33h36m0s"},
		"50 of them issued": {orders(50, "n%d.a.ts.net", 0), orders(10, "m%d.a.ts.net", 0), "a.ts.net: 10, up to 33h36m0s"},
		"a day later":       {orders(50, "n%d.a.ts.net", 24*time.Hour), orders(10, "m%d.a.ts.net", 0), "a.ts.net: 3, up to 9h36m0s"},
		"a week later":      {orders(50, "n%d.a.ts.net", quota.Week), orders(50, "m%d.a.ts.net", 0), ""},
		"another tailnet":   {orders(50, "n%d.a.ts.net", 0), orders(10, "n%d.b.ts.net", 0), ""},
		"a higher limit":    {orders(55, "n%d.a.ts.net", 0), orders(100, "m%d.a.ts.net", 0), ""},
		"one name, again":   {orders(5, "n.a.ts.net", 0), orders(1, "n.a.ts.net", 0), "n.a.ts.net: 1, up to 33h36m0s"},
		"12 accounts":       {orders(4, "own%d.a.ts.net", 0), orders(8, "own-%d.b.ts.net", 0), "this cluster: 2, up to 36m0s"},
		"an hour later":     {nil, orders(12, "own%d.a.ts.net", time.Hour), ""},
	} {
		var got []string
		for _, usage := range quota.Count(test.issued, test.waiting, now) {
			if late := slices.Collect(maps.Values(usage.Late)); late != nil {
				got = append(got, fmt.Sprintf("%s: %d, up to %s", usage.Key, len(late), slices.MaxFunc(late, time.Time.Compare).Sub(now)))
			}
		}
		if strings.Join(got, "; ") != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestTheLedgerOutlivesNamesAndChangesOnlyForANewOrder(t *testing.T) {
	named := func(fqdn string, at time.Time) []*v1alpha1.VIPService {
		service := &v1alpha1.VIPService{Spec: v1alpha1.VIPServiceSpec{FQDN: fqdn}}
		service.Status.Certificate = &v1alpha1.Certificate{IssuedAt: new(metav1.NewTime(at))}
		return []*v1alpha1.VIPService{service}
	}
	record := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: names.OrdersPrefix + "00000000"}}
	later := now.Add(2 * quota.Week)
	for _, step := range []struct {
		services []*v1alpha1.VIPService
		at       time.Time
		want     string
	}{
		{named("a.b.ts.net", now), now, "map[1893456000_a.b.ts.net:group]"},
		{nil, now, "map[1893456000_a.b.ts.net:group]"},
		{named("a.b.ts.net", now), later, "map[1893456000_a.b.ts.net:group]"},
		{named("c.b.ts.net", later), later, "map[1894665600_c.b.ts.net:group]"},
	} {
		if record.Data = quota.Read([]*corev1.ConfigMap{record}, step.services, nil, step.at).Data(); fmt.Sprint(record.Data) != step.want {
			t.Fatalf("got %v, want %s", record.Data, step.want)
		}
	}
}

func TestOnlyAnOrderSeenHereCounts(t *testing.T) {
	pending := &v1alpha1.Certificate{State: v1alpha1.CertificatePending}
	staging, _, err := cert.GenerateSelfSignedCertKey("STAGING", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	if at := quota.IssuedAt(pending, nil, now); at == nil || !at.Time.Equal(now) {
		t.Errorf("a new certificate was issued at %v", at)
	}
	for name, at := range map[string]*metav1.Time{
		"restored": quota.IssuedAt(nil, nil, now),
		"renewed":  quota.IssuedAt(&v1alpha1.Certificate{State: v1alpha1.CertificateIssued}, nil, now),
		"staging":  quota.IssuedAt(pending, staging, now),
	} {
		if at != nil {
			t.Errorf("a %s certificate counts", name)
		}
	}
}
