package proxyset

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

// A Pod is ready once it has logged in, which is before it serves. So rollouts and drains go by notes on its config Secret:
//
//  1. Once a replica says that it carries all that its peers do, annotationCarrying has its Pod and the time.
//  2. Once the tailnet has had time to hear of that, [names.AnnotationServingPod] names the Pod.
//  3. Package refresh gives that Pod [names.LabelServing], for the disruption budget.
//
// While Metacontroller is down no new Pod is labelled, and so the next eviction waits.
const (
	annotationCarrying = "tailsyncer.dev/carrying-since"
	// newsDelay is how long the control server may take to learn which names a replica advertises.
	newsDelay = 10 * time.Second
)

// carries reports whether a replica is up, and says that it carries all that its peers do.
func (p Plan) carries(r Replica) bool { return r.up() && (p.Lagging == nil || !p.Lagging(r)) }

// serves reports whether a replica can stand in for any other.
func (s Set) serves(r Replica, plan Plan) bool {
	return plan.carries(r) && (s.Size() < 2 || r.notedServing())
}

func (r Replica) notedServing() bool {
	return r.Pod != nil && r.configSecret != nil && r.configSecret.Annotations[names.AnnotationServingPod] == string(r.Pod.UID)
}

// carryingSince returns the time that is noted for the replica's present Pod, or zero.
func (r Replica) carryingSince() time.Time {
	if r.Pod == nil || r.configSecret == nil {
		return time.Time{}
	}
	text, _ := strings.CutPrefix(r.configSecret.Annotations[annotationCarrying], string(r.Pod.UID)+" ")
	since, _ := time.Parse(time.RFC3339, text) // Another Pod's note is no time.
	return since
}

// servingNotes returns the annotations for a replica's config Secret. A replica that has
// served counts as serving while a change is on its way to it, so that its label does not flap.
func (s Set) servingNotes(r Replica, plan Plan) labels.Set {
	served := r.notedServing() && !s.mustReload(r)
	if s.Size() < 2 || !r.up() || r.configSecret == nil || (!served && !plan.carries(r)) {
		return nil
	}
	since := r.carryingSince()
	if since.IsZero() {
		since = s.Now
	}
	notes := labels.Set{annotationCarrying: string(r.Pod.UID) + " " + since.UTC().Format(time.RFC3339)}
	if served || !s.joins(r) || !s.Now.Before(since.Add(newsDelay)) {
		notes[names.AnnotationServingPod] = string(r.Pod.UID)
	}
	return notes
}

// joins reports whether a replica advertises names that a peer carried before its Pod was made.
func (s Set) joins(r Replica) bool {
	return len(r.Config.Advertised) > 0 && slices.ContainsFunc(s.Wanted(), func(peer Replica) bool {
		return peer.notedServing() && peer.carryingSince().Before(r.Pod.CreationTimestamp.Time)
	})
}

// nextServing returns when the next replica will have carried its names for long enough, if ever.
func (s Set) nextServing() (due time.Time) {
	for _, r := range s.Wanted() {
		if end := r.carryingSince().Add(newsDelay); !r.notedServing() && s.Now.Before(end) {
			due = earliest(due, end)
		}
	}
	return due
}
