package doctor

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/tailsyncer/tailsyncer/internal/cli/flags"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// The checks here are of the two programs that have to run: Metacontroller and the syncer.

// workload is what a Deployment and a StatefulSet have in common.
type workload struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Replicas *int32                 `json:"replicas"`
		Template corev1.PodTemplateSpec `json:"template"`
	} `json:"spec"`
	Status struct {
		ObservedGeneration int64 `json:"observedGeneration"`
		ReadyReplicas      int32 `json:"readyReplicas"`
	} `json:"status"`
}

func (w *workload) String() string { return kube.Describe(w.Kind, w) }

func (w *workload) replicas() int32 { return *cmp.Or(w.Spec.Replicas, new(int32(1))) }

type container struct{ corev1.Container }

// program returns the container whose name contains name, or else the first.
func (w *workload) program(name string) container {
	containers := w.Spec.Template.Spec.Containers
	if len(containers) == 0 {
		return container{}
	}
	i := slices.IndexFunc(containers, func(c corev1.Container) bool { return strings.Contains(c.Name, name) })
	return container{containers[max(0, i)]}
}

// flag returns a flag's last value, however it is spelled: "true" for a bare
// switch, and "" if it is absent.
func (c container) flag(name string) (value string) {
	args := slices.Concat(c.Command, c.Args)
	for i, arg := range args {
		given, inline, hasValue := strings.Cut(arg, "=")
		switch {
		case given != "-"+name && given != "--"+name:
		case hasValue:
			value = inline
		case i+1 < len(args) && !strings.HasPrefix(args[i+1], "-"):
			value = args[i+1]
		default:
			value = "true"
		}
	}
	return strings.TrimSpace(value)
}

// setting returns a flag of the syncer, or else the flag's variable.
func (c container) setting(flag string) (value string) {
	for _, entry := range c.Env {
		if entry.Name == flags.Variable(flag) {
			value = strings.TrimSpace(entry.Value)
		}
	}
	return cmp.Or(c.flag(flag), value)
}

func judgeReadiness(w *workload) (found findings) {
	advice := "Read `kubectl describe -n " + w.Namespace + " " + strings.ToLower(w.Kind) + "/" + w.Name + "`, and its Pods' logs."
	switch ready := w.Status.ReadyReplicas; {
	case ready == 0:
		found.fail(advice, "%s has no ready replica", w)
	case w.Status.ObservedGeneration < w.Generation:
		found.fail(advice, "%s has changed since its status was written", w)
	case ready < w.replicas():
		found.warn(advice, "%s has %d of %d replicas ready", w, ready, w.replicas())
	}
	return found
}

const (
	metacontrollerLabel  = "app.kubernetes.io/name=metacontroller"
	oldestMetacontroller = "4.17.2"
	useShippedValues     = "Use the settings in manifests/metacontroller/values.yaml."
	// secretsLoggedFrom is the verbosity at which Metacontroller logs whole objects.
	secretsLoggedFrom = 5
)

// floors has the least value of some flags at which a burst of changes is not slow, and Metacontroller's default.
var floors = []struct {
	flag            string
	fallback, least float64
}{{"client-go-qps", 5, 50}, {"client-go-burst", 10, 100}, {"workers", 5, 8}}

func checkMetacontroller(r *kube.Reader) (found findings) {
	installed := slices.Concat(
		kube.Select[workload](r, kube.StatefulSets, "", metacontrollerLabel), kube.Select[workload](r, kube.Deployments, "", metacontrollerLabel))
	if len(installed) == 0 {
		found.fail("Install Metacontroller "+oldestMetacontroller+" or later.",
			"no StatefulSet or Deployment has the label %s", metacontrollerLabel)
		return found
	}
	unrestricted := 0
	for _, w := range installed {
		program := w.program("metacontroller")
		found = slices.Concat(found, judgeReadiness(w), judgeVersion(program.Image), judgeSettings(program), judgeReplicas(w, program))
		if program.flag("target-label-selector") == "" {
			unrestricted++
		}
	}
	switch {
	case unrestricted == 0:
		found.warn("Make sure that tailsyncer's controllers have matching labels.",
			"it runs only the controllers that match its --target-label-selector")
	case unrestricted > 1:
		found.fail("Keep one, or give each a --target-label-selector.", "%d installations run every controller", unrestricted)
	}
	return found.otherwise("%s runs %s with suitable settings", installed[0], installed[0].program("metacontroller").Image)
}

