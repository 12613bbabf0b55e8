//go:build node && linux

package node

import (
	"context"
	"flag"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/test/internal/netns"
	"github.com/tailsyncer/tailsyncer/test/internal/node"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

var (
	rounds    = flag.Int("samples", 7, "how many times the benchmark makes each kind of change")
	unrelated = flag.Int("unrelated", 0, "how many Pods, and as many Services, the benchmark adds that have nothing to do with the tailnet")
	idleFor   = flag.Duration("idle", 21*time.Minute,
		"how long the benchmark waits after -unrelated; Metacontroller's customize cache lasts 20 minutes")
)

const (
	benchGroup = "bench"
	// gap is the time from one change to the next, whether or not that one has
	// arrived. Seven rounds then span the period of the kubelet's own refresh.
	gap = 4 * time.Second
)

// The kinds of change.
const (
	newName        = "New name"
	changedBackend = "Changed backend"
	deletedName    = "Deleted name"
	newRoute       = "New route"
)

// sample is one change, and how long a client on the tailnet took to see it.
type sample struct {
	Kind, Hostname string
	At             time.Time
	Took           time.Duration
}

// BenchmarkTimeToTraffic gives each operator a node of its own, one after the other.
func BenchmarkTimeToTraffic(b *testing.B) {
	results := map[string][]sample{}
	for _, operator := range []struct {
		name    string
		install func(testing.TB, *node.Node)
	}{{ours, install}, {theirs, installStock}} {
		b.Run(operator.name, func(b *testing.B) {
			node.RunForStock(b, func(n *node.Node) {
				operator.install(b, n)
				saveSamples(b, n, measure(b, n, prepare(b, n)))
			})
			results[operator.name] = loadSamples(b)
		})
	}
	if !netns.Inside() {
		fmt.Print(table(results))
	}
}

// prepare returns a settled group that serves the names to be changed, and the Ingresses to be deleted.
func prepare(b *testing.B, n *node.Node) (doomed []world.Object) {
	useBackends(b, n, "old", "new")
	// The stock operator would have the image pulled every time.
	n.Apply(b, `
apiVersion: tailscale.com/v1alpha1
kind: ProxyClass
metadata: {name: %[1]s}
spec: {statefulSet: {pod: {tailscaleContainer: {imagePullPolicy: Never}, tailscaleInitContainer: {imagePullPolicy: Never}}}}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: %[1]s}
spec: {type: ingress, replicas: 2, proxyClass: %[1]s}
`, benchGroup)
	n.AwaitReplicas(b, benchGroup, 2)

	stopRefreshing := keepRefreshing(b, n, benchGroup)
	for round := range *rounds {
		expose(b, n, benchGroup, fmt.Sprint("changed-", round), "old")
		doomed = append(doomed, expose(b, n, benchGroup, fmt.Sprint("deleted-", round), "old"))
	}
	for round := range *rounds {
		for _, hostname := range []string{fmt.Sprint("changed-", round), fmt.Sprint("deleted-", round)} {
			n.AwaitHosts(b, hostname, benchGroup+"-0", benchGroup+"-1")
			// Each replica refreshes by itself, so they take turns.
			n.Control.Prefer(names.TailscaleService(hostname), fmt.Sprint(benchGroup, "-", round%2))
			n.AwaitEcho(b, n.FromTailnet, "https://"+n.FQDN(hostname), "old")
		}
	}
	stopRefreshing()

	if *unrelated > 0 {
		// Metacontroller looks through all Services for related ones only once one of them is ours.
		n.UseNamespace(b, "translated")
		n.LoadBalancer(b, "translated", benchGroup).AwaitStatus(b, "hostname:"+n.FQDN("translated"))
		addUnrelated(b, n, *unrelated)
		time.Sleep(*idleFor)
	}
	n.AwaitRest(b, 5*time.Second)
	return doomed
}

func measure(b *testing.B, n *node.Node, doomed []world.Object) []sample {
	before := containers(n, benchGroup)
	samples := make([]sample, 0, 3**rounds)
	var watching sync.WaitGroup
	take := func(kind, hostname string, change func(), arrival func(<-chan probe) (time.Duration, error)) {
		samples = append(samples, sample{Kind: kind, Hostname: hostname, At: time.Now()})
		taken := &samples[len(samples)-1]
		change()
		watching.Go(func() {
			ctx, cancel := context.WithTimeout(b.Context(), sampleLimit)
			defer cancel()
			var err error
			if taken.Took, err = arrival(probes(ctx, n, n.FromTailnet, "https://"+n.FQDN(hostname), taken.At)); err != nil {
				b.Errorf("%s: %v", hostname, err)
			}
		})
		time.Sleep(gap)
	}
	answered := func(results <-chan probe) (time.Duration, error) { return timeToAnswer(results, "new") }

	for round, deleted := range doomed {
		added, changed := fmt.Sprint("added-", round), fmt.Sprint("changed-", round)
		take(newName, added, func() { expose(b, n, benchGroup, added, "new") }, answered)
		take(changedBackend, changed, func() { expose(b, n, benchGroup, changed, "new") }, answered)
		take(deletedName, deleted.GetName(), func() { deleted.StartDeleting(b) }, timeToSilence)
	}
	watching.Wait()
	world.Must(b, world.Equal(containers(n, benchGroup), before))
	return samples
}
