package kinds

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

var stock, own = tailscale.GroupVersion(settings.StockAPIGroup), v1alpha1.GroupVersion

// Marker is the controller that sees every Ingress and Service, and labels those that are ours.
var Marker = Controller{Route: "marker", Style: Decorator}

// The kinds that users write.
var (
	ProxyGroup = define(Kind{
		Name: "ProxyGroup", Plural: "proxygroups", ShortNames: []string{"pg", "tspg"}, GroupVersion: stock, Moves: true, Role: Custom,
		Controllers: []Controller{{Route: "proxygroup", Style: Composite, Finalizes: true}},
		Summary:     v1alpha1.ConditionReady, HoldsHostnames: true, RunsPods: true,
		ParentType: names.ParentTypeGroup, StockFinalizers: []string{names.StockFinalizer, "tailscale.com/kube-apiserver-finalizer"},
	})
	ProxyClass = define(Kind{
		Name: "ProxyClass", Plural: "proxyclasses", GroupVersion: stock, Moves: true, Role: Custom,
		Controllers:     []Controller{{Route: "proxyclass", Style: Decorator}},
		Summary:         tailscale.ConditionClassReady,
		StockFinalizers: []string{names.StockFinalizer},
	})
	Tailnet = define(Kind{
		Name: "Tailnet", Plural: "tailnets", ShortNames: []string{"tn"}, GroupVersion: stock, Role: Custom,
		Controllers:     []Controller{{Route: "tailnet", Style: Composite, Finalizes: true}},
		Summary:         tailscale.ConditionTailnetReady,
		StockFinalizers: []string{names.StockFinalizer},
	})
	Ingress = define(Kind{
		Name: "Ingress", Plural: "ingresses", ShortNames: []string{"ing"}, GroupVersion: networkingv1.SchemeGroupVersion,
		Namespaced: true, Role: Annotated,
		Controllers:    []Controller{{Route: "ingress", Style: Decorator, Finalizes: true}, Marker},
		HoldsHostnames: true,
		ParentType:     "ingress", StockFinalizers: []string{names.StockIngressFinalizer},
	})
	Service = define(Kind{
		Name: "Service", Plural: "services", ShortNames: []string{"svc"}, GroupVersion: corev1.SchemeGroupVersion,
		Namespaced: true, Role: Annotated,
		Controllers:    []Controller{{Route: "service", Style: Decorator, Finalizes: true}, Marker},
		HoldsHostnames: true,
		ParentType:     "svc", StockFinalizers: []string{names.StockServiceFinalizer},
	})
	Connector = define(Kind{
		Name: "Connector", Plural: "connectors", ShortNames: []string{"cn"}, GroupVersion: stock, Role: Custom,
		Controllers: []Controller{{Route: "connector", Style: Composite, Finalizes: true}},
		Summary:     v1alpha1.ConditionReady, RunsPods: true,
		ParentType: "connector", StockFinalizers: []string{names.StockFinalizer},
	})
	DNSConfig = define(Kind{
		Name: "DNSConfig", Plural: "dnsconfigs", ShortNames: []string{"dc"}, GroupVersion: stock, Role: Custom,
		Controllers: []Controller{{Route: "dnsconfig", Style: Composite}},
		Summary:     tailscale.ConditionNameserverReady, RunsPods: true,
		ParentType: names.ParentTypeNameserver, StockFinalizers: []string{names.StockFinalizer},
	})
	PeerRelay = define(Kind{
		Name: "PeerRelay", Plural: "peerrelays", ShortNames: []string{"pr"}, GroupVersion: stock, Role: Custom,
		Controllers: []Controller{{Route: "peerrelay", Style: Composite, Finalizes: true}},
		Summary:     v1alpha1.ConditionReady, RunsPods: true,
		ParentType: "peerrelay", StockFinalizers: []string{names.StockFinalizer},
	})
	Recorder = define(Kind{
		Name: "Recorder", Plural: "recorders", ShortNames: []string{"rec"}, GroupVersion: stock, Role: Custom,
		Controllers: []Controller{{Route: "recorder", Style: Composite, Finalizes: true}},
		Summary:     v1alpha1.ConditionReady, RunsPods: true,
		StockFinalizers: []string{names.StockFinalizer},
	})
	Binder = define(Kind{
		Name: "Binder", Plural: "binders", GroupVersion: own, Role: Custom,
		Controllers: []Controller{{Route: "binder", Style: Composite}},
	})
	ProxyGroupPolicy = define(Kind{Name: "ProxyGroupPolicy", Plural: "proxygrouppolicies", ShortNames: []string{"pgp"},
		GroupVersion: stock, Namespaced: true, Role: Custom})
	ExposurePolicy = define(Kind{
		Name: "ExposurePolicy", Plural: "exposurepolicies", GroupVersion: own, Role: Custom,
		Controllers: []Controller{{Route: "exposurepolicy", Style: Decorator}},
		Summary:     v1alpha1.ConditionReady,
	})
)

