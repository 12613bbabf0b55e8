package vipsvc

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	tailscale "tailscale.com/client/tailscale/v2"
)

// InstanceAnnotation lists the instances behind the owner entries. It stands
// apart from them because the stock operator drops fields that it does not know.
const InstanceAnnotation = "tailsyncer.dev/instances"

// record is one instance in that list. The steps are:
//  1. An instance that finds another under its operator ID sets the other's AnswerBy.
//  2. The other, if it runs, clears that in its next claim, and sets Seen.
//  3. Once AnswerBy has passed, the other counts as gone.
type record struct {
	OperatorID string `json:"operatorID"`
	// ID is empty for an instance that claimed the service without leaving a record.
	ID       string    `json:"id,omitempty"`
	Seen     time.Time `json:"seen,omitzero"`
	AnswerBy time.Time `json:"answerBy,omitzero"`
	// Joined says that another instance had the service when this one first claimed it.
	Joined bool `json:"joined,omitempty"`
}

func (r record) String() string {
	if r.ID == "" {
		return "an earlier cluster"
	}
	return "cluster " + r.ID
}

func (r record) gone(now time.Time) bool { return !r.AnswerBy.IsZero() && now.After(r.AnswerBy) }

func (r record) runs(self Instance) bool { return r.AnswerBy.IsZero() && r.Seen.After(self.Since) }

// running returns the IDs of the instances that have shown that they run.
func running(records []record, self Instance) []string {
	var ids []string
	for _, other := range records {
		if other.runs(self) {
			ids = append(ids, other.ID)
		}
	}
	return asSet(ids)
}

// ask returns the records with a question for each instance that has shown nothing yet.
func ask(records []record, self Instance) []record {
	asked := slices.Clone(records)
	for i, other := range asked {
		if other.AnswerBy.IsZero() && !other.runs(self) {
			asked[i].AnswerBy = stamp(self.Now.Add(self.Patience))
		}
	}
	return asked
}

func stamp(moment time.Time) time.Time { return moment.UTC().Truncate(time.Second) }

// readInstances takes a damaged list for an empty one. Each instance enters itself again.
func readInstances(service tailscale.Service) []record {
	var records []record
	if json.Unmarshal([]byte(service.Annotations[InstanceAnnotation]), &records) != nil {
		return nil
	}
	return records
}

// withInstances returns a copy of the service that lists these instances.
func withInstances(service tailscale.Service, records []record) (updated tailscale.Service, changed bool) {
	text := encodeInstances(records)
	if text == encodeInstances(readInstances(service)) {
		return service, false
	}
	return annotated(service, InstanceAnnotation, text), true
}

func encodeInstances(records []record) string {
	if len(records) == 0 {
		return ""
	}
	return string(encode(slices.SortedFunc(slices.Values(records), func(a, b record) int {
		return cmp.Or(cmp.Compare(a.OperatorID, b.OperatorID), cmp.Compare(a.ID, b.ID))
	})))
}

// annotated returns a copy of the service with an annotation set, or removed if it is empty.
func annotated(service tailscale.Service, key, value string) tailscale.Service {
	annotations := map[string]string{}
	maps.Copy(annotations, service.Annotations)
	annotations[key] = value
	if value == "" {
		delete(annotations, key)
	}
	service.Annotations = annotations
	return service
}
