package doctor

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// checkStock looks for what the stock operator has left behind, or for where it clashes with an installation beside it.
func checkStock(r *kube.Reader, config settings.Settings) (found findings) {
	// A standalone proxy may stay the stock operator's for good. Where we serve its object, that object says NotTakenOver.
	held := slices.DeleteFunc(stockoperator.FindHeld(r), stockoperator.Held.Standalone)
	groups := kube.All[tailscale.ProxyGroup](r, tailscale.ProxyGroups(settings.StockAPIGroup))
	if config.BesideStock() {
		return judgeBeside(held, kube.ByName(groups), kube.All[tailscale.ProxyGroup](r, tailscale.ProxyGroups(settings.OwnAPIGroup)))
	}

	if running := stockoperator.Find(r).Running; len(running) > 0 {
		found.fail("Scale it to 0 and run `syncer takeover`, or install tailsyncer beside it.",
			"it runs (%s), and serves the same ProxyGroups", strings.Join(running, ", "))
	}
	for _, group := range groups {
		if metav1.HasAnnotation(group.ObjectMeta, names.AnnotationTakingOver) {
			found.fail("Run `syncer takeover` again.", "ProxyGroup %s is halfway taken over, and its config is frozen", group.Name)
		}
	}
	var blocked []string
	for _, object := range held {
		blocked = append(blocked, object.String())
	}
	if len(blocked) > 0 {
		found.fail("Run `syncer takeover`; --dry-run lists them all.", "its finalizers would block the deletion of %s", some(blocked))
	}
	accounts := kube.One[metav1.PartialObjectMetadata](r, kube.Secrets, config.Namespace, names.ACMEAccounts)
	if accounts != nil && slices.ContainsFunc(accounts.Finalizers, stockoperator.IsFinalizer) {
		found.fail("Run `syncer takeover`.", "its finalizer would block the deletion of %s", kube.Describe("Secret", accounts))
	}
	return found.otherwise("it does not run, and has left no finalizer")
}

func judgeBeside(held []stockoperator.Held, stockGroups map[string]*tailscale.ProxyGroup, ours []*tailscale.ProxyGroup) (found findings) {
	for _, group := range ours {
		if stockGroups[group.Name] != nil {
			found.fail("Give one of them another name.", "both operators have a ProxyGroup %s, so both act on what names it", group.Name)
		}
	}
	for _, object := range held {
		if group := object.Annotations[names.AnnotationProxyGroup]; object.Namespace != "" && stockGroups[group] == nil {
			found.fail("Remove it with `kubectl edit`, and see whether the stock operator's Tailscale Service is left behind.",
				"%s names none of its groups, so it will never remove its finalizer %s", object, strings.Join(object.Stock, ", "))
		}
	}
	return found.otherwise("it shares no group with tailsyncer, and has stranded no finalizer")
}
