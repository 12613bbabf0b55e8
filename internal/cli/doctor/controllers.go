package doctor

import (
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/compositecontrollers"
	"github.com/tailsyncer/tailsyncer/internal/admission"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/hooksecret"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

const reinstall = "Apply the manifests or the chart of this release again."

func (e *examination) checkControllers(ctx context.Context, found *notes) error {
	wanted, err := shipped[kube.Controller](compositecontrollers.Files, "*.yaml")
	if err != nil {
		return err
	}
	wanted = slices.DeleteFunc(wanted, func(want *kube.Controller) bool {
		idle := want.Name == "tailsyncer-marker" && !e.syncer.ServesUngrouped() ||
			want.Name == kinds.Admission.Name() && !e.syncer.servesWebhook
		return idle || e.syncer.BesideStock() && want.Annotations[names.AnnotationNotBesideStock] != ""
	})
	for _, want := range wanted {
		resource := kube.CompositeControllers
		if kinds.Style(want.Kind) == kinds.Decorator {
			resource = kube.DecoratorControllers
		}
		installed, err := kube.Get[kube.Controller](ctx, e.client, resource, "", want.Name)
		if err != nil {
			return err
		}
		judgeController(want, installed, e.syncer.APIGroup, found)
	}

	secret, err := kube.Get[corev1.Secret](ctx, e.client, kube.Secrets, e.options.Namespace, hooksecret.Name)
	if err != nil {
		return err
	}
	if secret == nil || len(secret.Data[hooksecret.KeyToken]) == 0 || len(secret.Data[hooksecret.KeyTrusted]) == 0 {
		found.add(Problem, "Run `syncer setup`, which creates it if it is absent.", "Secret %s/%s is missing, or lacks %s or %s, so no controller can start",
			e.options.Namespace, hooksecret.Name, hooksecret.KeyToken, hooksecret.KeyTrusted)
	}
	found.otherwise("all %d are installed, and so is their token", len(wanted))
	return nil
}

func (e *examination) checkWebhook(ctx context.Context, found *notes) error {
	if !e.syncer.servesWebhook {
		found.add(Warning, "Set the chart's admissionWebhook.enabled.",
			"it is off, so egress Services need their real spec.externalName, and LoadBalancers get NodePorts")
		return nil
	}
	registered, err := kube.Get[metav1.PartialObjectMetadata](ctx, e.client, admission.Configurations, "", admission.Name)
	switch {
	case err != nil:
		return err
	case registered == nil:
		found.add(Problem, "Give Metacontroller the rights in manifests/metacontroller/values.yaml, and read its log.",
			"MutatingWebhookConfiguration %s has not been made", admission.Name)
	default:
		found.add(OK, "", "it is registered; whether the API server can reach it was not tried")
	}
	return nil
}

func judgeController(want, installed *kube.Controller, apiGroup string, found *notes) {
	name := kube.Describe(want.Kind, want)
	if installed == nil {
		found.add(Problem, reinstall, "%s is not installed", name)
		return
	}
	for _, hook := range slices.Sorted(maps.Keys(want.Spec.Hooks)) {
		if version := want.Spec.Hooks[hook].Version; installed.Spec.Hooks[hook].Version != version {
			found.add(Problem, reinstall, "%s has no %s hook of version %s", name, hook, version)
		}
	}
	if len(installed.Spec.EndpointConfigs) == 0 {
		found.add(Problem, "Upgrade Metacontroller's CRDs. "+reinstall, "%s has no endpointConfigs, so it sends no token", name)
	}
	for _, rule := range watched(want) {
		rule.APIVersion = strings.Replace(rule.APIVersion, settings.StockAPIGroup+"/", apiGroup+"/", 1)
		if rule.Resource != "" && rule.Resource != "events" && !slices.Contains(watched(installed), rule) {
			found.add(Problem, reinstall, "%s does not list %s of %s", name, rule.Resource, rule.APIVersion)
		}
	}
}

func watched(controller *kube.Controller) []kube.ResourceRule {
	spec := &controller.Spec
	return slices.Concat([]kube.ResourceRule{spec.ParentResource}, spec.Resources, spec.ChildResources, spec.Attachments)
}

func (e *examination) checkBinder(ctx context.Context, found *notes) error {
	binder, err := kube.Get[v1alpha1.Binder](ctx, e.client, v1alpha1.Binders, "", v1alpha1.BinderName)
	switch {
	case err != nil:
		return err
	case binder == nil:
		found.add(Problem, "Run `syncer setup`.", "there is none, so no claim is answered")
	case binder.DeletionTimestamp != nil:
		found.add(Problem, "Let the deletion finish, then run `syncer setup`.", "it is being deleted")
	case binder.Status.OperatorID == "" || binder.Status.ObservedGeneration != binder.Generation:
		found.add(Problem, "Look for "+reasons.SyncError+" in `kubectl describe binder`, and read Metacontroller's log.", "it has no current status, so Metacontroller is not reaching the hooks")
	default:
		found.add(OK, "", "its status is current, and the operator ID is %s", binder.Status.OperatorID)
		if api := meta.FindStatusCondition(binder.Status.Conditions, v1alpha1.ConditionAPIReady); api != nil && api.Status != metav1.ConditionTrue {
			found.add(Problem, reasons.Of(api.Reason).Advice, "%s: %s", api.Reason, api.Message)
		}
	}
	return nil
}

func (e *examination) checkIngressClass(ctx context.Context, found *notes) error {
	name := e.syncer.IngressClass
	class, err := kube.Get[networkingv1.IngressClass](ctx, e.client, kube.IngressClasses, "", name)
	switch {
	case err != nil:
		return err
	case class == nil:
		found.add(Problem, "Create it with spec.controller "+names.IngressController+".", "%s does not exist", name)
	case class.Spec.Controller != names.IngressController:
		found.add(Problem, "Delete it and create it with spec.controller "+names.IngressController+".", "%s belongs to %s", name, class.Spec.Controller)
	case strings.EqualFold(strings.TrimSpace(class.Annotations[networkingv1.AnnotationIsDefaultIngressClass]), "true"):
		found.add(Problem, "Remove its annotation "+networkingv1.AnnotationIsDefaultIngressClass+".", "%s may not be the default class", name)
	default:
		found.add(OK, "", "%s is ours", name)
	}
	return nil
}
