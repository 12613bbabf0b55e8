//go:build traffic && linux

package traffic

import (
	"context"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/kubelet"
	"github.com/tailsyncer/tailsyncer/test/internal/podnet"
	"github.com/tailsyncer/tailsyncer/test/internal/rig"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// hostnameSuffix is this cluster's --hostname-suffix.
const hostnameSuffix = "staging"

// The one rig that all tests share, and its parts.
var (
	site  *rig.Rig
	w     *world.World
	stack *cluster.Stack
	node  *kubelet.Kubelet

	fromCluster world.Origin = podnet.Dial
)

func TestMain(m *testing.M) {
	options := rig.Options{Suite: "traffic", Cluster: cluster.Options{
		ControlPlane: cluster.ControlPlaneOptions{Controllers: []string{"disruption-controller"}},
		Syncer: cluster.SyncerOptions{Args: []string{
			"--allow-external-name-backends", "--allow-own-certificates", "--hostname-suffix=" + hostnameSuffix,
		}},
	}}
	rig.Main(m, options, func(ctx context.Context, started *rig.Rig) error {
		site, w, stack, node = started, started.World, started.Stack, started.Node
		// Some tests make a policy, after which a namespace that none matches would get nothing.
		return stack.Apply(ctx,
			`{apiVersion: tailsyncer.dev/v1alpha1, kind: ExposurePolicy, metadata: {name: everyone}, spec: {namespaces: ["*"]}}`)
	})
}
