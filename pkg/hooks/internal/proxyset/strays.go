package proxyset

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/giveback"
)

// inItsNamespace returns the spec with the namespace that the set's children are in.
// That is another than the syncer's after a change of --operator-namespace.
func (s Spec) inItsNamespace(children Children) Spec {
	witnesses := children.witnesses()
	if len(witnesses) == 0 || slices.ContainsFunc(witnesses, func(child metav1.Object) bool { return child.GetNamespace() == s.Namespace }) {
		return s
	}
	// The last is a StatefulSet if there is one. The first may be someone's copy of a Secret.
	namespace := witnesses[len(witnesses)-1].GetNamespace()
	s.misplaced = v1alpha1.Problemf(reasons.WrongNamespace,
		"the proxies are in namespace %s, and the syncer has --operator-namespace=%s, so they are left as they are; "+
			"set that back, or delete this %s and apply it again to get new devices there", namespace, s.Namespace, s.Parent.Noun)
	s.Namespace = namespace
	return s
}

// replicaSuffix ends the name of each Secret of a replica.
var replicaSuffix = regexp.MustCompile(`-\d+(-config)?$`)

// withoutCopies takes out the Secrets and ConfigMaps that users have copied from
// the set's, labels and all, and returns the answers that give them back.
func (s Spec) withoutCopies(children Children) (Children, []metav1.Object) {
	var secrets, configMaps []metav1.Object
	children.Secrets, secrets = giveback.Others(children.Secrets, func(secret *corev1.Secret) bool {
		// A standalone set may have had another name before it found its adopted one.
		named := strings.HasPrefix(secret.Name, s.Name+"-") || strings.HasPrefix(secret.Name, names.StandalonePrefix)
		return secret.Namespace == s.Namespace && named && replicaSuffix.MatchString(secret.Name)
	})
	children.ConfigMaps, configMaps = giveback.Others(children.ConfigMaps, func(configMap *corev1.ConfigMap) bool {
		return configMap.Namespace == s.Namespace && configMap.Name == s.SharedConfig
	})
	return children, append(secrets, configMaps...)
}
