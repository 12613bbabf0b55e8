package binder_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/internal/webhook/webhooktest"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/binder"
)

func refusedAsFull(service *v1alpha1.VIPService) bool {
	problem := service.Report().Problem
	return problem != nil && problem.Reason == reasons.GroupFull && service.Spec.FQDN == ""
}

func TestFullGroupRefusesOnlyTheNewest(t *testing.T) {
	const claims, leastFit = 6500, 5000
	c, shard, another := newCluster(t), names.Shard(0), names.Shard(1)
	for _, hostname := range slices.Backward(hostnamesOf(shard, claims)) {
		c.claim(hostname, "edge")
	}
	expectServed := func(services []*v1alpha1.VIPService) (fit int) {
		t.Helper()
		if fit = slices.IndexFunc(services, refusedAsFull); len(services) != claims || fit < leastFit {
			t.Fatalf("of %d VIPServices, the first to be refused is number %d", len(services), fit)
		}
		for i, service := range services {
			if service.Name != c.claims[i].Spec.Offer.Hostname || refusedAsFull(service) != (i >= fit) || (service.Spec.FQDN == "") != (i >= fit) {
				t.Fatalf("claim %d has %+v, %v", i, service.Spec, service.Report().Problem)
			}
		}
		return fit
	}
	fit := expectServed(c.bind(shard))

	// The oldest claim now grows. It must not push another out, nor stop serving.
	grown := c.claims[0].Spec.Offer.Web
	grown.Routes = append(grown.Routes, v1alpha1.Route{Mount: "/" + strings.Repeat("x", 400), Host: "10.0.0.1", Number: 80})
	c.syncShard(shard)
	oldest, stillFit := c.services[shard][0], expectServed(c.services[shard])
	if problem := oldest.Report().Problem; problem == nil || len(oldest.Spec.Offer.Web.Routes) != 1 || stillFit != fit {
		t.Errorf("a change that does not fit gave %+v, %v, and left %d of %d names", oldest.Spec, problem, stillFit, fit)
	}

	c.claim(hostnamesOf(another, 1)[0], "edge")
	if newcomer := c.bind(another)[0]; !refusedAsFull(newcomer) {
		t.Errorf("another Shard found room for %+v", newcomer.Spec)
	}
}

func TestTheStepsOfANewNameDoNotWakeTheBinder(t *testing.T) {
	c, shard := newCluster(t), names.ShardOf("web")
	c.claim("web", "edge")
	c.bind(shard)
	c.syncShard(shard)
	before := c.shards[shard].Status.Tally

	c.services[shard][0].Status.CertificateWantedSince = &metav1.Time{Time: epoch}
	if c.syncShard(shard); c.shards[shard].Status.Tally != before {
		t.Errorf("the tally went from %s to %s", before, c.shards[shard].Status.Tally)
	}
	c.services[shard][0].CreationTimestamp.Time = epoch.Add(-time.Minute)
	if c.syncShard(shard); !strings.Contains(c.shards[shard].Status.Tally, "web.example.ts.net") {
		t.Errorf("the order of a name that is stuck is not in the tally: %s", c.shards[shard].Status.Tally)
	}
}

func TestALargerBulkApplyWaitsLongerForItsFirstAnswers(t *testing.T) {
	for _, test := range []struct {
		claims int
		age    time.Duration
		want   int
	}{
		{claims: 5, age: 100 * time.Second},
		{claims: 5, age: 2 * time.Minute, want: 5},
		{claims: 100, age: 8 * time.Minute},
		{claims: 100, age: 9 * time.Minute, want: 100},
		{claims: 300, age: v1alpha1.FirstAnswerWithin - time.Minute, want: 300},
	} {
		c, shard := newCluster(t), names.ShardOf("web")
		for _, hostname := range hostnamesOf(shard, test.claims) {
			c.claim(hostname, "edge").CreationTimestamp.Time = epoch.Add(-test.age)
		}
		c.bind(shard)
		if answers := c.syncShard(shard); len(answers) != test.want {
			t.Errorf("%d claims had %d Answers after %v, want %d", test.claims, len(answers), test.age, test.want)
		}
	}
}

func TestOneCorruptReplicaRenamesNothing(t *testing.T) {
	c := newCluster(t)
	c.claim("web", "edge")
	for _, step := range []struct{ suffixes, want string }{
		{"example.ts.net", "web.example.ts.net"},
		{"corrupt.invalid example.ts.net", "web.example.ts.net"},
		{"new.ts.net", "web.new.ts.net"},
	} {
		c.groups["edge"] = strings.Fields(step.suffixes)
		if got := c.bind(names.ShardOf("web"))[0].Spec.FQDN; got != step.want {
			t.Errorf("with replicas that report %s, the name is %s", step.suffixes, got)
		}
	}
}

