// Package marker labels the Ingresses and Services that name no group and are
// ours to serve.
//
// Metacontroller cannot select by class, and puts its finalizer on all that a
// controller with a finalize hook selects. So this controller, which has none,
// sees everyone's objects, and those that serve ours select by its label. They
// also take the label off again.
package marker

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
)

// object is as much of either kind as tells whose it is.
type object struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		IngressClassName  *string            `json:"ingressClassName"`
		Type              corev1.ServiceType `json:"type"`
		LoadBalancerClass *string            `json:"loadBalancerClass"`
	} `json:"spec"`
}

// New returns the marker controller.
func New(config settings.Settings) webhook.Controller {
	return webhook.Hooks[object, webhook.None, webhook.None]{
		Name:         "marker",
		Style:        webhook.Decorator,
		Parent:       networkingv1.SchemeGroupVersion.WithKind(kinds.Ingress.Name),
		OtherParents: []schema.GroupVersionKind{corev1.SchemeGroupVersion.WithKind(kinds.Service.Name)},
		Sync: func(_ context.Context, request *webhook.Request[object, webhook.None, webhook.None]) webhook.Response {
			source := claim.Source{Settings: config, Object: &request.Parent.ObjectMeta, Asks: request.Parent.asks(config)}
			return webhook.Response{Labels: source.Labels()}
		},
	}
}

func (o *object) asks(config settings.Settings) bool {
	if o.Kind == kinds.Ingress.Name {
		return asks.Ingress(&networkingv1.Ingress{Spec: networkingv1.IngressSpec{IngressClassName: o.Spec.IngressClassName}}, config)
	}
	return asks.Service(&corev1.Service{ObjectMeta: o.ObjectMeta, Spec: corev1.ServiceSpec{Type: o.Spec.Type, LoadBalancerClass: o.Spec.LoadBalancerClass}}, config)
}
