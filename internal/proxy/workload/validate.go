package workload

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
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

// Check says why the set cannot be built, whatever its class. It takes the name
// and the size to be those of the parent.
func (s Set) Check() error {
	switch {
	case len(s.Name) > maxNameLength:
		return fmt.Errorf("metadata.name has %d characters, and its Pods allow %d; use a shorter name", len(s.Name), maxNameLength)
	case len(validation.IsDNS1123Label(s.Name)) > 0:
		return errors.New("metadata.name must be a DNS label, because it names Pods; use a name with no dots")
	case s.Name == AuthProxyServiceAccount:
		return errors.New("metadata.name is that of the ServiceAccount that may impersonate users; use another name")
	case s.Replicas > MaxReplicas:
		return fmt.Errorf("spec.replicas is %d, and at most %d are allowed", s.Replicas, MaxReplicas)
	default:
		return nil
	}
}

// CheckClass says why the class, though valid, does not suit the set. Messages
// call the set by a description such as "a group of type egress".
func (s Set) CheckClass(description string) error {
	return cmp.Or(s.checkImage(description), s.checkEnv(), s.checkPrivileges(), s.checkServiceNames())
}

func (s Set) checkImage(description string) error {
	container := s.Class.StatefulSet.Pod.TailscaleContainer
	if container == nil {
		return nil
	}
	right, wrong := "tailscale", "k8s-proxy"
	if s.Mode == APIServer {
		right, wrong = wrong, right
	}
	repository, _, _ := strings.Cut(container.Image, "@")
	repository, _, _ = strings.Cut(path.Base(repository), ":")
	if strings.HasSuffix(repository, wrong) {
		return fmt.Errorf("its tailscaleContainer.image is %s, and %s runs the %s image", container.Image, description, right)
	}
	return nil
}

func (s Set) checkEnv() error {
	for _, name := range fatalEnv {
		if value, _ := s.classEnv(name); value != "" && s.Mode != APIServer {
			return fmt.Errorf("it sets %s, with which a proxy that has a config file does not start", name)
		}
	}
	return nil
}

func (s Set) checkServiceNames() error {
	var services []string
	if s.Class.Metrics.Enable {
		services = append(services, s.MetricsName())
	}
	if s.Class.StaticEndpoints != nil {
		services = append(services, s.NodePortName(max(s.Replicas-1, 0)))
	}
	for _, name := range services {
		if len(validation.IsDNS1035Label(name)) > 0 {
			return fmt.Errorf("it needs a Service called %s, and a Service's name starts with a letter and has at most 63 characters", name)
		}
	}
	return nil
}
