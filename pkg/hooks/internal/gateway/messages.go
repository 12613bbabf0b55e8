package gateway

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/routing"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// part is the body of a RoutePart: all that a Gateway needs to know of a route.
type part struct {
	Kind      string    `json:"kind"`
	Name      string    `json:"name"`
	Namespace string    `json:"-"`
	Since     time.Time `json:"since"`
	// Labels are those of the route's namespace, for the listeners that select by them.
	Labels    map[string]string      `json:"labels,omitempty"`
	Parents   []gatewayapi.Reference `json:"parents"`
	Hostnames []string               `json:"hostnames,omitempty"`
	// Tags is the route's annotation tailscale.com/tags.
	Tags *string `json:"tags,omitempty"`
	// Refused says that the route is not accepted. Any rules that it has answer with an error.
	Refused bool   `json:"refused,omitempty"`
	Rules   []rule `json:"rules,omitempty"`
	// Bytes is the size of the rules in a claim, for one hostname on one listener.
	Bytes int `json:"bytes,omitempty"`
}

// rule stands for one routing.Rule for each of its matches.
type rule struct {
	Matches []routing.Match `json:"matches"`
	Action  routing.Rule    `json:"action"`
}

func (p *part) String() string { return p.Kind + " " + p.Namespace + "/" + p.Name }

// pack leaves out the zero numbers that v1alpha1.Pack would keep, since a Gateway may be sent a thousand parts.
func pack(value any) string {
	text, _ := json.Marshal(value) // Messages hold only strings, numbers and times.
	return string(text)
}

// adoptable returns the labels of a message. By the Binder's, it adopts and deletes one that has lost its owner.
func adoptable(key, value string) map[string]string {
	return map[string]string{names.LabelBinder: v1alpha1.BinderName, key: value}
}

// object returns the RoutePart, with a label for each Gateway.
func (p *part) object(route *metav1.ObjectMeta) *v1alpha1.RoutePart {
	labels := map[string]string{names.LabelBinder: v1alpha1.BinderName}
	for _, parent := range p.Parents {
		labels[names.GatewayLabel(parent.Namespace, parent.Name)] = ""
	}
	return &v1alpha1.RoutePart{
		TypeMeta:   webhook.TypeMeta(v1alpha1.GroupVersion, "RoutePart"),
		ObjectMeta: metav1.ObjectMeta{Namespace: route.Namespace, Name: names.Exposure(route.Name, route.UID, "/part"), Labels: labels},
		Body:       pack(p),
	}
}

// readParts returns the parts in the order in which routes win a tie: the oldest first, and then by namespace and name.
func readParts(objects webhook.Set[v1alpha1.RoutePart]) (parts []*part) {
	for _, object := range objects.Sorted() {
		owner := metav1.GetControllerOfNoCopy(object)
		if p, ok := v1alpha1.Unpack[part](object.Body); ok && owner != nil && owner.Kind == p.Kind && object.DeletionTimestamp == nil {
			p.Namespace = object.Namespace
			parts = append(parts, &p)
		}
	}
	slices.SortStableFunc(parts, func(a, b *part) int {
		return cmp.Or(a.Since.Compare(b.Since), strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
	})
	return parts
}

// notice is the body of a GatewayNotice. The one for all routes has no problem, and the one for a single route nothing else.
type notice struct {
	// Gateway is the name of the Gateway, in the notice's namespace.
	Gateway     string  `json:"gateway"`
	Listeners   []terms `json:"listeners,omitempty"`
	PerHostname bool    `json:"perHostname,omitempty"`

	Problem *v1alpha1.Problem `json:"problem,omitempty"`
	// Refused says that nothing of the route is served.
	Refused bool `json:"refused,omitempty"`
}

func (n notice) object(gateway *metav1.ObjectMeta, addressee string) *v1alpha1.GatewayNotice {
	n.Gateway = gateway.Name
	return &v1alpha1.GatewayNotice{
		TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "GatewayNotice"),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: gateway.Namespace, Name: names.Exposure(gateway.Name, gateway.UID, addressee),
			Labels: adoptable(names.LabelNoticeFor, addressee),
		},
		Body: pack(n),
	}
}

// readNotices returns what each Gateway, by namespace/name, says to all its routes and to this one together.
func readNotices(objects webhook.Set[v1alpha1.GatewayNotice]) map[string]notice {
	general, personal := map[string]notice{}, map[string]notice{}
	for _, object := range objects.Sorted() {
		n, ok := v1alpha1.Unpack[notice](object.Body)
		switch key := object.Namespace + "/" + n.Gateway; {
		case !ok:
		case n.Problem == nil:
			general[key] = n
		default:
			personal[key] = n
		}
	}
	for key, n := range general {
		n.Problem, n.Refused = personal[key].Problem, personal[key].Refused
		general[key] = n
	}
	return general
}
