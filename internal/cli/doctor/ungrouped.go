package doctor

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
)

// checkUngrouped finds the objects that name no group and that nobody serves.
func (e *examination) checkUngrouped(ctx context.Context, found *notes) error {
	ingresses, ingressesErr := kube.List[networkingv1.Ingress](ctx, e.client, kube.Ingresses, "", "")
	services, servicesErr := kube.List[corev1.Service](ctx, e.client, kube.Services, "", "")
	stock, stockErr := stockoperator.Find(ctx, e.client)
	if err := cmp.Or(ingressesErr, servicesErr, stockErr); err != nil {
		return err
	}

	judge := func(kind *kinds.Kind, object *metav1.ObjectMeta, asks bool) {
		if asks && len(stock.Running) == 0 && names.Normalize(object.Annotations[names.AnnotationProxyGroup]) == "" &&
			!slices.ContainsFunc(object.Finalizers, kind.IsOurFinalizer) {
			found.add(Warning, reasons.Of(reasons.NotServed).Advice, "%s names no ProxyGroup, and nothing serves it", kube.Describe(kind.Name, object))
		}
	}
	for _, ingress := range ingresses {
		judge(kinds.Ingress, &ingress.ObjectMeta, asks.Ingress(ingress, e.syncer.Settings))
	}
	for _, service := range services {
		judge(kinds.Service, &service.ObjectMeta, asks.Service(service, e.syncer.Settings))
	}
	found.otherwise("none is left unserved")
	return nil
}
