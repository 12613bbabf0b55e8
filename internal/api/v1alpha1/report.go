package v1alpha1

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
)

// ReportAnnotation holds a VIPService's Report as JSON.
const ReportAnnotation = "tailsyncer.dev/report"

// Report is what the binder knows about a name from the objects that only it
// watches. It travels as an annotation because a hook cannot write a child's
// status, and a change of spec would cost a customize call.
type Report struct {
	// ServedBy names the groups in which a replica advertises the name.
	ServedBy []string `json:"servedBy,omitempty"`
	// Advertising and Replicas count the group's replicas. They are set for
	// streams only, so that a proxy restart rewrites nothing for Ingresses.
	Advertising int32 `json:"advertising,omitempty"`
	Replicas    int32 `json:"replicas,omitempty"`
	// Issuer is set while a certificate waits for the issuer to start over.
	Issuer IssuerState `json:"issuer,omitempty"`
	// Namesake says that a Secret may have the name of the certificate that is yet to be made.
	Namesake bool `json:"namesake,omitempty"`
	// CertificateLimit says which of the authority's limits the certificate waits for.
	CertificateLimit *Problem `json:"certificateLimit,omitempty"`
	// RestoreEnds is set while the restore that made the group may still bring the certificate.
	RestoreEnds time.Time `json:"restoreEnds,omitzero"`
	// GroupTags are set while the name may be waiting for the tailnet to approve them.
	GroupTags []string `json:"groupTags,omitempty"`
	// Router is set once the router of the name's group has it.
	Router *RouterState `json:"router,omitempty"`
	// Problem keeps the holder's claim, or its latest change, from being served.
	Problem *Problem `json:"problem,omitempty"`
	// Warning is about a part of the holder's claim that cannot work.
	Warning *Problem `json:"warning,omitempty"`
	// Unmatched warns that no ExposurePolicy matches the holder's namespace.
	Unmatched *Problem `json:"unmatched,omitempty"`
	// Refused tells each other source why it does not have the name.
	Refused map[types.UID]Problem `json:"refused,omitempty"`
}

// IssuerState says whether the replica that issues certificates has a name in
// the serve config that it last applied.
type IssuerState string

// The states of the issuer.
const (
	IssuerBusy IssuerState = "busy"
	IssuerIdle IssuerState = "idle"
)

// Report returns the binder's report. One that was damaged reads as empty
// until the binder writes it again.
func (v *VIPService) Report() Report {
	var report Report
	if text := v.Annotations[ReportAnnotation]; text == "" || json.Unmarshal([]byte(text), &report) != nil {
		return Report{}
	}
	return report
}

// Annotations returns the annotations that carry the report.
func (r Report) Annotations() map[string]string {
	text, _ := json.Marshal(r) // Strings and numbers always marshal.
	return map[string]string{ReportAnnotation: string(text)}
}

// ConditionReady is the condition that says whether a custom resource works.
const ConditionReady = "Ready"

// maxMessage bounds a message, which may quote what a user or the API sent.
const maxMessage = 1024

// Problem says why something is not as it was asked for, and what to do.
type Problem struct {
	// Reason is one CamelCase word, listed in the manual.
	Reason string `json:"reason"`
	// Message is for people.
	Message string `json:"message"`
}

// Problemf returns a Problem with a formatted message of bounded length.
func Problemf(reason, format string, args ...any) *Problem {
	message := fmt.Sprintf(format, args...)
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "…"
	}
	return &Problem{Reason: reason, Message: message}
}

func (p Problem) String() string { return p.Reason + ": " + p.Message }

// Health returns what the problem means to a GitOps tool.
func (p Problem) Health() reasons.Health { return reasons.HealthOf(p.Reason, p.Message) }

// WithFixer returns the problem as a tenant is told it, with who can fix it.
func (p Problem) WithFixer() *Problem {
	return &Problem{Reason: p.Reason, Message: p.Message + reasons.FixerNote(p.Reason)}
}
