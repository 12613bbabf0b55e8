//go:build openapi

package contract_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/tailnet/contract"
)

type object = map[string]any

// document is Tailscale's OpenAPI document.
type document object

func readDocument(t *testing.T) document {
	t.Helper()
	text, err := os.ReadFile(os.Getenv("TAILSCALE_OPENAPI"))
	if err != nil {
		t.Fatalf("TAILSCALE_OPENAPI must name the document, in JSON: %v", err)
	}
	var d document
	if err := json.Unmarshal(text, &d); err != nil {
		t.Fatal(err)
	}
	// The document leaves out a field on which the stock operator relies too.
	d.at("components", "schemas", "VIPServiceInfo", "properties")["annotations"] = object{"type": "object"}
	return d
}

// at returns the object under a path of keys, or nil. It follows references.
func (d document) at(keys ...string) object { return d.under(d, keys...) }

func (d document) under(node object, keys ...string) object {
	if reference, ok := node["$ref"].(string); ok {
		node = d.at(strings.Split(reference, "/")[1:]...)
	}
	if len(keys) == 0 {
		return node
	}
	next, _ := node[keys[0]].(object)
	return d.under(next, keys[1:]...)
}

// inline replaces the references in a schema. If strict, it also rules out the fields that the schema does not list.
func (d document) inline(value any, strict bool) any {
	switch value := value.(type) {
	case []any:
		var items []any
		for _, item := range value {
			items = append(items, d.inline(item, strict))
		}
		return items
	case object:
		fields := object{}
		for key, field := range d.under(value) {
			fields[key] = d.inline(field, strict)
		}
		if strict && fields["properties"] != nil {
			fields["additionalProperties"] = false
		}
		return fields
	default:
		return value
	}
}

// check validates a body against the JSON content of a request or a response, if the document gives any.
func (d document) check(message object, body []byte, strict bool) error {
	described := d.under(message, "content", "application/json", "schema")
	if described == nil {
		return nil
	}
	text, _ := json.Marshal(d.inline(described, strict))
	var schema spec.Schema
	var value any
	if err := json.Unmarshal(text, &schema); err != nil {
		return err
	}
	if err := json.Unmarshal(body, &value); err != nil {
		return err
	}
	return validate.AgainstSchema(&schema, value, strfmt.Default)
}

var parameter = regexp.MustCompile(`\{\w+\}`)

// operation finds a call. The document has only the newer path of the Tailscale Services.
func (d document) operation(method, path string) (name string, operation object) {
	path = strings.Replace(strings.TrimPrefix(path, "/api/v2"), "/vip-services", "/services", 1)
	for template := range d.at("paths") {
		if regexp.MustCompile("^" + parameter.ReplaceAllString(template, "[^/]+") + "$").MatchString(path) {
			return method + " " + template, d.at("paths", template, strings.ToLower(method))
		}
	}
	return method + " " + path, nil
}

type exchange struct {
	request        *http.Request
	status         int
	sent, received []byte
}

// record runs the whole contract on the stand-in, and returns every call but those for a token, which the document lacks.
func record(t *testing.T) (exchanges []exchange) {
	t.Helper()
	network := embedded.New(embedded.Options{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(sent))
		answer := httptest.NewRecorder()
		network.ServeHTTP(answer, r)
		if !strings.Contains(r.URL.Path, "/oauth/") {
			exchanges = append(exchanges, exchange{r, answer.Code, sent, answer.Body.Bytes()})
		}
		w.WriteHeader(answer.Code)
		_, _ = w.Write(answer.Body.Bytes())
	}))
	defer server.Close()
	client, err := tailnet.NewClient(tailnet.Options{BaseURL: server.URL, Credentials: tailnet.OAuth("id", "secret")})
	if err != nil {
		t.Fatal(err)
	}
	results, err := contract.Run(t.Context(), client, fullPlan(t, network))
	if err != nil || len(having(results, contract.Holds)) != len(results) {
		t.Fatalf("%v: %+v", err, results)
	}
	return exchanges
}

func TestCallsAndAnswersAreThoseOfTheDocument(t *testing.T) {
	d, seen := readDocument(t), map[string]bool{}
	exchanges := record(t)
	for _, call := range exchanges {
		name, operation := d.operation(call.request.Method, call.request.URL.Path)
		seen[name] = true
		response := d.under(operation, "responses", strconv.Itoa(call.status))
		if response == nil {
			t.Errorf("the document has no %s that answers %d", name, call.status)
		}
		if err := d.check(d.under(operation, "requestBody"), call.sent, false); err != nil {
			t.Errorf("%s sends %s: %v", name, call.sent, err)
		}
		if err := d.check(response, call.received, true); err != nil {
			t.Errorf("%s answers %s: %v", name, call.received, err)
		}
	}
	t.Logf("%d calls of %d operations", len(exchanges), len(seen))
}

var (
	scopeLine = regexp.MustCompile("OAuth Scope: (.*)")
	ourScope  = regexp.MustCompile("`((?:auth_keys|devices:core|services)(?::read)?)`")
)

func TestScopesAreThoseOfTheDocument(t *testing.T) {
	d := readDocument(t)
	all := []string{"auth_keys", "devices:core", "services"}
	for _, call := range record(t) {
		name, operation := d.operation(call.request.Method, call.request.URL.Path)
		description, _ := operation["description"].(string)
		var needed []string
		for _, match := range ourScope.FindAllStringSubmatch(strings.Join(scopeLine.FindAllString(description, -1), " "), -1) {
			needed = append(needed, match[1])
		}
		if len(needed) == 0 || !allowed(t, call, needed) {
			t.Errorf("%s is refused with the scopes %q", name, needed)
		}
		for _, scope := range needed {
			whole, reads := strings.CutSuffix(scope, ":read")
			less := slices.DeleteFunc(slices.Clone(all), func(other string) bool { return other == whole })
			if !reads {
				less = append(less, whole+":read")
			}
			if allowed(t, call, less) {
				t.Errorf("%s needs %s, and is allowed with %q", name, scope, less)
			}
		}
	}
}

// allowed repeats a call on an empty stand-in, with a token that has only some scopes.
func allowed(t *testing.T, call exchange, scopes []string) bool {
	t.Helper()
	network := embedded.New(embedded.Options{})
	network.SetScopes(scopes)
	issued, answer := httptest.NewRecorder(), httptest.NewRecorder()
	form := strings.NewReader("client_id=id&client_secret=secret")
	network.ServeHTTP(issued, httptest.NewRequest(http.MethodPost, "/api/v2/oauth/token", form))
	var token struct {
		Text string `json:"access_token"`
	}
	if err := json.Unmarshal(issued.Body.Bytes(), &token); err != nil || token.Text == "" {
		t.Fatalf("%s: %v", issued.Body, err)
	}
	request := httptest.NewRequest(call.request.Method, call.request.URL.Path, bytes.NewReader(call.sent))
	request.Header.Set("Authorization", "Bearer "+token.Text)
	network.ServeHTTP(answer, request)
	return answer.Code != http.StatusForbidden
}
