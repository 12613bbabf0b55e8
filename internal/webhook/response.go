package webhook

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Response is the state that a hook wants. A hook cannot fail: it reports
// trouble in the status and returns the children that it still wants.
type Response struct {
	// Status replaces the parent's. If it is nil, a decorator leaves the status
	// alone and a composite empties it.
	Status any
	// Children must have their TypeMeta set. A child left out is deleted.
	Children []metav1.Object
	// Labels and Annotations are set on a decorator's parent, or removed where nil.
	Labels, Annotations map[string]*string
	// ResyncAfter asks for another call, whether or not anything changes.
	ResyncAfter time.Duration
	// Finalized drops the finalizer at once. Only a finalize hook is heard.
	Finalized bool
}

// ResyncWithin makes sure of another call after at most the delay.
func (r *Response) ResyncWithin(delay time.Duration) {
	delay = max(delay, time.Millisecond)
	if r.ResyncAfter == 0 || delay < r.ResyncAfter {
		r.ResyncAfter = delay
	}
}

// TypeMeta returns the TypeMeta of a kind.
func TypeMeta(version schema.GroupVersion, kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: version.String(), Kind: kind}
}

type compositeResponse struct {
	Status             any             `json:"status"`
	Children           []metav1.Object `json:"children"`
	ResyncAfterSeconds float64         `json:"resyncAfterSeconds,omitempty"`
	Finalized          bool            `json:"finalized,omitempty"`
}

type decoratorResponse struct {
	Status             any                `json:"status"`
	Attachments        []metav1.Object    `json:"attachments"`
	Labels             map[string]*string `json:"labels,omitempty"`
	Annotations        map[string]*string `json:"annotations,omitempty"`
	ResyncAfterSeconds float64            `json:"resyncAfterSeconds,omitempty"`
	Finalized          bool               `json:"finalized,omitempty"`
}

func (r Response) wire(style Style) any {
	if r.Children == nil {
		r.Children = []metav1.Object{}
	}
	if style == Decorator {
		return decoratorResponse{r.Status, r.Children, r.Labels, r.Annotations, r.ResyncAfter.Seconds(), r.Finalized}
	}
	return compositeResponse{r.Status, r.Children, r.ResyncAfter.Seconds(), r.Finalized}
}

// SameMeta returns the metadata with which an observed child stays as it is.
func SameMeta(child metav1.Object) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: child.GetNamespace(), Name: child.GetName(),
		Labels: child.GetLabels(), Annotations: child.GetAnnotations(), OwnerReferences: child.GetOwnerReferences(),
	}
}
