package scenario

import (
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
)

func TestTheAdviceForEveryReasonSuitsATenant(t *testing.T) {
	about := reasons.Subject{Kind: "Ingress", Namespace: "shop", Name: "web", Group: "ingress", Proxies: "tailscale"}
	for _, row := range reasons.All() {
		if err := checkTenantText(reasons.Advise(row.Name, about)); err != nil && row.Severity != reasons.Normal {
			t.Errorf("%s: %v", row.Name, err)
		}
	}
}

func TestWhatATenantMayBeTold(t *testing.T) {
	owner, admin := reasons.FixerNote(reasons.GroupNotFound), reasons.FixerNote(reasons.ClassInvalid)
	for text, suits := range map[string]bool{
		"it is wrong; correct it" + owner:                                true,
		"it is full; ask an administrator to raise --max-claims" + owner: true,
		"it is down; read the Pod's log" + admin:                         true,
		"it is wrong; correct it":                                        false,
		owner:                                                            false,
		"it is full; raise --max-claims" + owner:                         false,
		"an administrator made it. Run syncer doctor" + owner:            false,
		"it is down" + admin + "; run: kubectl describe binder" + owner:  false,
		"it is missing; create ProxyGroup web, or name another" + owner:  false,
		"set acceptRoutes in their ProxyClass" + owner:                   false,
	} {
		if err := checkTenantText(text); (err == nil) != suits {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
