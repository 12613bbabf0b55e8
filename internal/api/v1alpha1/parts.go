package v1alpha1

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/types"
)

// Part is one Ingress's share of a name whose paths come from several.
type Part struct {
	// Source is the Ingress.
	Source Source `json:"source"`
	// Digest stands for the offer that was merged.
	Digest string `json:"digest"`
	// Problem says how the Ingress is not served as it asks, such as by a path that an older one has.
	Problem *Problem `json:"problem,omitempty"`
}

// Closure is the paths of one hostname that are to answer with an error.
type Closure struct {
	// Hostname is a DNS label.
	Hostname string `json:"hostname"`
	// Routes have no backends. With none, the paths were too many to list, and every path is meant.
	Routes []Route `json:"routes,omitempty"`
}

// PartOf returns a source's part, or nil if the name is not merged or the source has none.
func (s *VIPServiceSpec) PartOf(source types.UID) *Part {
	if i := slices.IndexFunc(s.Parts, func(part Part) bool { return part.Source.UID == source }); i >= 0 {
		return &s.Parts[i]
	}
	return nil
}

// IsFor reports whether a source is the holder, or has a part in the name.
func (s *VIPServiceSpec) IsFor(source types.UID) bool {
	return s.Holder.UID == source || s.PartOf(source) != nil
}

// Digest changes with every field of the offer.
func (o *Offer) Digest() string {
	text, _ := json.Marshal(o) // Strings and numbers always marshal.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}
