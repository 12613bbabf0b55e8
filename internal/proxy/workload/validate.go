package workload

import (
	"cmp"
	_ "crypto/sha256" // An image's digest parses only if its hash is linked in.
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/distribution/reference"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	// MaxReplicas keeps a mistyped number from minting keys by the thousand.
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
func (s Shape) Check() error {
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
func (s Shape) CheckClass(description string) error {
	return cmp.Or(s.checkImage(description), s.checkEnv(), cmp.Or(s.checkPrivileges(), s.checkRouter()), s.checkServiceNames())
}

func (s Shape) checkImage(description string) error {
	right, wrong := "tailscale", "k8s-proxy"
	if s.Mode == APIServer {
		right, wrong = wrong, right
	}
	image := s.classContainer().Image
	if named, err := reference.ParseNormalizedNamed(image); err == nil && strings.HasSuffix(named.Name(), wrong) {
		return fmt.Errorf("its tailscaleContainer.image is %s, and %s runs the %s image", image, description, right)
	}
	return nil
}

func (s Shape) checkEnv() error {
	for _, name := range fatalEnv {
		if value, _ := s.classEnv(name); value != "" && s.Mode != APIServer {
			return fmt.Errorf("it sets %s, with which a proxy that has a config file does not start", name)
		}
	}
	return nil
}

func (s Shape) checkServiceNames() error {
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

// CheckMetadata returns what the API server would refuse in the labels and annotations under a path.
func CheckMetadata(labels, annotations map[string]string, path *field.Path) field.ErrorList {
	return append(metavalidation.ValidateLabels(labels, path.Child("labels")),
		apivalidation.ValidateAnnotations(annotations, path.Child("annotations"))...)
}

// FirstError picks the same error whatever their order, which is that of a map. It returns nil if there is none.
func FirstError(errs field.ErrorList) error {
	if len(errs) == 0 {
		return nil
	}
	return slices.MinFunc(errs, func(a, b *field.Error) int { return cmp.Compare(a.Error(), b.Error()) })
}
