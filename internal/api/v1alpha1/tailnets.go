package v1alpha1

import "slices"

// TailnetInUse is a tailnet on which the cluster has proxies or names.
type TailnetInUse struct {
	// Name is that of the Tailnet. It is empty for the default one.
	Name string `json:"name,omitempty"`
	// Suffixes are the MagicDNS suffixes of those proxies and names, once one has logged in.
	Suffixes []string `json:"suffixes,omitempty"`
}

// Tailnet returns what the cluster has on a tailnet, and reports whether it has anything.
func (s *BinderStatus) Tailnet(name string) (TailnetInUse, bool) {
	if i := slices.IndexFunc(s.Tailnets, func(inUse TailnetInUse) bool { return inUse.Name == name }); i >= 0 {
		return s.Tailnets[i], true
	}
	return TailnetInUse{}, false
}
