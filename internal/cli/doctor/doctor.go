// Package doctor checks an installation, and looks for what was left behind in
// the cluster and in the tailnet. It only reads, unless it is asked to check the API.
package doctor

import (
	"context"
	"fmt"
	"time"

	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/tailnet/contract"
)

// Level is how much a finding matters.
type Level string

// The levels of a finding.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Problem Level = "problem"
	// Unknown means that the check could not be made.
	Unknown Level = "unknown"
)

// Finding is one thing that a check has to say.
type Finding struct {
	Check   string `json:"check"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	Advice  string `json:"advice,omitempty"`
}

var marks = map[Level]string{OK: "✓", Warning: "!", Problem: "✗", Unknown: "?"}

func (f Finding) String() string {
	line := marks[f.Level] + " " + f.Check + ": " + f.Message
	if f.Advice != "" {
		line += "\n  → " + f.Advice
	}
	return line
}

// Options say where to look.
type Options struct {
	// Namespace is the syncer's. Its Deployment there gives the settings and the credentials.
	Namespace string
	// Credentials and LoginServer, if set, take the place of the Deployment's.
	Credentials tailnet.Credentials
	LoginServer string
	// Now is when certificates have to be valid.
	Now time.Time
	// CheckAPI, if set, has the API's contract checked, and is told beforehand what that will make and remove.
	CheckAPI func(contract.Plan)
	// Connect makes the client of the Tailscale API.
	Connect func(loginServer string, credentials tailnet.Credentials) (tailnet.API, error)
}

// examination is one run. Later checks use what earlier ones found.
type examination struct {
	client  dynamic.Interface
	options Options
	syncer  syncer
	api     tailnet.API
	// outdatedCRDs says that one is missing, or is that of an earlier version.
	outdatedCRDs bool
	// services and devices are the tailnet's, once the credentials have worked.
	services      []tailnet.Service
	devices       []tailnet.Device
	tailnetListed bool
}

// Examine runs every check. One that can't read what it needs does not stop the rest.
func Examine(ctx context.Context, client dynamic.Interface, options Options) []Finding {
	e := &examination{client: client, options: options, syncer: readSyncer(nil)}
	var findings []Finding
	for _, check := range []struct {
		name string
		run  func(context.Context, *notes) error
	}{
		{"Metacontroller", e.checkMetacontroller},
		{"Syncer", e.checkSyncer},
		{"CRDs", e.checkCRDs},
		{"Controllers", e.checkControllers},
		{"Admission webhook", e.checkWebhook},
		{"Binder", e.checkBinder},
		{"IngressClass", e.checkIngressClass},
		{"Custom resources", e.checkObjects},
		{"Names", e.checkNames},
		{"Certificates", e.checkCertificates},
		{"StatefulSets", e.checkStatefulSets},
		{"Claims", e.checkClaims},
		{"Objects with no group", e.checkUngrouped},
		{"Upgrade", e.checkUpgrade},
		{"Co-owners", e.checkCoOwners},
		{"Stock operator", e.checkStock},
		{"Credentials", e.checkCredentials},
		{"Tailscale Services", e.checkServices},
		{"Devices", e.checkDevices},
		{"Tailscale API", e.checkAPI},
	} {
		found := &notes{check: check.name}
		if err := check.run(ctx, found); err != nil {
			found.add(Unknown, "", "not checked: %v", err)
		}
		findings = append(findings, found.findings...)
	}
	return findings
}

// notes collects the findings of one check.
type notes struct {
	check    string
	findings []Finding
}

func (n *notes) add(level Level, advice, format string, args ...any) {
	n.findings = append(n.findings, Finding{Check: n.check, Level: level, Message: fmt.Sprintf(format, args...), Advice: advice})
}

// otherwise says that all is well, unless something was noted.
func (n *notes) otherwise(format string, args ...any) {
	if len(n.findings) == 0 {
		n.add(OK, "", format, args...)
	}
}
