package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// stockFacts is what there is of the stock operator.
type stockFacts struct {
	stockoperator.Installation
	held []stockoperator.Held
	// stockGroups and ownGroups are those under each API group.
	stockGroups, ownGroups []*tailscale.ProxyGroup
	// accounts is the Secret of the shared ACME accounts, or nil.
	accounts *metav1.PartialObjectMetadata
}

func (e *examination) checkStock(ctx context.Context, found *notes) error {
	var facts stockFacts
	var errs [5]error
	facts.Installation, errs[0] = stockoperator.Find(ctx, e.client)
	facts.held, errs[1] = stockoperator.FindHeld(ctx, e.client)
	facts.stockGroups, errs[2] = kube.List[tailscale.ProxyGroup](ctx, e.client, tailscale.ProxyGroups(settings.StockAPIGroup), "", "")
	facts.ownGroups, errs[3] = kube.List[tailscale.ProxyGroup](ctx, e.client, tailscale.ProxyGroups(settings.OwnAPIGroup), "", "")
	facts.accounts, errs[4] = kube.Get[metav1.PartialObjectMetadata](ctx, e.client, kube.Secrets, e.syncer.Namespace, names.ACMEAccounts)
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	// These may be the stock operator's for good. Where we serve them, they say NotTakenOver.
	facts.held = slices.DeleteFunc(facts.held, stockoperator.Held.Standalone)
	if e.syncer.BesideStock() {
		facts.judgeBeside(found)
	} else {
		facts.judgeReplaced(found)
	}
	return nil
}

func (f stockFacts) judgeReplaced(found *notes) {
	if len(f.Running) > 0 {
		found.add(Problem, "Scale it to 0 and run `syncer takeover`, or install tailsyncer beside it.",
			"it runs (%s), and serves the same ProxyGroups", strings.Join(f.Running, ", "))
	}
	for _, group := range f.stockGroups {
		if _, frozen := group.Annotations[names.AnnotationTakingOver]; frozen {
			found.add(Problem, "Run `syncer takeover` again.", "ProxyGroup %s is halfway taken over, and its config is frozen", group.Name)
		}
	}
	if len(f.held) > 0 {
		found.add(Problem, "Run `syncer takeover`; --dry-run lists them all.", "its finalizers would block the deletion of %s", summarize(f.held))
	}
	if f.accounts != nil && slices.ContainsFunc(f.accounts.Finalizers, stockoperator.IsFinalizer) {
		found.add(Problem, "Run `syncer takeover`.", "its finalizer would block the deletion of %s", kube.Describe("Secret", f.accounts))
	}
	found.otherwise("it does not run, and has left no finalizer")
}

func (f stockFacts) judgeBeside(found *notes) {
	stockGroups := kube.ByName(f.stockGroups)
	for _, group := range f.ownGroups {
		if stockGroups[group.Name] != nil {
			found.add(Problem, "Give one of them another name.", "both operators have a ProxyGroup %s, so both act on what names it", group.Name)
		}
	}
	for _, held := range f.held {
		if group := held.Annotations[names.AnnotationProxyGroup]; held.Namespace != "" && stockGroups[group] == nil {
			found.add(Problem, "Remove it with `kubectl edit`, and see whether the stock operator's Tailscale Service is left behind.",
				"%s names none of its groups, so it will never remove its finalizer %s", held, strings.Join(held.Stock, ", "))
		}
	}
	found.otherwise("it shares no group with tailsyncer, and has stranded no finalizer")
}

// summarize names the first few objects: after a switch there may be thousands.
func summarize(held []stockoperator.Held) string {
	const shown = 5
	var described []string
	for _, object := range held[:min(shown, len(held))] {
		described = append(described, object.String())
	}
	if len(held) > shown {
		described = append(described, fmt.Sprintf("and %d more", len(held)-shown))
	}
	return strings.Join(described, ", ")
}
