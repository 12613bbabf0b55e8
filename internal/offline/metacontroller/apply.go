package metacontroller

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

// FieldManager is the one under which children are applied.
const FieldManager = "metacontroller"

// application is an apply that need not be repeated.
type application struct {
	desired *child
	result  *apiserver.Object
}

// covers goes by generation where there is one. As with the real Metacontroller,
// a stranger's edit of such a child's metadata therefore stays.
func (a application) covers(desired *child, observed *apiserver.Object) bool {
	return a.desired == desired && a.result.UID == observed.UID && a.result.Generation == observed.Generation &&
		(observed.Generation != 0 || a.result.ResourceVersion == observed.ResourceVersion)
}

// serverSideApply takes over any object of the child's name.
func (s *Sync) serverSideApply(desired *child, observed *apiserver.Object) error {
	key := desired.Key()
	if observed != nil && s.m.applied[key].covers(desired, observed) {
		return nil
	}
	draft := s.owned(desired.Object)
	draft.UID, draft.ResourceVersion, draft.Generation, draft.CreationTimestamp = "", "", 0, metav1.Time{}
	delete(draft.Body, "status")

	result, err := s.m.options.Server.Apply(key, FieldManager, draft.Fields())
	if err == nil {
		s.m.applied[key] = application{desired, result}
	}
	return err
}
