package tailnets

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// userKinds may have a spec.tailnet, and then need its credentials to be finalized.
func userKinds() []*kinds.Kind {
	return kinds.Where(func(kind *kinds.Kind) bool {
		return kind.Role == kinds.Custom && kind.RunsPods || kind == kinds.VIPService
	})
}

func userRules(name, apiGroup string) (rules []webhook.Rule) {
	for _, kind := range userKinds() {
		rule := webhook.All(kind.Resource(apiGroup))
		if kind == kinds.VIPService {
			rule = webhook.WithLabelIn(v1alpha1.VIPServices, names.LabelTailnet, names.LabelValue(name))
		}
		rules = append(rules, rule)
	}
	return rules
}

// findUsers says what keeps a deleted Tailnet from going, or returns nil.
func findUsers(request *request, apiGroup string) *v1alpha1.Problem {
	var users []string
	var unseen string
	for _, kind := range userKinds() {
		objects, selected := request.OtherRelated(kind.Resource(apiGroup).GroupVersion().WithKind(kind.Name))
		if !selected {
			unseen = kind.Name
		}
		for name, text := range objects {
			var user struct {
				Spec struct {
					Tailnet string `json:"tailnet"`
				} `json:"spec"`
			}
			if json.Unmarshal(text, &user) != nil || user.Spec.Tailnet == request.Parent.Name {
				users = append(users, kind.Name+" "+name)
			}
		}
	}
	switch {
	case len(users) == 0 && unseen == "":
		return nil
	case len(users) == 0:
		return v1alpha1.Problemf(reasons.TailnetInUse,
			"the request does not show whether a %s uses it; if this lasts, restart Metacontroller", unseen)
	}
	const shown = 5
	slices.Sort(users)
	if more := len(users) - shown; more > 0 {
		users = append(users[:shown], fmt.Sprintf("and %d more", more))
	}
	return v1alpha1.Problemf(reasons.TailnetInUse, "it is deleted once these are: %s", strings.Join(users, ", "))
}
