// Package v1alpha1 defines the tailsyncer.dev resources: the claims that
// Ingresses and Services make, and what the binder grants them.
//
// Specs and statuses are atomic, which keeps managedFields to one line each in
// objects that some hooks receive by the thousand.
//
// +groupName=tailsyncer.dev
package v1alpha1

import "k8s.io/apimachinery/pkg/runtime/schema"

// GroupVersion is the API group and version of every kind in this package.
var GroupVersion = schema.GroupVersion{Group: "tailsyncer.dev", Version: "v1alpha1"}

// The resources of this package.
var (
	Answers          = GroupVersion.WithResource("answers")
	Marks            = GroupVersion.WithResource("marks")
	NameLists        = GroupVersion.WithResource("namelists")
	NameWatches      = GroupVersion.WithResource("namewatches")
	RouterConfigs    = GroupVersion.WithResource("routerconfigs")
	Shards           = GroupVersion.WithResource("shards")
	Binders          = GroupVersion.WithResource("binders")
	EgressRoutes     = GroupVersion.WithResource("egressroutes")
	Exposures        = GroupVersion.WithResource("exposures")
	ExposurePolicies = GroupVersion.WithResource("exposurepolicies")
	VIPServices      = GroupVersion.WithResource("vipservices")
)
