// Package doctor checks an installation, and looks for what was left behind in
// the cluster and in the tailnet. It only reads, unless it is asked to check the API.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/status"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/tailnet/contract"
)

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

// Examine runs every check. A check that can't read what it needs says only that, and does not stop the rest.
func Examine(ctx context.Context, client dynamic.Interface, options Options) (all []Finding) {
	r := kube.NewReader(ctx, client)
	report := func(check string, found findings) findings {
		if err := r.TakeErr(); err != nil {
			found = notChecked(err)
		}
		for _, finding := range found {
			finding.Check = check
			all = append(all, finding)
		}
		return found
	}

	report("Metacontroller", checkMetacontroller(r))
	s := findSyncer(r, options.Namespace)
	report("Syncer", checkSyncer(s))
	crds := report("CRDs", checkCRDs(r, s.Settings))
	report("Controllers", checkControllers(r, s))
	report("Retired controllers", checkRetired(r, s.Settings))
	report("Admission webhook", checkWebhook(r, s))
	report("Binder", checkBinder(r))
	report("Shards", checkShards(r))
	report("IngressClass", checkIngressClass(r, s.IngressClass))
	report("Gateway API", checkGatewayAPI(r, s.Settings))
	report("Custom resources", checkCustom(r, s.Settings, options.Now))
	report("Names", checkNames(r, s.Settings, options.Now))
	report("Certificates", checkCertificates(r, s.Settings, options.Now))
	report("StatefulSets", checkStatefulSets(r, s.Settings))
	report("Claims", checkClaims(r, s.Settings))
	report("Objects with no group", checkUngrouped(r, s.Settings))
	outdatedCRDs := slices.ContainsFunc(crds, func(f Finding) bool { return f.Level == status.Problem })
	report("Upgrade", checkUpgrade(r, s.Settings, outdatedCRDs, options.Now))
	report("Co-owners", checkCoOwners(r))
	report("Stock operator", checkStock(r, s.Settings))

	network, found := listTailnet(r, s, options)
	report("Credentials", found)
	report("Tailscale Services", checkServices(r, network))
	report("Devices", checkDevices(r, s.Settings, network, options.Now))
	if options.CheckAPI != nil {
		report("Tailscale API", checkAPI(ctx, network, s.DefaultTags, options.CheckAPI))
	}
	return all
}

// Installed returns the settings of the syncer's Deployment, or the defaults if
// there is none, and credentials that the Tailscale API has just accepted.
func Installed(ctx context.Context, client dynamic.Interface, options Options) (settings.Settings, tailnet.Credentials, error) {
	r := kube.NewReader(ctx, client)
	s := findSyncer(r, options.Namespace)
	s.LoginServer = cmp.Or(options.LoginServer, s.LoginServer)
	network, found := listTailnet(r, s, options)
	switch {
	case r.Err() != nil:
		return s.Settings, nil, r.Err()
	case network == nil:
		return s.Settings, nil, fmt.Errorf(
			"no credentials for the Tailscale API (%s); give an OAuth client with --client-id-file and --client-secret-file", found[0].Message)
	}
	return s.Settings, network.credentials, nil
}

// Finding is one thing that a check has to say.
type Finding struct {
	Check   string       `json:"check"`
	Level   status.State `json:"level"`
	Message string       `json:"message"`
	Advice  string       `json:"advice,omitempty"`
}

// Failed reports whether the check found a problem, or could not be made.
func (f Finding) Failed() bool { return f.Level == status.Problem || f.Level == status.Unknown }

func (f Finding) String() string {
	line := f.Level.Mark() + " " + f.Check + ": " + f.Message
	if f.Advice != "" {
		line += "\n  → " + f.Advice
	}
	return line
}

// findings are those of one check.
type findings []Finding

func (f *findings) add(level status.State, advice, format string, args ...any) {
	*f = append(*f, Finding{Level: level, Message: status.PrintableLines(fmt.Sprintf(format, args...)), Advice: advice})
}

func (f *findings) fine(format string, args ...any) { f.add(status.OK, "", format, args...) }

func (f *findings) warn(advice, format string, args ...any) {
	f.add(status.Warning, advice, format, args...)
}

func (f *findings) fail(advice, format string, args ...any) {
	f.add(status.Problem, advice, format, args...)
}

// otherwise says that all is well, unless there are findings.
func (f findings) otherwise(format string, args ...any) findings {
	if len(f) == 0 {
		f.fine(format, args...)
	}
	return f
}

func notChecked(why any) (found findings) {
	found.add(status.Unknown, "", "not checked: %v", why)
	return found
}

// some lists the first few items in order. There may be thousands.
func some(items []string) string {
	const shown = 5
	slices.Sort(items)
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
