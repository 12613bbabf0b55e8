package vipservice

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

// question is what a VIPService asks of its NameWatch.
type question struct {
	Spec v1alpha1.VIPServiceSpec `json:"spec"`
	UID  types.UID               `json:"uid"`
	// Anchor is the cluster that the VIPService is anchored to.
	Anchor types.UID `json:"anchor,omitempty"`

	// Holder asks what the holder wants with the name. A Shard sees only that a claim has gone, which may
	// have been deleted by mistake, refused by a policy, or be yet to come from a backup.
	Holder bool `json:"holder,omitzero"`
	// Secret asks for the Secret that has the certificate's name. An apply would take it over, whoever has it.
	Secret bool `json:"secret,omitzero"`
	// Home asks for what the Binder's status would say, if there were a Binder.
	Home bool `json:"home,omitzero"`
}

// findings answer a question.
type findings struct {
	Wish            claim.Wish         `json:"wish,omitzero"`
	ChangedBackends []v1alpha1.Backend `json:"changedBackends,omitempty"`
	NoEndpoints     bool               `json:"noEndpoints,omitzero"`
	Lookups         map[string]int32   `json:"lookups,omitempty"`
	// Secret is nil if there is none.
	Secret *foundSecret `json:"secret,omitzero"`
	// CopyTaken says that a Secret which is not ours has the name that the holder wants for its copy.
	CopyTaken bool           `json:"copyTaken,omitzero"`
	Home      *v1alpha1.Home `json:"home,omitzero"`
}

// foundSecret describes a Secret that has the name of a certificate, without its contents.
type foundSecret struct {
	// Kept says that an earlier VIPService left it, and ForHolder that it was issued for the holder's namespace.
	Kept      bool `json:"kept,omitzero"`
	ForHolder bool `json:"forHolder,omitzero"`
	// MayTake says that it may become the VIPService's child.
	MayTake  bool         `json:"mayTake,omitzero"`
	Filled   bool         `json:"filled,omitzero"`
	NotAfter *metav1.Time `json:"notAfter,omitzero"`
}

// ask returns the NameWatch that a VIPService needs, if any, and its findings. They are nil until they answer the present question.
func ask(request *request, q question) (watch []metav1.Object, found *findings) {
	service := request.Parent
	q.Spec, q.UID, q.Anchor = service.Spec, service.UID, v1alpha1.AnchorOf(service)
	if service.DeletionTimestamp != nil {
		q.Spec.Phase = v1alpha1.PhaseRetained // Nothing is served that its backends could matter to.
	}
	if !q.Holder && !q.Secret && !q.Home && len(q.watchedServices())+len(q.unattendedBackends()) == 0 && q.copyName() == "" {
		return nil, new(q.observeBackends(nil))
	}
	next := &v1alpha1.NameWatch{
		TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "NameWatch"),
		// The Binder adopts and deletes one that a restore has left with no owner.
		ObjectMeta: metav1.ObjectMeta{
			Name: names.Exposure(service.Name, service.UID, ""), Labels: map[string]string{names.LabelBinder: v1alpha1.BinderName},
		},
		Spec: v1alpha1.NameWatchSpec{Question: v1alpha1.Pack(q)},
	}
	if stored := request.Children.Watches[next.Name]; stored != nil && stored.Spec == next.Spec &&
		stored.Status.ObservedGeneration == stored.Generation {
		if answer, ok := v1alpha1.Unpack[findings](stored.Status.Findings); ok {
			found = &answer
		}
	}
	return []metav1.Object{next}, found
}

type watched struct {
	claim.Groups
	claim.GatewayObjects
	Secrets        webhook.Set[corev1.Secret]             `json:"Secret.v1"`
	EndpointSlices webhook.Set[discoveryv1.EndpointSlice] `json:"EndpointSlice.discovery.k8s.io/v1"`
	Namespaces     webhook.Set[corev1.Namespace]          `json:"Namespace.v1"`
}

type watchRequest = webhook.Request[v1alpha1.NameWatch, webhook.None, watched]

type watcher struct {
	settings settings.Settings
	sources  claim.Kinds
}

// NewWatch returns the controller of NameWatches.
func NewWatch(settings settings.Settings, sources claim.Kinds) webhook.Controller {
	w := watcher{settings, sources}
	return webhook.Hooks[v1alpha1.NameWatch, webhook.None, watched]{
		Name:      "namewatch",
		Style:     webhook.Composite,
		Parent:    v1alpha1.GroupVersion.WithKind("NameWatch"),
		Customize: w.rules,
		Sync:      w.sync,
	}
}

