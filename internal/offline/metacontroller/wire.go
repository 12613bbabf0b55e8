package metacontroller

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// objectSet is the children or the related objects of a request.
type objectSet struct {
	resources []*apiserver.Resource
	objects   []*apiserver.Object
	byKey     map[apiserver.Key]*apiserver.Object
}

// open makes a resource appear in the request, even with no object.
func (s *objectSet) open(resource *apiserver.Resource) {
	if !slices.Contains(s.resources, resource) {
		s.resources = append(s.resources, resource)
	}
}

func (s *objectSet) add(object *apiserver.Object) {
	if s.byKey == nil {
		s.byKey = map[apiserver.Key]*apiserver.Object{}
	}
	if s.byKey[object.Key()] == nil {
		s.byKey[object.Key()], s.objects = object, append(s.objects, object)
	}
}

// request joins encodings that objects already have: encoding each request
// afresh would take most of a run's time.
func (s *Sync) request(related *objectSet) []byte {
	parentField, childrenField := "parent", "children"
	if s.controller.Kind == webhook.Decorator {
		parentField, childrenField = "object", "attachments"
	}
	body := make([]byte, 0, len(s.controller.encoded)+len(s.parent.JSON())+s.observed.size()+related.size())
	body = append(appendName(append(body, '{'), "controller"), s.controller.encoded...)
	body = append(appendName(body, parentField), s.parent.JSON()...)
	body = s.observed.appendJSON(appendName(body, childrenField))
	body = related.appendJSON(appendName(body, "related"))
	return append(strconv.AppendBool(appendName(body, "finalizing"), s.operation == webhook.Finalize), '}')
}

// size is an estimate of the set's encoding.
func (s *objectSet) size() int {
	const perName = 64
	size := perName * (1 + len(s.resources) + len(s.objects))
	for _, object := range s.objects {
		size += len(object.JSON())
	}
	return size
}

func (s *objectSet) appendJSON(body []byte) []byte {
	body = append(body, '{')
	for _, resource := range s.resources {
		body = append(appendName(body, resource.Kind+"."+resource.APIVersion()), '{')
		for _, object := range s.objects {
			if object.Resource == resource {
				body = append(appendName(body, object.Key().Path()), object.JSON()...)
			}
		}
		body = append(body, '}')
	}
	return append(body, '}')
}

// appendName begins a member of the JSON object that body ends in.
func appendName(body []byte, name string) []byte {
	if body[len(body)-1] != '{' {
		body = append(body, ',')
	}
	body, _ = jsontext.AppendQuote(body, name) // Names are valid UTF-8.
	return append(body, ':')
}

// response is the answer of a sync or finalize hook of either style.
type response struct {
	Status             jsontext.Value     `json:"status"`
	Children           []jsontext.Value   `json:"children"`
	Attachments        []jsontext.Value   `json:"attachments"`
	Labels             map[string]*string `json:"labels"`
	Annotations        map[string]*string `json:"annotations"`
	ResyncAfterSeconds float64            `json:"resyncAfterSeconds"`
	Finalized          bool               `json:"finalized"`

	parent types.UID
	body   []byte
	// status is nil if it was null or absent.
	status  apiserver.Fields
	desired []*child
}

// parseAnswer reuses what it can of the parent's last answer, since most repeat it in whole or in part.
func (s *Sync) parseAnswer() (parsed *response, err error) {
	last := s.state.last
	if last == nil || last.parent != s.parent.UID {
		last = &response{}
	} else if bytes.Equal(last.body, s.answer) {
		return last, nil
	}
	parsed = &response{parent: s.parent.UID, body: s.answer}
	if err := json.Unmarshal(s.answer, parsed, json.RejectUnknownMembers(true), jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, err
	}
	if len(parsed.Status) > 0 && parsed.Status.Kind() != 'n' {
		if parsed.status, err = apiserver.ParseFields(parsed.Status); err != nil {
			return nil, err
		}
	}
	if parsed.desired, err = s.desiredChildren(append(parsed.Children, parsed.Attachments...), last.desired); err != nil {
		return nil, err
	}
	s.state.last = parsed
	return parsed, nil
}
