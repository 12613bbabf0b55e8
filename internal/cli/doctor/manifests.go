package doctor

import (
	"cmp"
	"maps"
	"slices"
	"strings"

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
	"github.com/tailsyncer/tailsyncer/manifests"
)

// The checks here compare the cluster with what this release installs.

// crd is a CustomResourceDefinition, as far as it says which fields are kept.
type crd struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Versions []struct {
			Name   string `json:"name"`
			Served bool   `json:"served"`
			Schema struct {
				Root field `json:"openAPIV3Schema"`
			} `json:"schema"`
		} `json:"versions"`
	} `json:"spec"`
}

type field struct {
	Properties   map[string]field `json:"properties"`
	Items        *field           `json:"items"`
	KeepsUnknown bool             `json:"x-kubernetes-preserve-unknown-fields"`
}

func checkCRDs(r *kube.Reader, config settings.Settings) (found findings) {
	wanted := kube.Shipped[crd](r, manifests.Files, "crds/*.yaml")
	if config.BesideStock() {
		wanted = slices.DeleteFunc(wanted, func(c *crd) bool { return strings.HasSuffix(c.Name, "."+settings.StockAPIGroup) })
		wanted = append(wanted, kube.Shipped[crd](r, manifests.Files, "beside/crds/*.yaml")...)
	}
	const advice = "Apply the CRDs of this release, with --server-side --force-conflicts."
	for _, want := range wanted {
		installed, version := kube.One[crd](r, kube.CRDs, "", want.Name), want.Spec.Versions[0]
		switch have := installed.schemaOf(version.Name); {
		case installed == nil:
			found.fail(advice, "%s is not installed", want.Name)
		case installed.DeletionTimestamp != nil:
			found.fail("Let the deletion finish, then install it again.", "%s is being deleted, with all of its objects", want.Name)
		case have == nil:
			found.fail(advice, "%s does not serve %s", want.Name, version.Name)
		case firstMissing(version.Schema.Root, *have) != "":
			found.fail(advice, "%s drops the field %s: it is an older one, or the stock operator's",
				want.Name, firstMissing(version.Schema.Root, *have))
		}
	}
	return found.otherwise("all %d are installed and have every field", len(wanted))
}

// schemaOf returns the schema of a version, or nil if the CRD is nil or does not serve the version.
func (c *crd) schemaOf(name string) *field {
	for _, version := range cmp.Or(c, &crd{}).Spec.Versions {
		if version.Name == name && version.Served {
			return &version.Schema.Root
		}
	}
	return nil
}

// firstMissing returns the path of a field that the API server would prune, or "".
func firstMissing(want, have field) string {
	if have.KeepsUnknown {
		return ""
	}
	if want.Items != nil && have.Items != nil {
		return firstMissing(*want.Items, *have.Items)
	}
	for _, name := range slices.Sorted(maps.Keys(want.Properties)) {
		inner, present := have.Properties[name]
		if !present {
			return "." + name
		}
		if missing := firstMissing(want.Properties[name], inner); missing != "" {
			return "." + name + missing
		}
	}
	return ""
}

func checkControllers(r *kube.Reader, s syncer) (found findings) {
	wanted := slices.DeleteFunc(kube.Shipped[kube.Controller](r, compositecontrollers.Files, "*.yaml"), func(want *kube.Controller) bool {
		idle := want.Name == kinds.Admission.Name() && !s.servesWebhook()
		return idle || s.BesideStock() && want.Annotations[names.AnnotationNotBesideStock] != ""
	})
	for _, want := range wanted {
		installed := kube.One[kube.Controller](r, kube.Controllers(kinds.Style(want.Kind)), "", want.Name)
		found = append(found, judgeController(want, installed, s.APIGroup)...)
	}

	// A user who may not read Secrets is still told about the controllers.
	secrets := r.Fork()
	if data := secrets.SecretData(s.home, hooksecret.Name); secrets.Err() != nil {
		found = append(found, notChecked(secrets.Err())...)
	} else if len(data[hooksecret.KeyToken]) == 0 || len(data[hooksecret.KeyTrusted]) == 0 {
		found.fail("Run `syncer setup`, which creates it if it is absent.", "%s is missing, or lacks %s or %s, so no controller can start",
			hooksecret.Describe(s.home), hooksecret.KeyToken, hooksecret.KeyTrusted)
	}
	return found.otherwise("all %d are installed, and so is their token", len(wanted))
}

