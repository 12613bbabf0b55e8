package metacontroller

import (
	"github.com/go-json-experiment/json"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

const (
	fieldManager          = "metacontroller"
	lastAppliedAnnotation = "metacontroller.k8s.io/last-applied-configuration"
)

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
	delete(draft.Annotations, lastAppliedAnnotation)

	result, err := s.m.options.Server.Apply(key, fieldManager, draft.Fields())
	if err == nil {
		s.m.applied[key] = application{desired, result}
	}
	return err
}

// defaultApply keeps what it last wrote in an annotation, and merges on the client.
func (s *Sync) defaultApply(desired *child, observed *apiserver.Object) error {
	if s.m.applied[desired.Key()] == (application{desired, observed}) {
		return nil
	}
	wanted := desired.Draft()
	delete(wanted.Annotations, lastAppliedAnnotation)
	record, err := json.Marshal(wanted.Fields(), json.Deterministic(true))
	if err != nil {
		return err
	}
	if observed == nil {
		draft := s.owned(wanted)
		metav1.SetMetaDataAnnotation(&draft.ObjectMeta, lastAppliedAnnotation, string(record))
		if _, err := s.m.options.Server.Create(draft); !apierrors.IsAlreadyExists(err) {
			return err
		}
		return nil
	}

	previous, _ := apiserver.ParseFields([]byte(observed.Annotations[lastAppliedAnnotation]))
	draft, err := apiserver.NewObject(observed.Resource, mergeFields(observed.Fields(), previous, wanted.Fields()))
	if err != nil {
		return err
	}
	draft.UID, draft.ResourceVersion = observed.UID, observed.ResourceVersion
	metav1.SetMetaDataAnnotation(&draft.ObjectMeta, lastAppliedAnnotation, string(record))
	if apiserver.Equal(draft.Fields(), observed.Fields()) {
		s.m.applied[desired.Key()] = application{desired, observed}
		return nil
	}
	result, err := s.m.options.Server.Update(draft)
	switch {
	case apierrors.IsNotFound(err), apierrors.IsConflict(err):
		return nil
	case result == observed:
		s.m.applied[desired.Key()] = application{desired, observed}
	}
	return err
}
