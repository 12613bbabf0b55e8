package workload

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
)

const (
	// MaxReplicas keeps a slip of the finger from minting keys by the thousand.
	MaxReplicas = 256
	// maxNameLength leaves room in a Pod's label for the hash of its revision.
	maxNameLength = validation.LabelValueMaxLength - len("-0123456789")
)

// fatalEnv are the variables that containerboot will not take beside a config file.
var fatalEnv = []string{
	"TS_ACCEPT_DNS", "TS_AUDIENCE", "TS_AUTHKEY", "TS_AUTH_KEY", "TS_CLIENT_ID", "TS_CLIENT_SECRET",
	"TS_EXTRA_ARGS", "TS_HOSTNAME", "TS_ID_TOKEN", "TS_ROUTES",
}

// CheckSpec says why the group cannot be built, whatever its class.
func (g Group) CheckSpec() error {
	lastDevice := g.DeviceHostname(max(g.Replicas()-1, 0))
	switch {
	case len(g.Name) > maxNameLength:
		return fmt.Errorf("metadata.name has %d characters, and its Pods allow %d; use a shorter name", len(g.Name), maxNameLength)
	case len(validation.IsDNS1123Label(g.Name)) > 0:
		return errors.New("metadata.name must be a DNS label, because it names Pods; use a name with no dots")
	case g.Name == AuthProxyServiceAccount:
		return errors.New("metadata.name is that of the ServiceAccount that may impersonate users; use another name")
	case g.Replicas() > MaxReplicas:
		return fmt.Errorf("spec.replicas is %d, and at most %d are allowed", g.Replicas(), MaxReplicas)
	case len(lastDevice) > validation.DNS1123LabelMaxLength:
		return fmt.Errorf("spec.hostnamePrefix makes the device name %s longer than 63 characters; use a shorter prefix", lastDevice)
	}
	return g.checkUserspace()
}

func (g Group) checkUserspace() error {
	value := strings.TrimSpace(g.Annotations[names.AnnotationUserspace])
	switch {
	case !g.Userspace() && value != "" && !strings.EqualFold(value, "false"):
		return fmt.Errorf("annotation %s is %.63q; use true or false", names.AnnotationUserspace, value)
	case g.Userspace() && g.Is(tailscale.TypeEgress):
		return fmt.Errorf("annotation %s cannot apply to an egress group, which needs the kernel's firewall; remove it", names.AnnotationUserspace)
	}
	return nil
}

// CheckClass says why the class, though valid, does not suit the group.
func (g Group) CheckClass() error {
	if g.Class.StatefulSet.Pod.TailscaleInitContainer != nil && g.ConfigMapName() == "" {
		return fmt.Errorf("it sets tailscaleInitContainer, and a %s group has no init container", g.Spec.Type)
	}
	return cmp.Or(g.checkImage(), g.checkEnv(), g.checkServiceNames())
}

func (g Group) checkImage() error {
	container := g.Class.StatefulSet.Pod.TailscaleContainer
	if container == nil {
		return nil
	}
	right, wrong := "tailscale", "k8s-proxy"
	if g.Is(tailscale.TypeKubeAPIServer) {
		right, wrong = wrong, right
	}
	repository, _, _ := strings.Cut(container.Image, "@")
	repository, _, _ = strings.Cut(path.Base(repository), ":")
	if strings.HasSuffix(repository, wrong) {
		return fmt.Errorf("its tailscaleContainer.image is %s, and a group of type %s runs the %s image", container.Image, g.Spec.Type, right)
	}
	return nil
}

func (g Group) checkEnv() error {
	for _, name := range fatalEnv {
		if value, _ := g.classEnv(name); value != "" && !g.Is(tailscale.TypeKubeAPIServer) {
			return fmt.Errorf("it sets %s, with which a proxy that has a config file does not start", name)
		}
	}
	return nil
}

func (g Group) checkServiceNames() error {
	var services []string
	if g.Class.Metrics.Enable {
		services = append(services, g.MetricsName())
	}
	if g.Class.StaticEndpoints != nil {
		services = append(services, g.NodePortName(max(g.Replicas()-1, 0)))
	}
	for _, name := range services {
		if len(validation.IsDNS1035Label(name)) > 0 {
			return fmt.Errorf("it needs a Service called %s, and a Service's name starts with a letter and has at most 63 characters", name)
		}
	}
	return nil
}