func judgeController(want, installed *kube.Controller, apiGroup string) (found findings) {
	const reinstall = "Apply the manifests or the chart of this release again."
	name := kube.Describe(want.Kind, want)
	if installed == nil {
		found.fail(reinstall, "%s is not installed", name)
		return found
	}
	for _, hook := range slices.Sorted(maps.Keys(want.Spec.Hooks)) {
		if version := want.Spec.Hooks[hook].Version; installed.Spec.Hooks[hook].Version != version {
			found.fail(reinstall, "%s has no %s hook of version %s", name, hook, version)
		}
	}
	if len(installed.Spec.EndpointConfigs) == 0 {
		found.fail("Upgrade Metacontroller's CRDs. "+reinstall, "%s has no endpointConfigs, so it sends no token", name)
	}
	listed := append(installed.Parents(), installed.Children()...)
	for _, rule := range append(want.Parents(), want.Children()...) {
		rule.APIVersion = strings.Replace(rule.APIVersion, settings.StockAPIGroup+"/", apiGroup+"/", 1)
		if rule.Resource != "" && !slices.Contains(listed, rule) {
			found.fail(reinstall, "%s does not list %s of %s", name, rule.Resource, rule.APIVersion)
		}
	}
	return found
}

func checkWebhook(r *kube.Reader, s syncer) (found findings) {
	if !s.servesWebhook() {
		found.warn("Set the chart's admissionWebhook.enabled.",
			"it is off, so egress Services need their real spec.externalName, and LoadBalancers get NodePorts")
	} else if kube.One[metav1.PartialObjectMetadata](r, admission.Configurations, "", admission.Name) == nil {
		found.fail("Give Metacontroller the rights in manifests/metacontroller/values.yaml, and read its log.",
			"MutatingWebhookConfiguration %s has not been made", admission.Name)
	}
	return found.otherwise("it is registered; whether the API server can reach it was not tried")
}

func checkBinder(r *kube.Reader) (found findings) {
	switch binder := r.Binder(); {
	case binder == nil:
		found.fail("Run `syncer setup`.", "there is none, so no claim is answered")
	case binder.DeletionTimestamp != nil:
		found.fail("Let the deletion finish, then run `syncer setup`.", "it is being deleted")
	case binder.Status.OperatorID == "" || binder.Status.ObservedGeneration != binder.Generation:
		found.fail("Look for "+reasons.SyncError+" in `kubectl describe binder`, and read Metacontroller's log.",
			"it has no current status, so Metacontroller is not reaching the hooks")
	default:
		found.fine("its status is current, and the operator ID is %s", binder.Status.OperatorID)
		api := meta.FindStatusCondition(binder.Status.Conditions, v1alpha1.ConditionAPIReady)
		if api != nil && api.Status != metav1.ConditionTrue {
			found.fail(reasons.Of(api.Reason).Advice, "%s: %s", api.Reason, api.Message)
		}
	}
	return found
}

func checkIngressClass(r *kube.Reader, name string) (found findings) {
	switch class := kube.One[networkingv1.IngressClass](r, kube.IngressClasses, "", name); {
	case class == nil:
		found.fail("Create it with spec.controller "+names.IngressController+".", "%s does not exist", name)
	case class.Spec.Controller != names.IngressController:
		found.fail("Delete it and create it with spec.controller "+names.IngressController+".", "%s belongs to %s", name, class.Spec.Controller)
	case strings.EqualFold(strings.TrimSpace(class.Annotations[networkingv1.AnnotationIsDefaultIngressClass]), "true"):
		found.fail("Remove its annotation "+networkingv1.AnnotationIsDefaultIngressClass+".", "%s may not be the default class", name)
	}
	return found.otherwise("%s is ours", name)
}
