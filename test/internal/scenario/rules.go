package scenario

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	fieldpath "k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

var problemLine = regexp.MustCompile(`^[A-Z][A-Za-z]+: \S`)

// checkStatusRules holds every status to the rules that all kinds share.
func (r *run) checkStatusRules() error {
	var errs []error
	for _, name := range append(summarized(), "Ingress", "Service") {
		found, err := r.find(ref{kind: mustKind(name)})
		errs = append(errs, err)
		for _, item := range found {
			if item.GetDeletionTimestamp() != nil {
				continue
			}
			err := errors.Join(checkConditions(&item), checkConditionsCurrent(&item), checkReadyCondition(&item), checkProblemLines(&item),
				checkKstatus(&item), checkTenantMessages(&item))
			if err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", identify(item), err))
			}
		}
	}
	return errors.Join(errs...)
}

func conditions(item *unstructured.Unstructured) (list []metav1.Condition) {
	_ = json.Unmarshal(marshal(field(item.Object, "status", "conditions")), &list) // The API server checked their shape.
	return list
}

func checkConditions(item *unstructured.Unstructured) error {
	list := conditions(item)
	for _, condition := range list {
		if condition.Status != metav1.ConditionTrue && condition.Message == "" {
			return fmt.Errorf("%s is %s and does not say why", condition.Type, condition.Status)
		}
	}
	return validation.ValidateConditions(list, fieldpath.NewPath("status", "conditions")).ToAggregate()
}

func checkConditionsCurrent(item *unstructured.Unstructured) error {
	for _, condition := range conditions(item) {
		if observed := condition.ObservedGeneration; observed != 0 && observed != item.GetGeneration() {
			return fmt.Errorf("%s describes generation %d, not %d", condition.Type, observed, item.GetGeneration())
		}
	}
	return nil
}

func checkReadyCondition(item *unstructured.Unstructured) error {
	if summaryOf(item.GetKind()) == "" {
		return nil
	}
	list := conditions(item)
	if meta.FindStatusCondition(list, v1alpha1.ConditionReady) == nil {
		return errors.New("there is no Ready condition")
	}
	if meta.IsStatusConditionTrue(list, v1alpha1.ConditionReady) && meta.IsStatusConditionFalse(list, "ProxyGroupReady") {
		return errors.New("it is Ready but not ProxyGroupReady")
	}
	return nil
}

func checkProblemLines(item *unstructured.Unstructured) error {
	text, present := item.GetAnnotations()[names.AnnotationStatus]
	for line := range strings.SplitSeq(text, "\n") {
		if present && !problemLine.MatchString(line) {
			return fmt.Errorf("%s has the line %q", names.AnnotationStatus, line)
		}
	}
	return nil
}
