// Package workload builds the Kubernetes objects that run a set of proxies,
// whatever kind of object they belong to. It does no I/O.
//
// Names and labels are those of the stock operator: the proxies and users' own
// selectors depend on them, and they let its objects be adopted in place.
package workload

import (
	"cmp"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
)

// AuthProxyServiceAccount may impersonate users. The administrator installs it,
// because tailsyncer has no right to hand that out.
const AuthProxyServiceAccount = "kube-apiserver-auth-proxy"

// Mode is the program that a proxy runs, and how.
type Mode int

// The modes.
const (
	// Kernel is tailscaled with a TUN device and the firewall, in a privileged Pod.
	Kernel Mode = iota
	// Userspace is tailscaled with no privileges.
	Userspace
	// APIServer is k8s-proxy, which reads its config through the API.
	APIServer
	// Recorder is tsrecorder. Only its names come from this package.
	Recorder
)

// Set is all that shapes the objects of a set of proxies.
type Set struct {
	// Name is the StatefulSet's, and the stem of every other name.
	Name, Namespace string
	Replicas        int
	// Labels go on every object, and tie it to its parent.
	Labels map[string]string
	// Selector and ServiceName cannot change in a StatefulSet, so one that was
	// adopted keeps its own. The selector defaults to Labels.
	Selector    map[string]string
	ServiceName string

	Mode         Mode
	Image        string
	FirewallMode string
	// PullSecrets are for the set's ServiceAccount.
	PullSecrets []string
	// Class is empty for a set that has none.
	Class tailscale.ProxyClassSpec
	// Account is a ServiceAccount to run as in place of the set's own.
	Account string

	// Env and Ports say what the proxies are for.
	Env   []corev1.EnvVar
	Ports []corev1.ContainerPort
	// SharedConfig names the ConfigMap that is mounted at SharedConfigDir, if any.
	SharedConfig string
	// IssuesCertificates says that the proxies order certificates.
	IssuesCertificates bool
	// AccountKey, if set, is the key in [names.ACMEAccounts] of the account that orders them.
	AccountKey string
	// NodePortStem, if set, takes the place of Name in the names of the NodePort Services.
	NodePortStem string
	// Drains makes a stopping Pod wait until the cluster no longer routes to it.
	Drains bool
	// NoProbe is for Pods that pass on all that reaches their address, a probe included.
	NoProbe bool
	// OnlyFrom, if set, is the one namespace whose Pods may connect to the proxies.
	OnlyFrom string
	// Headless gives the set a headless Service of its own name.
	Headless bool
	// Single says that the set never has a second replica.
	Single bool
	// MetricsType is what the stock dashboards call such proxies, and
	// MetricsNamespace is that of a parent that has one.
	MetricsType, MetricsNamespace string
}

// ConfigSecretName returns the name of a replica's config Secret.
func (s Set) ConfigSecretName(ordinal int) string {
	if s.Mode == Recorder {
		return replica.Name(s.Name+"-auth", ordinal)
	}
	return replica.Name(s.Name, ordinal) + configSuffix
}

// NodePortName returns the name of a replica's NodePort Service.
func (s Set) NodePortName(ordinal int) string {
	return replica.Name(cmp.Or(s.NodePortStem, s.Name), ordinal) + "-nodeport"
}

// MetricsName returns the name of the metrics Service and of the ServiceMonitor.
func (s Set) MetricsName() string { return s.Name + "-metrics" }

// ServiceAccountName returns the ServiceAccount that the Pods run as.
func (s Set) ServiceAccountName() string { return cmp.Or(s.Account, s.Name) }

func (s Set) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: s.Namespace, Labels: maps.Clone(s.Labels)}
}

func (s Set) selector() *metav1.LabelSelector {
	if s.Selector != nil {
		return &metav1.LabelSelector{MatchLabels: s.Selector}
	}
	return &metav1.LabelSelector{MatchLabels: s.Labels}
}
