//go:build linux

package node

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"path/filepath"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// The kubelet gets no cgroups, evicts nothing and collects no image. How often
// it refreshes volumes is left alone, because that is what users wait for.
const kubeletConfig = `
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://%s
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
oomScoreAdj: 1
localStorageCapacityIsolation: false
evictionHard: {}
imageGCHighThresholdPercent: 100
resolvConf: ""
clusterDNS: [%s]
clusterDomain: cluster.local
volumePluginDir: /var/lib/kubelet/volume-plugins
podLogsDir: %q
`

const corefile = `.:53 {
	bind %s
	kubernetes cluster.local in-addr.arpa {
		kubeconfig %q test
	}
}`

func (n *Node) startControlPlane(ctx context.Context) error {
	if err := writeFiles(scratch, map[string]string{"audit.yaml": auditPolicy}); err != nil {
		return err
	}
	plane, err := cluster.StartControlPlane(ctx, cluster.ControlPlaneOptions{
		Dir:         n.Dir,
		BindAddress: address.String(),
		SANs:        []string{netip.MustParsePrefix(cluster.ServiceRangeIPv4).Addr().Next().String()},
		Controllers: []string{
			"deployment-controller", "disruption-controller", "endpointslice-controller", "job-controller",
			"node-lifecycle-controller", "replicaset-controller", "ttl-after-finished-controller",
		},
		// Of a repeated flag, the last one counts.
		APIServerArgs: []string{
			"--advertise-address=" + address.String(),
			"--endpoint-reconciler-type=lease",
			"--service-cluster-ip-range=" + cluster.ServiceRangeIPv4,
			// An etcd before 3.4.31 can't tell a quiet cache that it is current. A new watch then times out, and k8s-proxy exits.
			"--watch-cache-sizes=secrets#0",
			"--audit-policy-file=" + filepath.Join(scratch, "audit.yaml"),
			"--audit-log-path=" + filepath.Join(n.Dir, auditLog),
		},
	})
	if err != nil {
		return err
	}
	return n.Attach(ctx, plane)
}

// startAgents returns once Pods can be scheduled.
func (n *Node) startAgents(ctx context.Context) error {
	err := writeFiles(scratch, map[string]string{
		"kubelet.yaml": fmt.Sprintf(kubeletConfig, containerdSocket, address, filepath.Join(n.Dir, livePodLogs)),
		"Corefile":     fmt.Sprintf(corefile, address, n.Plane.Kubeconfig),
	})
	if err != nil {
		return err
	}
	kubeconfig := "--kubeconfig=" + n.Plane.Kubeconfig
	kubelet := n.process("kubelet", kubeconfig, "--config="+filepath.Join(scratch, "kubelet.yaml"), "--node-ip="+address.String())
	kubelet.Ready = n.checkSchedulable
	// The zeros keep kube-proxy from setting machine-wide limits.
	proxy := n.process("kube-proxy", kubeconfig, "--proxy-mode=nftables", "--cluster-cidr="+podRange, "--oom-score-adj=0",
		"--conntrack-max-per-core=0", "--conntrack-tcp-timeout-established=0", "--conntrack-tcp-timeout-close-wait=0")
	scheduler := n.process("kube-scheduler", kubeconfig, "--leader-elect=false", "--secure-port=0")
	dns := n.process("coredns", "-conf", filepath.Join(scratch, "Corefile"))
	dns.Ready = func(ctx context.Context) error {
		_, err := net.DefaultResolver.LookupHost(ctx, "kubernetes.default.svc.cluster.local")
		return err
	}
	for _, process := range []*cluster.Process{scheduler, dns, kubelet, proxy} {
		if err := process.Start(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (n *Node) checkSchedulable(ctx context.Context) error {
	node, err := n.Kube.CoreV1().Nodes().Get(ctx, hostname, metav1.GetOptions{})
	if err == nil && len(node.Spec.Taints) > 0 {
		return fmt.Errorf("the Node has the taints %v", node.Spec.Taints)
	}
	return err
}
