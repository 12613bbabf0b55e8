package vipservice_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/rs/zerolog"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/internal/webhook/webhooktest"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/vipservice"
)

type fixture struct {
	t          *testing.T
	now        time.Time
	tailnet    *embedded.Tailnet
	controller webhook.Controller
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	f.tailnet = embedded.New(embedded.Options{Now: func() time.Time { return f.now }})
	f.restart()
	return f
}

func (f *fixture) restart() {
	now := func() time.Time { return f.now }
	directory, err := tailnets.NewDirectory(tailnets.Options{Settings: settings.Default(), Client: f.tailnet.ClientOptions()}, now)
	if err != nil {
		f.t.Fatal(err)
	}
	f.controller = vipservice.New(settings.Default(), directory, now, zerolog.Nop())
}

var binder = &v1alpha1.Binder{
	TypeMeta:   webhook.TypeMeta(v1alpha1.GroupVersion, "Binder"),
	ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.BinderName},
	Status:     v1alpha1.BinderStatus{Home: &v1alpha1.Home{ClusterID: "cluster"}},
}

func bound(hostname string) *v1alpha1.VIPService {
	return &v1alpha1.VIPService{
		TypeMeta:   webhook.TypeMeta(v1alpha1.GroupVersion, "VIPService"),
		ObjectMeta: metav1.ObjectMeta{Name: hostname, UID: "uid", OwnerReferences: v1alpha1.Owners("cluster")},
		Spec: v1alpha1.VIPServiceSpec{
			Phase: v1alpha1.PhaseBound, ProxyGroup: "edge", FQDN: hostname + ".example.ts.net", OperatorID: "us",
			Offer: v1alpha1.Offer{Hostname: hostname, Tags: []string{"tag:k8s"}, Web: &v1alpha1.Web{HTTPS: true}},
		},
	}
}

// sync writes the status back, and returns the API calls made and the wait asked for.
func (f *fixture) sync(service *v1alpha1.VIPService) (calls int, wait time.Duration) {
	before := f.tailnet.Calls()
	request := webhooktest.Request{Parent: service, Related: []webhooktest.Object{binder}}
	response := webhooktest.Call[v1alpha1.VIPServiceStatus, corev1.Secret](f.t, f.controller, webhook.Sync, request)
	service.Status = *response.Status
	return f.tailnet.Calls() - before, time.Duration(response.ResyncAfterSeconds*float64(time.Second)) + time.Millisecond
}

func TestCallsFollowChange(t *testing.T) {
	f := newFixture(t)
	f.sync(bound("warm-up")) // Fetches the access token.

	service := bound("web")
	service.UID = "web"
	service.Spec.Offer.Web.HTTPS = false // The wait for a certificate has a timer of its own.
	stale := *service
	if calls, _ := f.sync(service); calls != 3 {
		t.Errorf("claiming took %d calls, want a read, a write and a check", calls)
	}
	if calls, _ := f.sync(&stale); calls != 0 || !slices.Equal(stale.Status.Addresses, service.Status.Addresses) {
		t.Errorf("a repeat on stale input took %d calls and found %v", calls, stale.Status.Addresses)
	}
	_, wait := f.sync(service)
	f.now = f.now.Add(wait)
	if calls, wait := f.sync(service); calls != 1 || wait.Round(time.Second) != settings.Default().DriftInterval {
		t.Errorf("the drift check took %d calls, and the next is in %v", calls, wait)
	}
	f.restart()
	if calls, _ := f.sync(service); calls != 0 {
		t.Errorf("a restart cost %d calls", calls)
	}
}

func TestDriftChecksAreSpread(t *testing.T) {
	f := newFixture(t)
	var perMinute [11]int
	for i := range 500 {
		_, wait := f.sync(bound(fmt.Sprintf("app-%d", i)))
		perMinute[wait/time.Minute]++
	}
	if busiest := slices.Max(perMinute[:]); busiest > 80 {
		t.Errorf("checks in each minute: %v", perMinute)
	}
}

func TestFailedDriftCheckChangesNothing(t *testing.T) {
	f := newFixture(t)
	service := bound("web")
	_, wait := f.sync(service)
	settled := fmt.Sprint(service.Status.Registration)

	f.tailnet.Inject(embedded.Always(embedded.ErrorPage))
	f.now = f.now.Add(wait)
	if _, wait := f.sync(service); fmt.Sprint(service.Status.Registration) != settled || wait > 21*time.Second {
		t.Errorf("registration %+v, retry in %v", service.Status.Registration, wait)
	}
}
