// Package reasons is the one table of the reasons that tailsyncer gives. The
// hooks, the commands and the manual's list all read it.
//
// Each reason is a variable that holds its name, so that its row stands where it
// is declared. A released name never changes.
package reasons

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Severity says how much a reason matters.
type Severity string

// The severities.
const (
	// Normal needs nothing of anyone.
	Normal Severity = "normal"
	// Progress is a step that ends with no one's help. It makes no Event.
	Progress Severity = "progress"
	// Warning is for an object that is accepted, but may not do what was meant.
	Warning Severity = "warning"
	// Error is for an object that is invalid or refused, in whole or in part.
	Error Severity = "error"
)

// Stage is the part of a hostname's chain that a reason is about.
type Stage string

// The stages, from the user's object to the Pods.
const (
	Source           Stage = "Object"
	Claim            Stage = "Claim"
	TailscaleService Stage = "Tailscale Service"
	Certificate      Stage = "Certificate"
	EgressRoute      Stage = "Egress route"
	Proxies          Stage = "ProxyGroup"
)

// Row describes one reason.
type Row struct {
	Name     string
	Severity Severity
	Stage    Stage
	// Quiet is how long a reason of severity Progress must last before the Ingress or Service shows it.
	// Most end sooner, and showing one costs a write.
	Quiet time.Duration
	// Refusal marks a reason for which a well-formed Service is reported as not valid.
	Refusal bool
	// Unheld marks the Ready reason of a VIPService that nobody holds. A new holder
	// finds it there for a moment, and does not copy it to its own status.
	Unheld bool
	// Fixer says who can act on the reason. For a step of progress, it says whom to ask if that lasts.
	Fixer Fixer
	// Waits matches the messages with which the reason may end with no one's help, as when what it
	// lacks is applied a moment later. A GitOps tool then waits where it would otherwise fail.
	Waits *regexp.Regexp
	// Stalls marks a warning that keeps the object from working as asked until someone acts.
	Stalls bool
	// Meaning is for the manual.
	Meaning string
	// Advice says what to do. It may name {object}, {group}, {pod} and {proxies},
	// which is the proxies' namespace.
	Advice string
}

// Advice that several reasons share.
const (
	editObject = "Correct it with `kubectl edit {object}`."
	runDoctor  = "If this lasts, have an administrator run `syncer doctor`."
	issuerLogs = "Read why in `kubectl logs -n {proxies} {group}-0`."
)

var table = map[string]Row{}

func define(name string, row Row) string {
	if _, taken := table[name]; taken {
		panic("reasons: " + name + " is defined twice")
	}
	row.Name = name
	table[name] = row
	return name
}

// Of returns a reason's row. An unknown reason, such as one that a newer release wrote, counts as an error.
func Of(name string) Row {
	unknown := Row{
		Name: name, Severity: Error, Stage: Source, Fixer: ClusterAdmin, Advice: "Look up " + name + " in the manual's list of reasons.",
	}
	return cmp.Or(table[name], unknown)
}

// IsProgress reports whether a reason marks a step that ends with no one's help.
func IsProgress(name string) bool { return table[name].Severity == Progress }

// All returns the table, by name.
func All() []Row {
	return slices.SortedFunc(maps.Values(table), func(a, b Row) int { return cmp.Compare(a.Name, b.Name) })
}

// Subject is what a piece of advice is about. A field that is not known may be empty.
type Subject struct {
	Kind, Namespace, Name string
	// Group is its ProxyGroup, and Pod one of that group's, in the namespace Proxies.
	Group, Pod, Proxies string
}

// Advise returns what to do about a reason, with the subject's names filled in.
// A namespaced subject may be a tenant's, so its advice also says who can follow it.
func Advise(reason string, about Subject) string {
	object, advice := strings.ToLower(about.Kind)+"/"+about.Name, Of(reason).Advice
	if about.Namespace != "" {
		object, advice = "-n "+about.Namespace+" "+object, advice+FixerNote(reason)
	}
	group := cmp.Or(about.Group, about.Name)
	return strings.NewReplacer(
		"{object}", object, "{group}", group, "{proxies}", about.Proxies, "{pod}", cmp.Or(about.Pod, group+"-0"),
	).Replace(advice)
}