func TestRefusalsOnOneHostnameAreBounded(t *testing.T) {
	c, shard := newCluster(t), names.ShardOf("web")
	for range 1001 {
		c.claim("web", "edge")
	}
	service := c.bind(shard)[0]
	refused := service.Report().Refused
	if _, told := refused[c.claims[1000].OwnerReferences[0].UID]; !told || len(refused) != 9 || service.Spec.Holder.Name != "app-00000" {
		t.Errorf("%s holds the name, and %d are refused; another namespace was told: %v", service.Spec.Holder, len(refused), told)
	}

	// Each has an Answer of its own, so the bound keeps nobody from hearing why.
	taken := 0
	for _, answer := range c.syncShard(shard) {
		if verdict, _ := v1alpha1.Unpack[v1alpha1.Verdict](answer.Body); verdict.Problem.Reason == reasons.HostnameTaken {
			taken++
		}
	}
	if taken != 1000 {
		t.Errorf("%d Answers say that the name is taken", taken)
	}
}

func TestSameInputSameBytes(t *testing.T) {
	c, shard := newCluster(t), names.Shard(0)
	hostnames := hostnamesOf(shard, 4)
	for i := range 30 {
		claim := c.claim(hostnames[i%4], "edge")
		claim.Namespace, claim.Spec.Since = fmt.Sprint("team-", i%3), metav1.NewTime(epoch)
		claim.Spec.Offer.Web.Routes[0].Mount = fmt.Sprint("/", i%5)
	}
	expectSame := func(controller webhook.Controller, request webhooktest.Request, has string) {
		t.Helper()
		body := request.Body(t)
		first, _ := controller.Call(t.Context(), webhook.Sync, body)
		for range 20 { // Go's maps give each call another order.
			if again, _ := controller.Call(t.Context(), webhook.Sync, body); !bytes.Contains(first, []byte(has)) || !bytes.Equal(again, first) {
				t.Fatalf("got\n%s\nthen\n%s", first, again)
			}
		}
	}
	c.syncBinder()
	c.syncShard(shard)
	c.syncBinder()
	expectSame(shardController, c.shardRequest(shard), `"parts"`)
	c.syncShard(shard)
	expectSame(shardController, c.shardRequest(shard), `"Answer"`)
	expectSame(c.binderController(), c.binderRequest(), "team-2")
}

// A restored view has the UIDs of another cluster's namespaces, by which every holder would look replaced.
func TestAShardRefusesAViewFromAnotherCluster(t *testing.T) {
	c, shard := newCluster(t), names.ShardOf("web")
	c.claim("web", "edge")
	c.bind(shard)

	restored := namespace(metav1.NamespaceSystem)
	restored.UID = "another-cluster"
	elsewhere, unknown, unreadable := c.shardRequest(shard), c.shardRequest(shard), c.shardRequest(shard)
	elsewhere.Related[0], unknown.Related = restored, unknown.Related[1:]
	garbled := *c.shards[shard]
	garbled.Spec.View, unreadable.Parent = "{", &garbled
	for name, request := range map[string]webhooktest.Request{"elsewhere": elsewhere, "unknown": unknown, "unreadable": unreadable} {
		answer, err := shardController.Call(t.Context(), webhook.Sync, request.Body(t))
		if !errors.Is(err, webhook.ErrBadRequest) || !strings.Contains(err.Error(), "spec.view") {
			t.Errorf("%s: got %s, %v", name, answer, err)
		}
	}
}

// serve gives a VIPService the status of one that has its address and its certificate.
func serve(service *v1alpha1.VIPService) {
	status := &service.Status
	status.Owner, status.OperatorID, status.Applied = service.Spec.Holder.String(), "us", "0123456789ab"
	status.Addresses = []string{"100.100.100.100", "fd7a:115c:a1e0::1234"}
	status.Certificate = &v1alpha1.Certificate{State: v1alpha1.CertificateIssued, NotAfter: &metav1.Time{Time: epoch.AddDate(0, 3, 0)}}
	status.Conditions = []metav1.Condition{{Type: "Ready", Status: "True", Reason: "Serving", LastTransitionTime: metav1.NewTime(epoch)}}
}

