package doctor

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

const (
	metacontrollerLabel  = "app.kubernetes.io/name=metacontroller"
	oldestMetacontroller = "4.17.2"
	useShippedValues     = "Use the settings in manifests/metacontroller/values.yaml."
	// secretsLoggedFrom is the verbosity at which Metacontroller logs whole objects.
	secretsLoggedFrom = 5
)

// floors are well under the shipped values: below them, a burst is slow.
var floors = []struct {
	flag            string
	fallback, least float64
}{{"client-go-qps", 5, 50}, {"client-go-burst", 10, 100}, {"workers", 5, 8}}

func (e *examination) checkMetacontroller(ctx context.Context, found *notes) error {
	sets, setsErr := kube.List[workload](ctx, e.client, kube.StatefulSets, "", metacontrollerLabel)
	deployments, deploymentsErr := kube.List[workload](ctx, e.client, kube.Deployments, "", metacontrollerLabel)
	if err := cmp.Or(setsErr, deploymentsErr); err != nil {
		return err
	}
	judgeMetacontrollers(slices.Concat(sets, deployments), found)
	return nil
}

func judgeMetacontrollers(installed []*workload, found *notes) {
	if len(installed) == 0 {
		found.add(Problem, "Install Metacontroller "+oldestMetacontroller+" or later.", "no StatefulSet or Deployment has the label %s", metacontrollerLabel)
		return
	}
	unrestricted := 0
	for _, w := range installed {
		program := w.container("metacontroller")
		w.noteReadiness(found)
		judgeVersion(program.Image, found)
		judgeSettings(program, found)
		judgeReplicas(w, program, found)
		if program.flag("target-label-selector") == "" {
			unrestricted++
		}
	}
	switch {
	case unrestricted == 0:
		found.add(Warning, "Make sure that tailsyncer's controllers have matching labels.", "it runs only the controllers that match its --target-label-selector")
	case unrestricted > 1:
		found.add(Problem, "Keep one, or give each a --target-label-selector.", "%d installations run every controller", unrestricted)
	}
	found.otherwise("%s runs %s with suitable settings", installed[0], installed[0].container("metacontroller").Image)
}

func judgeReplicas(w *workload, program container, found *notes) {
	pod := w.Spec.Template.Spec
	switch {
	case w.replicas() == 1:
		found.add(Warning, "Run two, with --leader-election. "+useShippedValues, "%s has one replica, so no change is acted on while its Node is down", w)
	case w.replicas() == 0:
	case program.flag("leader-election") != "true":
		found.add(Problem, "Add --leader-election.", "%s has %d replicas that all act at once", w, w.replicas())
	case len(pod.TopologySpreadConstraints) == 0 && (pod.Affinity == nil || pod.Affinity.PodAntiAffinity == nil):
		found.add(Warning, useShippedValues, "nothing keeps the replicas of %s on separate Nodes", w)
	}
}

func judgeVersion(image string, found *notes) {
	name, _, _ := strings.Cut(image, "@")
	running, err := version.ParseGeneric(name[strings.LastIndex(name, ":")+1:])
	switch {
	case err != nil:
		found.add(Warning, "Make sure that it is "+oldestMetacontroller+" or later.", "image %s does not tell its version", image)
	case running.LessThan(version.MustParseGeneric(oldestMetacontroller)):
		found.add(Problem, "Upgrade it, and its CRDs, to "+oldestMetacontroller+" or later.", "version %s is too old", running)
	}
}

func judgeSettings(program container, found *notes) {
	if program.flag("apply-strategy") != "server-side-apply" {
		found.add(Problem, "Start it with --apply-strategy=server-side-apply. "+useShippedValues,
			"its default apply would copy auth keys into annotations, so no key is minted and no new name or replica is accepted")
	}
	for _, floor := range floors {
		value, err := strconv.ParseFloat(program.flag(floor.flag), 64)
		if err != nil || value == 0 {
			value = floor.fallback
		}
		// A negative rate is no limit.
		if value > 0 && value < floor.least {
			found.add(Warning, useShippedValues, "--%s is %g, which is slow with many names", floor.flag, value)
		}
	}
	if level, _ := strconv.Atoi(program.flag("zap-log-level")); level >= secretsLoggedFrom {
		found.add(Problem, useShippedValues, "--zap-log-level=%d writes the contents of Secrets to its log", level)
	}
}
