package doctor

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

// checkObjects reads the summary condition of each custom resource. One that does
// not work is only a warning: the installation may be sound all the same.
func (e *examination) checkObjects(ctx context.Context, found *notes) error {
	ready := 0
	for _, kind := range kinds.Summarized(e.syncer.APIGroup) {
		objects, err := kube.List[kinds.Object](ctx, e.client, kind.Resource(e.syncer.APIGroup), "", "")
		if err != nil {
			return err
		}
		for _, object := range objects {
			about := reasons.Subject{Kind: kind.Name, Namespace: object.Namespace, Name: object.Name, Proxies: e.syncer.Namespace}
			switch summary := kind.SummaryOf(object); {
			case summary == nil:
				found.add(Warning, "Wait a few seconds, then mend what the checks above have found.", "%s: %s: it has no status from tailsyncer",
					kube.Describe(kind.Name, object), reasons.NotSeen)
			case summary.Status != metav1.ConditionTrue || reasons.Of(summary.Reason).Severity == reasons.Warning:
				found.add(Warning, reasons.Advise(summary.Reason, about), "%s: %s: %s", kube.Describe(kind.Name, object), summary.Reason, summary.Message)
			default:
				ready++
			}
		}
	}
	found.otherwise("all %d are ready", ready)
	return nil
}