func (w watcher) rules(watch *v1alpha1.NameWatch) []webhook.Rule {
	q, _ := v1alpha1.Unpack[question](watch.Spec.Question)
	core, holder := corev1.SchemeGroupVersion, q.Spec.Holder
	endpointSlices := discoveryv1.SchemeGroupVersion.WithResource("endpointslices")
	rules := []webhook.Rule{
		webhook.WithLabelIn(endpointSlices, discoveryv1.LabelServiceName, q.watchedServices()...).In(holder.Namespace),
		webhook.Named(core.WithResource("secrets"), strings.Fields(q.copyName())...).In(holder.Namespace),
	}
	for _, backend := range q.unattendedBackends() {
		namespace, name := backend.Locate(holder)
		rules = append(rules, webhook.Named(core.WithResource("services"), name).In(namespace))
	}
	if q.Secret {
		rules = append(rules, webhook.Named(core.WithResource("secrets"), q.Spec.FQDN).In(w.settings.Namespace))
	}
	if q.Home {
		rules = append(rules, tailnets.RecordRule(w.settings), webhook.Named(core.WithResource("namespaces"), metav1.NamespaceSystem))
	}
	if kind := kinds.Find(holder.Kind); q.Holder && kind != nil {
		rule := webhook.Named(kind.Resource(w.settings.APIGroup), holder.Name)
		if kind.Namespaced {
			rule = rule.In(holder.Namespace)
		}
		rules = slices.Concat(rules, []webhook.Rule{rule}, claim.GroupRules(w.settings), w.sources.HolderRules(holder))
	}
	return rules
}

func (w watcher) sync(_ context.Context, request *watchRequest) webhook.Response {
	q, ok := v1alpha1.Unpack[question](request.Parent.Spec.Question)
	if !ok {
		return webhook.Response{}
	}
	related, holder := &request.Related, q.Spec.Holder
	found := q.observeBackends(related.EndpointSlices)
	services, _ := request.OtherRelated(kinds.Service.GroupVersion.WithKind(kinds.Service.Name))
	found.ChangedBackends = q.changedBackends(services)
	if q.Holder {
		// A changed flag is no act of the holder, so it is enough that it asks for the name under the terms on which it had it.
		found.Wish = max(w.wish(request, &q.Spec, w.settings), w.wish(request, &q.Spec, q.Spec.Offer.Terms.Restore(w.settings)))
	}
	if secret := related.Secrets.Get(w.settings.Namespace, q.Spec.FQDN); q.Secret && secret != nil {
		found.Secret = q.describe(secret)
	}
	if namesake := related.Secrets.Get(holder.Namespace, q.copyName()); namesake != nil {
		found.CopyTaken = namesake.Labels[labelCopyOf] != q.Spec.Offer.Hostname
	}
	if cluster := related.Namespaces.Get("", metav1.NamespaceSystem); cluster != nil {
		found.Home = tailnets.HomeOf(w.settings.Namespace, related.Secrets, cluster.UID)
	}
	return webhook.Response{Status: v1alpha1.NameWatchStatus{Findings: v1alpha1.Pack(found)}}
}

// wish goes by the holder's name, so an object that replaces it counts as the holder.
func (w watcher) wish(request *watchRequest, name *v1alpha1.VIPServiceSpec, config settings.Settings) claim.Wish {
	holder, groups, wants := name.Holder, request.Related.Groups, name.Restored
	if kind := kinds.Find(holder.Kind); kind == kinds.ProxyGroup {
		if group := cmp.Or(groups.OwnGroups[holder.Name], groups.StockGroups[holder.Name]); group != nil {
			wants = groupAsksFor(group, name.Offer.Hostname, config)
		}
	} else if kind != nil {
		objects, _ := request.OtherRelated(kind.GroupVersion.WithKind(kind.Name))
		if text, exists := objects[holder.Namespace+"/"+holder.Name]; exists {
			if source, err := w.sources.Open(kind.Name, text, config); err == nil {
				return source.WishFor(name, groups, request.Related.GatewayObjects)
			}
			wants = true
		}
	}
	if wants {
		return claim.Wants
	}
	return claim.Left
}

func groupAsksFor(group *tailscale.ProxyGroup, hostname string, config settings.Settings) bool {
	chosen := ""
	if spec := group.Spec.KubeAPIServer; spec != nil {
		chosen = spec.Hostname
	}
	return group.DeletionTimestamp == nil && group.Spec.Type == tailscale.TypeKubeAPIServer &&
		hostname == cmp.Or(chosen, config.DefaultHostname(group.Name))
}

// copyName names the holder's copy of the certificate, if it is to have one.
func (q *question) copyName() string {
	if !q.Spec.InUse() {
		return ""
	}
	return q.Spec.Offer.CertificateSecret()
}

func (q *question) describe(secret *corev1.Secret) *foundSecret {
	// A Secret that is not anchored where the VIPService is comes from a backup, and its UID means nothing here.
	holder, uid := q.Spec.Holder, types.UID(secret.Labels[names.LabelNamespaceUID])
	found := contentsOf(secret)
	found.Kept = secret.Labels[names.LabelBinder] == v1alpha1.BinderName
	found.ForHolder = secret.Labels[names.LabelParentNamespace] == holder.Namespace &&
		(uid == "" || uid == holder.NamespaceUID || v1alpha1.AnchorOf(secret) != q.Anchor)
	// It may be ours already, be handed over by the stock operator, or be orphaned by an earlier VIPService of the same namespace.
	if owner := metav1.GetControllerOfNoCopy(secret); owner != nil {
		found.MayTake = owner.UID == q.UID
	} else {
		found.MayTake = secret.Labels[names.LabelAdopt] == "true" || secret.Labels[names.LabelControllerUID] != "" && found.ForHolder
	}
	return found
}
