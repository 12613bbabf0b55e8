package kinds

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
)

// Object is an object of any kind, as far as its conditions and its devices tell of it.
type Object struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Tailnet string `json:"tailnet"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition   `json:"conditions"`
		Identities []tailscale.Identity `json:"identities"`
	} `json:"status"`
}

// SummaryOf returns the condition that sums up an object, or nil if it has none yet.
func (k *Kind) SummaryOf(object *Object) *metav1.Condition {
	return meta.FindStatusCondition(object.Status.Conditions, k.Summary)
}
