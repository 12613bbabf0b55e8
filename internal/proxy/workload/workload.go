// Package workload builds the Kubernetes objects that run a set of proxies,
// whatever kind of object they belong to. It does no I/O.
//
// Names and labels are those of the stock operator: the proxies and users' own
// selectors depend on them, and they let its objects be adopted in place.
package workload

import (
	"cmp"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/settings"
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

// Shape is all that decides the objects of a set of proxies.
type Shape struct {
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
	// RelayPort is set for a peer relay.
	RelayPort uint16
	// SharedConfig names the ConfigMap that is mounted at SharedConfigDir, if any.
	SharedConfig string
	// Router is set for proxies that have one beside them.
	Router *Router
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
	// Standalone marks a set that [Standalone] made. It has a headless Service of its own name.
	Standalone bool
	// Single says that the set never has a second replica.
	Single bool
	// MetricsType is what the stock dashboards call such proxies, and
	// MetricsNamespace is that of a parent that has one.
	MetricsType, MetricsNamespace string
}

// New returns the shape of a parent's proxies as the syncer's settings give it. The parent's type is the
// value of [names.LabelParentType]. The caller adds what the proxies run.
func New(settings settings.Settings, name, parentType, parentName string) Shape {
	return Shape{
		Name:      name,
		Namespace: settings.Namespace,
		Labels: map[string]string{
			names.LabelManaged:    "true",
			names.LabelParentType: parentType,
			names.LabelParent:     names.LabelValue(parentName),
		},
		Image:       settings.ProxyImage,
		PullSecrets: settings.ProxyImagePullSecrets,
		MetricsType: parentType,
	}
}

// Standalone is [New] for the proxies that an Ingress, a Service or a Connector has to itself.
func Standalone(settings settings.Settings, parentType, parentNamespace, parentName string) Shape {
	s := New(settings, names.Standalone(parentType, parentNamespace, parentName), parentType, parentName)
	s.Labels[names.LabelParentNamespace] = parentNamespace // Present and empty for a Connector, as the stock operator has it.
	s.Standalone, s.ServiceName, s.FirewallMode, s.MetricsNamespace = true, s.Name, settings.FirewallMode, parentNamespace
	return s
}

// AsRelay returns the shape of peer relays that listen on a UDP port.
func (s Shape) AsRelay(port uint16) Shape {
	s.Mode, s.RelayPort = Userspace, port
	s.Ports = []corev1.ContainerPort{{Name: "relay", ContainerPort: int32(port), Protocol: corev1.ProtocolUDP}}
	return s
}

// ConfigSecretName returns the name of a replica's config Secret.
func (s Shape) ConfigSecretName(ordinal int) string {
	if s.Mode == Recorder {
		return replica.Name(s.Name+"-auth", ordinal)
	}
	return replica.Name(s.Name, ordinal) + configSuffix
}

// NodePortName returns the name of a replica's NodePort Service.
func (s Shape) NodePortName(ordinal int) string {
	return replica.Name(cmp.Or(s.NodePortStem, s.Name), ordinal) + "-nodeport"
}

// MetricsName returns the name of the metrics Service and of the ServiceMonitor.
func (s Shape) MetricsName() string { return s.Name + "-metrics" }

// ServiceAccountName returns the ServiceAccount that the Pods run as.
func (s Shape) ServiceAccountName() string { return cmp.Or(s.Account, s.Name) }

// Meta returns the metadata of one of the set's objects.
func (s Shape) Meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: s.Namespace, Labels: maps.Clone(s.Labels)}
}

func (s Shape) selector() *metav1.LabelSelector {
	if s.Selector != nil {
		return &metav1.LabelSelector{MatchLabels: s.Selector}
	}
	return &metav1.LabelSelector{MatchLabels: s.Labels}
}

// classContainer returns what the class says of the proxy's container, which may be nothing.
func (s Shape) classContainer() *tailscale.Container {
	return cmp.Or(s.Class.StatefulSet.Pod.TailscaleContainer, &tailscale.Container{})
}

// RunningContainer returns the first container in the template of a StatefulSet, or nil. The StatefulSet may be nil.
func RunningContainer(current *appsv1.StatefulSet) *corev1.Container {
	if current == nil || len(current.Spec.Template.Spec.Containers) == 0 {
		return nil
	}
	return &current.Spec.Template.Spec.Containers[0]
}

// keepsImage reports whether a StatefulSet, which may be nil, runs the image that is wanted. A change of
// the Pod template that is not worth a rollout of its own waits for the next image.
func (s Shape) keepsImage(current *appsv1.StatefulSet) bool {
	running := RunningContainer(current)
	return running != nil && running.Image == s.ProxyImage()
}
