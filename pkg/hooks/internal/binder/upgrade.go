package binder

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// Releases up to stored format 2 had no Shards. What they wrote passes to one in place:
//  1. The Binder sees Exposures and VIPServices that have no Shard's label, and says so in every view.
//  2. Each Shard is then sent them all. It takes those that hash to it for its own, and applies over the VIPServices.
//  3. Each source labels its Exposures on its next sync.
//
// A backup from such a release takes the same way.

// unshardedRules select what has no Shard's label.
func unshardedRules() []webhook.Rule {
	return []webhook.Rule{webhook.All(v1alpha1.Exposures).Without(names.LabelShard), ours(v1alpha1.VIPServices).Without(names.LabelShard)}
}

// withTakeover adds to a Shard's rules what it is to take over. Metacontroller reads the children and then each rule in turn from
// a cache that changes meanwhile, and a name that is missed goes dark. So an object must match a later rule once it is labelled.
func withTakeover(shard string, rules []webhook.Rule) []webhook.Rule {
	return slices.Concat(unshardedRules(), rules, []webhook.Rule{webhook.WithLabelIn(v1alpha1.VIPServices, names.LabelShard, shard)})
}

func isUnsharded[T metav1.Object](object T) bool { return object.GetLabels()[names.LabelShard] == "" }

// unsharded tallies the VIPServices that the Binder sees and no Shard has taken yet.
func (f *facts) unsharded() tally {
	taken := func(service *v1alpha1.VIPService) bool { return !isUnsharded(service) }
	return f.summarize(slices.DeleteFunc(f.records.VIPServices.Sorted(), taken))
}

// rehomed hands the Exposures of the controllers ungroupedingress and ungroupedservice to the one controller
// that their kind has now. A decorator is sent only the attachments that name it in an annotation.
// The Mark has the claims withdrawn if their source stopped being ours while no controller was watching.
func rehomed(exposures webhook.Set[v1alpha1.Exposure], writer owner) (changed []metav1.Object) {
	for _, exposure := range exposures.Sorted() {
		decorator, source := exposure.Annotations[names.AnnotationDecorator], metav1.GetControllerOfNoCopy(exposure)
		if before, after, found := strings.Cut(decorator, "ungrouped"); found && source != nil && exposure.DeletionTimestamp == nil {
			next := *exposure
			next.ObjectMeta = metav1.ObjectMeta{
				Namespace: exposure.Namespace, Name: exposure.Name, OwnerReferences: writer.besides(*source),
				Labels: exposure.Labels, Annotations: map[string]string{names.AnnotationDecorator: before + after},
			}
			changed = append(changed, &next, &v1alpha1.Mark{
				TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "Mark"),
				ObjectMeta: metav1.ObjectMeta{
					Namespace: exposure.Namespace, Name: names.Exposure(source.Name, source.UID, "/mark"),
					Labels: map[string]string{names.LabelBinder: v1alpha1.BinderName}, OwnerReferences: next.OwnerReferences,
					Annotations: map[string]string{names.AnnotationDecorator: kinds.Marker.Name()},
				},
			})
		}
	}
	return changed
}
