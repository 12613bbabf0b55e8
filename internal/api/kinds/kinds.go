// Package kinds is the one table of the kinds that tailsyncer serves, writes or
// leaves to the stock operator. The commands and the metrics all read it.
package kinds

import (
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// Role says who writes the objects of a kind, and who acts on them.
type Role int

// The roles.
const (
	// Annotated is a kind of Kubernetes or of Gateway API. An object asks for the tailnet by its class or its annotations.
	Annotated Role = iota
	// Custom is a custom resource that users write.
	Custom
	// Record is a custom resource that only the hooks write.
	Record
	// Message is a custom resource that the hooks write for each other, and can make again from other objects.
	Message
	// Proxy is a kind of Kubernetes whose objects run our proxies.
	Proxy
	// Anchor is a kind of Kubernetes whose objects own ours, and are never written to.
	Anchor
	// Copied is a kind of Kubernetes whose objects Metacontroller may adopt by mistake.
	Copied
	// Unserved is a custom resource that only the stock operator acts on.
	Unserved
	// Routing is a kind of Gateway API that users write, and that claims nothing itself.
	Routing
)

// Kind describes one kind.
type Kind struct {
	Name, Plural string
	// ShortNames are those that kubectl takes, in either mode.
	ShortNames []string
	// GroupVersion is the kind's, except beside the stock operator if it Moves.
	GroupVersion schema.GroupVersion
	// Moves says that beside the stock operator we serve a copy in our own API group.
	Moves      bool
	Namespaced bool
	Role       Role

	// Controllers have objects of this kind as their parents.
	Controllers []Controller
	// Summary is the condition that says whether an object works, if there is one.
	Summary string
	// HoldsHostnames says that an object can be the holder of a VIPService.
	HoldsHostnames bool
	// RunsPods says that an object has Pods of its own.
	RunsPods bool

	// ParentType is the value of names.LabelParentType on what is made for an object.
	ParentType string
	// StockFinalizers are those of the stock controllers that ours replace.
	StockFinalizers []string
}

var table []*Kind

func define(kind Kind) *Kind {
	table = append(table, &kind)
	return &kind
}

// All returns the table.
func All() []*Kind { return slices.Clone(table) }

// Where returns the kinds that pass a test, in the table's order.
func Where(test func(*Kind) bool) []*Kind {
	return slices.DeleteFunc(All(), func(kind *Kind) bool { return !test(kind) })
}

// WithRole returns the kinds that have one of the roles.
func WithRole(roles ...Role) []*Kind {
	return Where(func(kind *Kind) bool { return slices.Contains(roles, kind.Role) })
}

// Summarized returns the custom resources that users write, and that tell by one
// condition whether they work. Beside the stock operator, it leaves out those that stay its own.
func Summarized(apiGroup string) []*Kind {
	return Where(func(kind *Kind) bool {
		group := kind.Resource(apiGroup).Group
		return kind.Role == Custom && kind.Summary != "" && (group == apiGroup || group == settings.OwnAPIGroup)
	})
}

// Find returns the kind with a name, plural or short name, in any case, or nil.
func Find(name string) *Kind {
	for _, kind := range table {
		if strings.EqualFold(name, kind.Name) || strings.EqualFold(name, kind.Plural) || slices.Contains(kind.ShortNames, strings.ToLower(name)) {
			return kind
		}
	}
	return nil
}

// Resource returns the kind's resource in an installation whose Settings.APIGroup is given.
func (k *Kind) Resource(apiGroup string) schema.GroupVersionResource {
	resource := k.GroupVersion.WithResource(k.Plural)
	if k.Moves {
		resource.Group = apiGroup
	}
	return resource
}

// StockResource returns the resource that the stock operator would watch.
func (k *Kind) StockResource() schema.GroupVersionResource { return k.Resource(settings.StockAPIGroup) }

// IsOurFinalizer reports whether Metacontroller keeps a finalizer for one of the kind's controllers.
func (k *Kind) IsOurFinalizer(finalizer string) bool {
	return slices.ContainsFunc(k.Controllers, func(c Controller) bool { return c.Finalizes && c.Finalizer() == finalizer })
}

// Style is the kind of a Metacontroller controller.
type Style string

// The styles.
const (
	Composite Style = "CompositeController"
	Decorator Style = "DecoratorController"
)

// Controller is one of our Metacontroller controllers.
type Controller struct {
	// Route is its segment in /v1/<route>/<hook>.
	Route string
	Style Style
	// Finalizes says that it has a finalize hook.
	Finalizes bool
	// Folder is set for an optional controller.
	Folder string
}

// File is the path of the controller's manifest in compositecontrollers.
func (c Controller) File() string { return path.Join(c.Folder, c.Route+".yaml") }

// Name is the name of the controller's object.
func (c Controller) Name() string { return "tailsyncer-" + c.Route }

// Finalizer is what Metacontroller puts on each parent, if the controller Finalizes.
func (c Controller) Finalizer() string {
	return "metacontroller.io/" + strings.ToLower(string(c.Style)) + "-" + c.Name()
}

// Retired are the controllers of earlier releases. An upgrade can leave them behind, and their finalizers too.
var Retired = []Controller{
	{Route: "ungroupedingress", Style: Decorator, Finalizes: true},
	{Route: "ungroupedservice", Style: Decorator, Finalizes: true},
	{Route: "unwatched", Style: Decorator},
}

// IsRetiredFinalizer reports whether a finalizer is that of a [Retired] controller.
func IsRetiredFinalizer(finalizer string) bool {
	return slices.ContainsFunc(Retired, func(c Controller) bool { return c.Finalizer() == finalizer })
}

// Revision may follow a route in a hook's URL. The manifests whose rules or children an older syncer would misread have it,
// so that during an upgrade such a syncer answers 404, and Metacontroller changes nothing.
const Revision = ".3"

// Route returns the route that a URL's segment names.
func Route(segment string) string { return strings.TrimSuffix(segment, Revision) }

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