func TestTheCensusCountsBoundNamesOnceEveryShardHasReported(t *testing.T) {
	c := newCluster(t)
	for _, hostname := range []string{"web", "wiki", "db", "starting", "leaving"} {
		if claim := c.claim(hostname, "edge"); hostname == "db" {
			claim.OwnerReferences[0].APIVersion, claim.OwnerReferences[0].Kind = "v1", "Service"
		}
		for _, service := range c.bind(names.ShardOf(hostname)) {
			if service.Name != "starting" {
				serve(service)
			}
		}
	}
	c.claims = c.claims[:len(c.claims)-1]
	c.syncShard(names.ShardOf("leaving"))
	if c.syncBinder(); c.inventory != nil {
		t.Errorf("a part of the Shards gave %+v", c.inventory)
	}

	for shard := range c.shards {
		for _, service := range c.services[shard] {
			service.CreationTimestamp.Time = epoch.Add(-time.Minute)
		}
		c.syncShard(shard)
	}
	c.syncBinder()
	got := binder.Census{Ready: map[string]int{}, Unready: map[string]int{}, Expiry: map[string]int64{}}
	for _, census := range c.inventory.Hostnames {
		for kind, count := range census.Ready {
			got.Ready[kind] += count
		}
		for kind, count := range census.Unready {
			got.Unready[kind] += count
		}
		maps.Copy(got.Expiry, census.Expiry)
	}
	expires := epoch.AddDate(0, 3, 0).Unix()
	want := binder.Census{
		Ready: map[string]int{"Ingress": 2, "Service": 1}, Unready: map[string]int{"Ingress": 1},
		Expiry: map[string]int64{"web": expires, "wiki": expires, "db": expires},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// BenchmarkSync measures a Shard's call, decoding and encoding included, that finds one new claim among
// served names. The size is the whole cluster's, of which the Shard has its share.
func BenchmarkSync(b *testing.B) {
	for _, size := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			c, shard := newCluster(b), names.Shard(0)
			hostnames := hostnamesOf(shard, 1+size/names.ShardCount)
			adverts := v1alpha1.Adverts{Group: "edge", GroupUID: "group", Names: map[string]v1alpha1.Advert{}}
			for _, hostname := range hostnames[1:] {
				c.claim(hostname, "edge")
				adverts.Names[hostname] = v1alpha1.Advert{Advertised: true, Serving: 2}
			}
			c.related = append(c.related, nameList(names.ListForShard(shard, "edge"), adverts))
			for _, service := range c.bind(shard) {
				serve(service)
			}
			c.syncShard(shard)
			for _, answer := range c.syncShard(shard) {
				store(&answer.ObjectMeta)
				c.related = append(c.related, answer)
			}
			c.claim(hostnames[0], "edge")
			body := c.shardRequest(shard).Body(b)

			b.ReportAllocs()
			b.SetBytes(int64(len(body)))
			for b.Loop() {
				if _, err := shardController.Call(b.Context(), webhook.Sync, body); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestADeviceWaitsForANameThatTheBinderHasYetToSee(t *testing.T) {
	for _, fromGroup := range []bool{false, true} {
		c := newCluster(t)
		claim := c.claim("web", "")
		claim.Spec.Device = &v1alpha1.Device{Hostname: "web", Tags: claim.Spec.Offer.Tags, Web: claim.Spec.Offer.Web}
		claim.Spec.Offer, claim.Spec.FromGroup = nil, fromGroup
		request := c.binderRequest()
		request.Related = append(request.Related, claim)

		response := webhooktest.Call[v1alpha1.BinderStatus, json.RawMessage](t, c.binderController(), webhook.Sync, request)
		proxies := ofKind[v1alpha1.DedicatedProxy](t, "DedicatedProxy", response.Children)
		if len(proxies) != 1 || proxies[0].Spec.Runs() == fromGroup || proxies[0].Spec.Succeeds != "" {
			t.Errorf("with fromGroup %t, got the proxies %s", fromGroup, v1alpha1.Pack(proxies))
		}
	}
}

func TestOnlyItsGroupSaysThatAnIssuerHasStopped(t *testing.T) {
	shard := names.ShardOf("web")
	for advert, want := range map[v1alpha1.Advert]v1alpha1.IssuerState{
		{}: "", {Issuing: true}: v1alpha1.IssuerBusy, {Stopped: true}: v1alpha1.IssuerIdle,
	} {
		c := newCluster(t)
		c.claim("web", "edge")
		c.bind(shard)[0].Status.Certificate = &v1alpha1.Certificate{State: v1alpha1.CertificateRestarting}
		c.related = append(c.related, nameList(names.ListForShard(shard, "edge"),
			v1alpha1.Adverts{Group: "edge", GroupUID: "group", Names: map[string]v1alpha1.Advert{"web": advert}}))
		if got := c.bind(shard)[0].Report().Issuer; got != want {
			t.Errorf("after the advert %+v the issuer is %q, want %q", advert, got, want)
		}
	}
}
