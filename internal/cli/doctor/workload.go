package doctor

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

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

// container returns the one whose name contains program, or else the first.
func (w *workload) container(program string) container {
	containers := w.Spec.Template.Spec.Containers
	if len(containers) == 0 {
		return container{}
	}
	return container{containers[max(0, slices.IndexFunc(containers, func(c corev1.Container) bool { return strings.Contains(c.Name, program) }))]}
}

func (w *workload) noteReadiness(found *notes) {
	advice := "Read `kubectl describe -n " + w.Namespace + " " + strings.ToLower(w.Kind) + "/" + w.Name + "`, and its Pods' logs."
	switch ready := w.Status.ReadyReplicas; {
	case ready == 0:
		found.add(Problem, advice, "%s has no ready replica", w)
	case w.Status.ObservedGeneration < w.Generation:
		found.add(Problem, advice, "%s has changed since its status was written", w)
	case ready < w.replicas():
		found.add(Warning, advice, "%s has %d of %d replicas ready", w, ready, w.replicas())
	}
}

type container struct{ corev1.Container }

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

// setting is a flag of the syncer, or else its variable.
func (c container) setting(flag, variable string) (value string) {
	for _, entry := range c.Env {
		if entry.Name == variable {
			value = strings.TrimSpace(entry.Value)
		}
	}
	return cmp.Or(c.flag(flag), value)
}
