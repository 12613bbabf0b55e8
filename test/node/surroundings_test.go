//go:build node && linux

package node

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/node"
	"github.com/tailsyncer/tailsyncer/test/internal/stock"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// installStock runs the stock operator in a Pod, from its own manifest.
func installStock(t testing.TB, n *node.Node) {
	binary, err := stock.Binary()
	world.Must(t, err)
	n.Load(t, "tailscale/k8s-operator:stable", n.TailscaleImage(binary))

	file, err := stock.Manifest(t.Context())
	world.Must(t, err)
	manifest, err := cluster.ReadManifests(file)
	world.Must(t, err)
	world.Must(t, n.Plane.Apply(t.Context(), strings.NewReplacer(
		"# SET CLIENT ID HERE", cluster.ClientID,
		"# SET CLIENT SECRET HERE", cluster.ClientSecret,
		"value: null", "value: "+n.Control.URL,
		"imagePullPolicy: Always", "imagePullPolicy: Never",
		"tailscale/tailscale:stable", cluster.ProxyImage,
	).Replace(manifest)))
}

// No scheduler has this name, so no node runs the Pod.
const unrelatedPair = `
apiVersion: v1
kind: Service
metadata: {name: unrelated-%[1]d}
spec: {selector: {app: unrelated-%[1]d}, ports: [{port: 80}]}
---
apiVersion: v1
kind: Pod
metadata: {name: unrelated-%[1]d, labels: {app: unrelated-%[1]d}}
spec: {schedulerName: nobody, containers: [{name: app, image: unrelated.invalid/app}]}
`

func addUnrelated(t testing.TB, n *node.Node, count int) {
	var group errgroup.Group
	group.SetLimit(8)
	for i := range count {
		group.Go(func() error { return n.Plane.Apply(t.Context(), fmt.Sprintf(unrelatedPair, i)) })
	}
	world.Must(t, group.Wait())
}