// The kinds that the hooks write.
var (
	Exposure    = define(Kind{Name: "Exposure", Plural: "exposures", GroupVersion: own, Namespaced: true, Role: Record})
	EgressRoute = define(Kind{Name: "EgressRoute", Plural: "egressroutes", GroupVersion: own, Role: Record})
	ConfigWatch = define(Kind{
		Name: "ConfigWatch", Plural: "configwatches", GroupVersion: own, Namespaced: true, Role: Record,
		Controllers: []Controller{{Route: "configwatch", Style: Decorator}},
	})
	DedicatedProxy = define(Kind{
		Name: "DedicatedProxy", Plural: "dedicatedproxies", GroupVersion: own, Role: Record,
		Controllers: []Controller{{Route: "dedicatedproxy", Style: Composite, Finalizes: true}},
		Summary:     v1alpha1.ConditionReady,
	})
	VIPService = define(Kind{
		Name: "VIPService", Plural: "vipservices", ShortNames: []string{"vip"}, GroupVersion: own, Role: Record,
		Controllers: []Controller{{Route: "vipservice", Style: Composite, Finalizes: true}},
		Summary:     v1alpha1.ConditionReady,
	})
)

// The kinds that carry messages between the hooks.
var (
	Shard = define(Kind{
		Name: "Shard", Plural: "shards", GroupVersion: own, Role: Message,
		Controllers: []Controller{{Route: "shard", Style: Composite}},
	})
	NameWatch = define(Kind{
		Name: "NameWatch", Plural: "namewatches", GroupVersion: own, Role: Message,
		Controllers: []Controller{{Route: "namewatch", Style: Composite}},
	})
	RouterConfig = define(Kind{
		Name: "RouterConfig", Plural: "routerconfigs", GroupVersion: own, Role: Message,
		Controllers: []Controller{{Route: "routerconfig", Style: Composite}},
	})
	NameList = define(Kind{Name: "NameList", Plural: "namelists", GroupVersion: own, Role: Message})
	Answer   = define(Kind{Name: "Answer", Plural: "answers", GroupVersion: own, Namespaced: true, Role: Message})
	Mark     = define(Kind{Name: "Mark", Plural: "marks", GroupVersion: own, Namespaced: true, Role: Message})
)

// Pod is the kind of the proxies themselves.
var Pod = define(Kind{
	Name: "Pod", Plural: "pods", GroupVersion: corev1.SchemeGroupVersion, Namespaced: true, Role: Proxy,
	Controllers: []Controller{{Route: "pod", Style: Decorator}},
})

// Namespace is the kind of kube-system.
var Namespace = define(Kind{
	Name: "Namespace", Plural: "namespaces", GroupVersion: corev1.SchemeGroupVersion, Role: Anchor,
	Controllers: []Controller{{Route: "anchor", Style: Decorator}},
})

// DecoratorController is the kind of the object that owns the admission webhook's registration.
var DecoratorController = define(Kind{
	Name: string(Decorator), Plural: "decoratorcontrollers", Role: Anchor,
	GroupVersion: schema.GroupVersion{Group: "metacontroller.k8s.io", Version: "v1alpha1"},
	Controllers:  []Controller{Admission},
})

// Admission is the controller that registers the admission webhook.
var Admission = Controller{Route: "admission", Style: Decorator}

var giveBack = []Controller{{Route: "giveback", Style: Decorator}}

// The kinds of which users may have a copy that carries our labels.
var (
	Secret = define(Kind{
		Name: "Secret", Plural: "secrets", GroupVersion: corev1.SchemeGroupVersion, Namespaced: true, Role: Copied, Controllers: giveBack,
	})
	ConfigMap = define(Kind{
		Name: "ConfigMap", Plural: "configmaps", GroupVersion: corev1.SchemeGroupVersion, Namespaced: true, Role: Copied, Controllers: giveBack,
	})
)
