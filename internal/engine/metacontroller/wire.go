package metacontroller

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tailsyncer/tailsyncer/internal/engine/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/hook"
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
	parentField, childrenField := `,"parent":`, `,"children":`
	if s.controller.Kind == hook.Decorator {
		parentField, childrenField = `,"object":`, `,"attachments":`
	}
	parts := [][]byte{[]byte(`{"controller":`), s.controller.encoded, []byte(parentField), s.parent.JSON(), []byte(childrenField)}
	parts = append(s.observed.appendJSON(parts), []byte(`,"related":`))
	parts = append(related.appendJSON(parts), []byte(`,"finalizing":`+strconv.FormatBool(s.operation == hook.Finalize)+`}`))
	return bytes.Join(parts, nil)
}

func (s *objectSet) appendJSON(parts [][]byte) [][]byte {
	parts = append(parts, []byte("{"))
	kindSeparator := ""
	for _, resource := range s.resources {
		parts = append(parts, []byte(kindSeparator+`"`+resource.Kind+"."+resource.APIVersion()+`":{`))
		separator := ""
		for _, object := range s.objects {
			if object.Resource == resource {
				name, _ := jsontext.AppendQuote([]byte(separator), object.Key().Path())
				parts, separator = append(parts, append(name, ':'), object.JSON()), ","
			}
		}
		parts, kindSeparator = append(parts, []byte("}")), ","
	}
	return append(parts, []byte("}"))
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
}

func parseResponse(body []byte) (*response, error) {
	var parsed response
	return &parsed, json.Unmarshal(body, &parsed, json.RejectUnknownMembers(true), jsontext.AllowDuplicateNames(true))
}

// status returns nil for a status that is null or absent.
func (r *response) status() (apiserver.Fields, error) {
	if len(r.Status) == 0 || r.Status.Kind() == 'n' {
		return nil, nil
	}
	return apiserver.ParseFields(r.Status)
}
