package reasons

import (
	"cmp"
	"strings"
)

// Subject is what a piece of advice is about. A field that is not known may be empty.
type Subject struct {
	Kind, Namespace, Name string
	// Group is its ProxyGroup, and Pod one of that group's, in the namespace Proxies.
	Group, Pod, Proxies string
}

// Advise returns what to do about a reason, with the subject's names filled in.
func Advise(reason string, about Subject) string {
	object := strings.ToLower(about.Kind) + "/" + about.Name
	if about.Namespace != "" {
		object = "-n " + about.Namespace + " " + object
	}
	group := cmp.Or(about.Group, about.Name)
	return strings.NewReplacer(
		"{object}", object, "{group}", group, "{proxies}", about.Proxies, "{pod}", cmp.Or(about.Pod, group+"-0"),
	).Replace(Of(reason).Advice)
}