func judgeReplicas(w *workload, program container) (found findings) {
	pod := w.Spec.Template.Spec
	switch {
	case w.replicas() == 1:
		found.warn("Run two, with --leader-election. "+useShippedValues,
			"%s has one replica, so no change is acted on while its Node is down", w)
	case w.replicas() == 0:
	case program.flag("leader-election") != "true":
		found.fail("Add --leader-election.", "%s has %d replicas that all act at once", w, w.replicas())
	case len(pod.TopologySpreadConstraints) == 0 && (pod.Affinity == nil || pod.Affinity.PodAntiAffinity == nil):
		found.warn(useShippedValues, "nothing keeps the replicas of %s on separate Nodes", w)
	}
	return found
}

func judgeVersion(image string) (found findings) {
	name, _, _ := strings.Cut(image, "@")
	running, err := version.ParseGeneric(name[strings.LastIndex(name, ":")+1:])
	switch {
	case err != nil:
		found.warn("Make sure that it is "+oldestMetacontroller+" or later.", "image %s does not tell its version", image)
	case running.LessThan(version.MustParseGeneric(oldestMetacontroller)):
		found.fail("Upgrade it, and its CRDs, to "+oldestMetacontroller+" or later.", "version %s is too old", running)
	}
	return found
}

func judgeSettings(program container) (found findings) {
	if program.flag("apply-strategy") != "server-side-apply" {
		found.fail("Start it with --apply-strategy=server-side-apply. "+useShippedValues,
			"its default apply would copy auth keys into annotations, so no key is minted and no new name or replica is accepted")
	}
	for _, floor := range floors {
		value, err := strconv.ParseFloat(program.flag(floor.flag), 64)
		if err != nil || value == 0 {
			value = floor.fallback
		}
		// A negative rate is no limit.
		if value > 0 && value < floor.least {
			found.warn(useShippedValues, "--%s is %g, which is slow with many names", floor.flag, value)
		}
	}
	if level, _ := strconv.Atoi(program.flag("zap-log-level")); level >= secretsLoggedFrom {
		found.fail(useShippedValues, "--zap-log-level=%d writes the contents of Secrets to its log", level)
	}
	return found
}

// syncer is how the syncer is installed, as far as the checks care.
type syncer struct {
	settings.Settings
	// home is the namespace of the deployment, which is nil if there is none.
	home       string
	deployment *workload
	program    container
}

// checkedSettings are the flags that the checks and an uninstall take from the Deployment.
var checkedSettings = []string{
	"operator-namespace", "credentials-namespace", "api-group", "cluster-domain", "login-server", "proxy-tags",
	"ingress-class", "default-proxy-class", "hostname-suffix", "ungrouped", "default-load-balancer",
	"allow-external-name-backends", "exclusive", "max-claims-per-namespace", "max-dedicated-per-namespace",
}

// findSyncer gives a setting its default if the Deployment has no valid value for it, or does not exist.
func findSyncer(r *kube.Reader, namespace string) syncer {
	s := syncer{home: namespace, deployment: kube.One[workload](r, kube.Deployments, namespace, "tailsyncer")}
	s.program = cmp.Or(s.deployment, &workload{}).program("syncer")
	set := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	parsed := flags.BindSettings(set)
	for _, flag := range checkedSettings {
		if text := s.program.setting(flag); text != "" {
			_ = set.Set(flag, text) // A value that is not valid leaves the default.
		}
	}
	s.Settings = *parsed
	return s
}

func (s syncer) servesWebhook() bool { return s.program.setting("admission-listen") != "" }

// secretAt names the Secret that is mounted at a folder, if one is.
func (s syncer) secretAt(folder string) string {
	for _, mount := range s.program.VolumeMounts {
		for _, volume := range s.deployment.Spec.Template.Spec.Volumes {
			if path.Clean(mount.MountPath) == folder && volume.Name == mount.Name && volume.Secret != nil {
				return volume.Secret.SecretName
			}
		}
	}
	return ""
}

func checkSyncer(s syncer) (found findings) {
	if s.deployment == nil {
		found.fail("Install tailsyncer, or give its namespace with -n. The other checks assume its default settings.",
			"there is no Deployment %s/tailsyncer", s.home)
		return found
	}
	return judgeReadiness(s.deployment).otherwise("%s has %d replicas ready", s.deployment, s.deployment.Status.ReadyReplicas)
}
