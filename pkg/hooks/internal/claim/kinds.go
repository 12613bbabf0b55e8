package claim

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/unapplied"
)

// Object is an Ingress, a Service or a Gateway, as its kind reads it.
type Object interface {
	// Asks reports whether it is of our class, or annotated for the tailnet.
	Asks() bool
	// NeedsDevice reports whether it asks for what no group can do.
	NeedsDevice() bool
	// Digest stands for this version of the object.
	Digest() string
	// Read returns what it asks for, from a device of its own or from a group.
	Read(source *Source, onDevice bool) Desired
	// Report returns the response that makes its claims, and tells it what became of them.
	Report(source *Source, result *Result) webhook.Response
	// Withdrawn returns its status without our part, or nil to leave that as it is.
	Withdrawn(source *Source) any
}

// Kind is one row of the table of sources: all that any controller needs of a kind whose objects make claims.
type Kind struct {
	*kinds.Kind
	// Controller is the kind's decorator.
	Controller webhook.Controller
	// ClassRules select what tells whether an object is ours, if the object alone does not.
	ClassRules []webhook.Rule
	// HolderRules, if set, select what else tells whether an object still wants a name.
	HolderRules func(holder v1alpha1.Source) []webhook.Rule
	open        func(text []byte, config settings.Settings) (*Source, error)
}

// Kinds is the table of sources.
type Kinds []Kind

type parent[P any] interface {
	*P
	metav1.ObjectMetaAccessor
}

// NewKind returns the row of a kind whose objects have the type P. Its rules may depend on identity and spec alone.
func NewKind[P any, PP parent[P]](
	kind *kinds.Kind, config settings.Settings, now func() time.Time, read func(*P, settings.Settings) Object, rules func(*P) []webhook.Rule,
) Kind {
	gvk, tracker := kind.GroupVersion.WithKind(kind.Name), unapplied.NewTracker(now)
	sourceOf := func(object *P, config settings.Settings) *Source {
		source := &Source{Settings: config, Kind: gvk, Meta: PP(object).GetObjectMeta().(*metav1.ObjectMeta), Object: read(object, config)}
		if classed, ok := source.Object.(Classed); ok {
			classed.ReadWith(source)
		}
		return source
	}
	// An object is also finalized when it has only lost its label, so the two hooks are one.
	sync := func(_ context.Context, request *webhook.Request[P, Attachments, Related]) webhook.Response {
		source := sourceOf(request.Parent, config)
		source.Now, source.Attachments, source.Related = now(), request.Children, request.Related
		source.verdicts, source.tracker, source.withEvents = readVerdicts(request.Children.Answers), tracker, request.Manages(conditions.Events)
		source.Manages = request.Manages
		return source.sync()
	}
	return Kind{
		Kind: kind,
		Controller: webhook.Hooks[P, Attachments, Related]{
			Name: kind.Controllers[0].Route, Style: webhook.Decorator, Parent: gvk, Needs: v1alpha1.Answers, Sync: sync, Finalize: sync,
			Customize: func(object *P) []webhook.Rule {
				// The rules are asked for about every object of the kind. Those of an Ingress follow its class.
				if own := rules(object); own != nil {
					return slices.Concat(own, []webhook.Rule{webhook.All(v1alpha1.Binders)}, GroupRules(config))
				}
				return nil
			},
		},
		open: func(text []byte, config settings.Settings) (*Source, error) {
			object := new(P)
			err := json.Unmarshal(text, object)
			return sourceOf(object, config), err
		},
	}
}

// GroupRules select the Groups.
func GroupRules(config settings.Settings) []webhook.Rule {
	if !config.BesideStock() {
		return nil
	}
	return []webhook.Rule{webhook.All(tailscale.ProxyGroups(settings.OwnAPIGroup)), webhook.All(tailscale.ProxyGroups(settings.StockAPIGroup))}
}

// Open reads the JSON of an object for a controller other than its own.
func (table Kinds) Open(kind string, text []byte, config settings.Settings) (*Source, error) {
	for _, row := range table {
		if row.Name == kind {
			return row.open(text, config)
		}
	}
	return nil, fmt.Errorf("objects of kind %.63q make no claims", kind)
}

// HolderRules select what [Source.WishFor] needs besides the holder itself and the Groups.
func (table Kinds) HolderRules(holder v1alpha1.Source) []webhook.Rule {
	for _, row := range table {
		if row.Name == holder.Kind && row.HolderRules != nil {
			return slices.Concat(row.ClassRules, row.HolderRules(holder))
		}
	}
	return nil
}

// Wish is what the last holder of a hostname wants with it.
type Wish int

// The wishes, from the weakest.
const (
	// Left says that the holder has given the name up by its own act.
	Left Wish = iota + 1
	// Yields says that it would have the name, unless its namespace has a better claim.
	Yields
	// Wants says that it asks for the name, in a group or on a device, or may do so again once a mistake is corrected.
	Wants
)

// WishFor returns what an object from [Kinds.Open] wants with the name that a VIPService keeps for an object of its name.
func (s *Source) WishFor(name *v1alpha1.VIPServiceSpec, groups Groups, others GatewayObjects) Wish {
	if classed, ok := s.Object.(Classed); ok {
		s.GatewayObjects = others
		return classed.WishFor(name)
	}
	hostname := name.Offer.Hostname
	if s.Groups = groups; name.IsFor(s.Meta.UID) {
		s.verdicts = map[string]v1alpha1.Verdict{hostname: {Kept: true, Terms: &name.Offer.Terms}}
	}
	if !s.inCharge() {
		return Left
	}
	// Whether an object is too large, or its class is wrong, takes more than the object to tell.
	told := func(reason string) bool {
		return strings.Contains(s.Meta.Annotations[names.AnnotationStatus], reason+": ")
	}
	switch desired := s.Object.Read(s, s.WantsDevice()); {
	case desired.Egress != nil, desired.Device != nil && desired.Device.EgressTarget() != "":
		return Left
	case desired.Refused != nil && desired.Refused.Reason == reasons.CanaryIngress:
		return Yields
	case cmp.Or(desired.Refused, desired.Invalid, s.badGroupName()) != nil,
		slices.ContainsFunc([]string{reasons.ClaimTooLarge, reasons.InvalidIngressClass, reasons.InvalidIngress}, told),
		desired.Device != nil && desired.Device.Hostname == hostname,
		slices.ContainsFunc(desired.Offers, func(offer v1alpha1.Offer) bool { return offer.Hostname == hostname }):
		return Wants
	default:
		return Left
	}
}
