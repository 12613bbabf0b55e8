// Package dnsconfig is the controller of DNSConfigs. It runs the stock nameserver,
// and rebuilds its records whole from what the binder granted.
package dnsconfig

import (
	"cmp"
	"context"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/giveback"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/unapplied"
)

type children struct {
	proxyset.Children
	Deployments webhook.Set[appsv1.Deployment] `json:"Deployment.apps/v1"`
}

// find is [proxyset.Children.Find] with Deployments.
func (c children) find(kind, namespace, name string) metav1.Object {
	if deployment := c.Deployments.Get(namespace, name); kind == "Deployment" && deployment != nil {
		return deployment
	}
	return c.Find(kind, namespace, name)
}

type related struct {
	// children has the objects with the names that the nameserver needs, whoever owns them.
	// Its Services also include those of egress routes.
	children

	DNSConfigs   webhook.Set[tailscale.DNSConfig]     `json:"DNSConfig.tailscale.com/v1alpha1"`
	EgressRoutes webhook.Set[v1alpha1.EgressRoute]    `json:"EgressRoute.tailsyncer.dev/v1alpha1"`
	VIPServices  webhook.Set[v1alpha1.VIPService]     `json:"VIPService.tailsyncer.dev/v1alpha1"`
	Proxies      webhook.Set[v1alpha1.DedicatedProxy] `json:"DedicatedProxy.tailsyncer.dev/v1alpha1"`
}

type request = webhook.Request[tailscale.DNSConfig, children, related]

type controller struct {
	namespace   string
	pullSecrets []string
	now         func() time.Time
	tracker     *unapplied.Tracker
}

// New returns the controller.
func New(settings settings.Settings, now func() time.Time) webhook.Controller {
	c := controller{namespace: settings.Namespace, pullSecrets: settings.ProxyImagePullSecrets, now: now, tracker: unapplied.NewTracker(now)}
	return webhook.Hooks[tailscale.DNSConfig, children, related]{
		Name:      "dnsconfig",
		Style:     webhook.Composite,
		Parent:    tailscale.DNSConfigs.GroupVersion().WithKind("DNSConfig"),
		Customize: c.customize,
		Sync:      c.sync,
	}
}

func (c controller) customize(*tailscale.DNSConfig) []webhook.Rule {
	core := corev1.SchemeGroupVersion
	return []webhook.Rule{
		webhook.All(tailscale.DNSConfigs),
		webhook.All(v1alpha1.EgressRoutes),
		webhook.All(v1alpha1.DedicatedProxies),
		webhook.WithLabel(v1alpha1.VIPServices, names.LabelDirect),
		webhook.All(core.WithResource("services")).In(c.namespace),
		webhook.Named(appsv1.SchemeGroupVersion.WithResource("deployments"), names.Nameserver).In(c.namespace),
		webhook.Named(core.WithResource("serviceaccounts"), names.Nameserver).In(c.namespace),
		webhook.Named(core.WithResource("configmaps"), names.RecordsConfigMap).In(c.namespace),
	}
}

// observed is one DNSConfig as one request shows it.
type observed struct {
	*request
	namespace string
	// copies are the answers that give users their copies of the records back.
	copies []metav1.Object
}

func (c controller) sync(_ context.Context, request *request) webhook.Response {
	o := observed{request: request, namespace: c.namespace}
	own := o.Children.ConfigMaps.Get(c.namespace, names.RecordsConfigMap)
	o.Children.ConfigMaps, o.copies = giveback.Others(o.Children.ConfigMaps, func(configMap *corev1.ConfigMap) bool {
		// A namesake elsewhere is our own only just after --operator-namespace has changed.
		return configMap == own || (own == nil && configMap.Name == names.RecordsConfigMap)
	})
	if problem := checkOwnership(o); problem != nil {
		return c.answer(o, o.Parent.Status.Nameserver.IP, proxyset.Part{Objects: keepAll(o), Problem: problem})
	}

	records := chooseRecords(gatherSources(o), currentHolding(o), c.now())
	objects := []metav1.Object{proxyset.WithPullSecrets(o.serviceAccount(), o.Children.ServiceAccounts, c.pullSecrets), o.configMap(records)}
	invalid := checkSpec(&o.Parent.Spec.Nameserver)
	if invalid == nil {
		objects = append(objects, o.deployment(), o.service())
	} else {
		objects = append(objects, keepWorkload(o)...)
	}
	warnings := slices.Concat(ignored.InDNSConfig(o.Parent), checkAddress(o), records.warnings)
	differences := proxyset.Differences(objects, o.Children.find, applied)
	lasting, due := c.tracker.Lasting(o.Parent.UID, differences, o.Parent.Status.Conditions)
	problem := cmp.Or(invalid, refusal(o, lasting), whyNotReady(o))
	return c.answer(o, o.address(), proxyset.Part{
		Objects: objects, Problem: problem, Warnings: warnings, Unfinished: rollingOut(o, differences), Due: due,
	})
}

func (c controller) answer(o observed, address string, part proxyset.Part) webhook.Response {
	response, status := proxyset.Summary{
		Parent: o.Parent, Previous: o.Parent.Status.Conditions, Type: tailscale.ConditionNameserverReady,
		Reason: reasons.NameserverReady, Message: "have the cluster's DNS forward ts.net to " + address, Events: o.Manages(conditions.Events),
	}.Answer(append(part.Objects, o.copies...), c.now(), part)
	response.Status = tailscale.DNSConfigStatus{Nameserver: tailscale.NameserverStatus{IP: address}, Conditions: status}
	return response
}

// keepAll returns every child as it was observed, since one left out is deleted.
func keepAll(o observed) []metav1.Object {
	return slices.Concat(
		keepWorkload(o),
		proxyset.Keep(o.namespace, o.Children.ServiceAccounts.Sorted()...),
		proxyset.Keep(o.namespace, o.Children.ConfigMaps.Sorted()...),
	)
}

func keepWorkload(o observed) []metav1.Object {
	deployments := proxyset.Keep(o.namespace, o.Children.Deployments.Sorted()...)
	return append(deployments, proxyset.Keep(o.namespace, o.Children.Services.Sorted()...)...)
}
