package webhook_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

type children struct {
	Secrets webhook.Set[corev1.Secret] `json:"Secret.v1"`
}

type related struct {
	Pods webhook.Set[corev1.Pod] `json:"Pod.v1"`
}

type (
	request = webhook.Request[corev1.Service, children, related]
	hooks   = webhook.Hooks[corev1.Service, children, related]
)

const (
	manifest = `"controller":{"spec":{"childResources":[{"apiVersion":"v1","resource":"secrets"}],` +
		`"hooks":{"customize":{"version":"v2"},"sync":{"version":"v2"},"finalize":{"version":"v2"}}}}`
	service = `{"apiVersion":"v1","kind":"Service","metadata":{"name":"web","namespace":"ns","uid":"u1",` +
		`"managedFields":[{"manager":"m"}]},"spec":{}}`
	finalizing = `"finalizing":true`
	// marker stands for a private key.
	marker = "MARKER"
)

var secrets = corev1.SchemeGroupVersion.WithResource("secrets")

func body(fields ...string) []byte { return []byte("{" + strings.Join(fields, ",") + "}") }

// withParent returns a request of both styles, to whose keys the fields add.
func withParent(fields ...string) []byte {
	whole := []string{manifest, `"parent":` + service, `"object":` + service, `"children":{}`, `"attachments":{}`, `"related":{}`}
	return body(append(whole, fields...)...)
}

func controller(style webhook.Style, sync func(*request) webhook.Response) hooks {
	return hooks{
		Name: "test", Style: style, Parent: corev1.SchemeGroupVersion.WithKind("Service"),
		Sync: func(_ context.Context, request *request) webhook.Response { return sync(request) },
	}
}

func nothing(*request) webhook.Response { return webhook.Response{} }

func expect(t *testing.T, h hooks, operation webhook.Operation, request []byte, want string) {
	t.Helper()
	if got, err := h.Call(t.Context(), operation, request); err != nil || string(got) != want {
		t.Errorf("%s gave %s, %v\nwant %s", operation, got, err, want)
	}
}

func TestRequestIsDecodedIntoTypes(t *testing.T) {
	describe := func(r *request) webhook.Response {
		var pods []string
		for _, pod := range r.Related.Pods.Sorted() {
			pods = append(pods, pod.Name)
		}
		return webhook.Response{Status: fmt.Sprintf("%s %d %s %v %t %t", r.Parent.Name, len(r.Parent.ManagedFields),
			r.Children.Secrets.Get("ns", "tls").Data["k"], pods, r.Manages(secrets), r.Manages(corev1.SchemeGroupVersion.WithResource("pods")))}
	}
	const secret = `{"Secret.v1":{"ns/tls":{"metadata":{"name":"tls","namespace":"ns"},"data":{"k":"aGk="}}},` +
		`"Other.v1":{"x":{"kind":"Other","apiVersion":"v1"}}}`
	const pods = `"related":{"Pod.v1":{"ns/b":{"metadata":{"name":"b","namespace":"ns"}},"ns/a":{"metadata":{"name":"a",` +
		`"namespace":"ns"},"future":1}}}`
	expect(t, controller(webhook.Composite, describe), webhook.Sync, body(manifest, `"parent":`+service, `"children":`+secret, pods),
		`{"status":"web 0 hi [a b] true false","children":[]}`)
	expect(t, controller(webhook.Decorator, describe), webhook.Sync, body(manifest, `"object":`+service, `"attachments":`+secret, pods),
		`{"status":"web 0 hi [a b] true false","attachments":[]}`)
}

func TestResponseHasOnlyTheFieldsOfItsStyle(t *testing.T) {
	full := func(*request) webhook.Response {
		response := webhook.Response{
			Children:    []metav1.Object{&metav1.PartialObjectMetadata{TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "Secret")}},
			Annotations: map[string]*string{"gone": nil},
		}
		for _, delay := range []time.Duration{time.Minute, 1500 * time.Millisecond, time.Hour} {
			response.ResyncWithin(delay)
		}
		return response
	}
	const child = `[{"kind":"Secret","apiVersion":"v1","metadata":{}}]`
	expect(t, controller(webhook.Composite, full), webhook.Sync, withParent(), `{"status":null,"children":`+child+`,"resyncAfterSeconds":1.5}`)
	expect(t, controller(webhook.Decorator, full), webhook.Sync, withParent(),
		`{"status":null,"attachments":`+child+`,"annotations":{"gone":null},"resyncAfterSeconds":1.5}`)
}

func TestOnlyFinalizeCanDropTheFinalizer(t *testing.T) {
	const open, done = `{"status":null,"children":[]}`, `{"status":null,"children":[],"finalized":true}`
	h := controller(webhook.Composite, func(*request) webhook.Response { return webhook.Response{Finalized: true} })
	expect(t, h, webhook.Sync, withParent(), open)
	expect(t, h, webhook.Finalize, withParent(finalizing), done)
	h.Finalize = func(context.Context, *request) webhook.Response { return webhook.Response{} }
	expect(t, h, webhook.Finalize, withParent(finalizing), open)
}

func TestARuleWithNoNamesIsLeftOut(t *testing.T) {
	h := controller(webhook.Decorator, nothing)
	customize := body(manifest, `"parent":`+service)
	expect(t, h, webhook.Customize, customize, `{"relatedResources":[]}`)
	h.Customize = func(parent *corev1.Service) []webhook.Rule {
		return []webhook.Rule{webhook.Named(secrets).In("ns"), webhook.WithLabelIn(secrets, "key"), webhook.Named(secrets, parent.Name).In("ns")}
	}
	expect(t, h, webhook.Customize, customize,
		`{"relatedResources":[{"apiVersion":"v1","resource":"secrets","namespace":"ns","names":["web"]}]}`)
}

var badRequests = []struct {
	body  []byte
	cause string
}{
	{nil, "not valid JSON"},
	{[]byte(`{"parent":` + marker), "not valid JSON"},
	{append(withParent(), marker...), "not valid JSON"},
	{[]byte(`"` + marker + `"`), `the value at "/"`},
	{[]byte(`null`), `"controller" is missing`},
	{body(`"controller":{}`, `"parent":`+service), "set spec.hooks.sync.version to v2"},
	{body(manifest, `"object":`+service), `"parent" is missing`},
	{body(manifest, `"parent":`+strings.Replace(service, "Service", "Pod", 1)), `has kind "Pod" in "v1", but the test hooks take Service`},
	{body(manifest, `"parent":`+strings.Replace(service, "u1", "", 1)), "metadata.uid"},
	{withParent(`"related":{"Pod.v1":{"a":null}}`), `under "Pod.v1", the object "a" is null`},
	{body(manifest, `"parent":`+strings.Replace(service, `"namespace":"ns",`, "", 1)), `"parent" needs metadata.namespace`},
	{body(manifest, `"parent":`+strings.Replace(service, `,"spec":{}`, "", 1)), `"parent" has no "spec"`},
	{body(manifest, `"parent":`+strings.Replace(service, `"spec":{}`, `"spec":null`, 1)), `"parent" has no "spec"`},
	{body(manifest, `"parent":`+strings.Replace(service, `"spec":{}`, `"spec":{"ports":"`+marker+`"}`, 1)), `"/parent/spec/ports"`},
	{body(manifest, `"parent":`+service, `"related":{}`, `"attachments":{}`), `"children" is missing or null: write "children": {}`},
	{body(manifest, `"parent":`+service, `"children":{}`, `"related":null`), `"related" is missing or null`},
	{withParent(finalizing), "send it to finalize"},
	{withParent(`"children":[]`), "objects go by Kind.apiVersion"},
	{withParent(`"children":{"Secret.v1":[]}`), "objects go by Kind.apiVersion"},
	{withParent(`"children":{"Secret":{}}`), `the key "Secret" must be "Secret.v1"`},
	{withParent(`"children":{"secrets.v1":{}}`), `must be "Secret.v1"`},
	{withParent(`"children":{"v1/Secret":{}}`), `must be "Secret.v1"`},
	{withParent(`"children":{"Secret.core/v1":{}}`), `must be "Secret.v1"`},
	{withParent(`"children":{"Secrt.v1":{"ns/a":{"kind":"Secret","apiVersion":"v1"}}}`), `must be "Secret.v1"`},
	{withParent(`"children":{"ns/a":{}}`), `the key "ns/a" names no kind`},
	{withParent(`"related":{"Pod.v1":{"a":{"metadata":{"name":"a","namespace":"ns"}}}}`), `the key "a" must be "ns/a"`},
	{withParent(`"related":{"Pod.v1":{"a":{"metadata":{"name":"a"}}}}`), "needs a namespace"},
	{withParent(`"related":{"Pod.v1":{"ns/a":{}}}`), "needs a metadata.name"},
	{
		body(`"controller":{"spec":{"hooks":{"sync":{"version":"v2"}}}}`, `"parent":`+service, `"children":{}`,
			`"related":{"Secret.v1":{"ns/a":{}}}`),
		`"Secret.v1" is in "related", but the hooks look for it in "children"`,
	},
	{withParent(`"children":{"Secret.v1":{"a":{"data":{"k":"` + marker + `!"}}}}`), "/children/Secret.v1/a/data/k"},
	{withParent(`"children":{"Secret.v1":{"a":{"metadata":{"creationTimestamp":"` + marker + `"}}}}`), "creationTimestamp"},
}

func TestBadRequestsNameTheCauseAndQuoteNoValue(t *testing.T) {
	for _, test := range badRequests {
		_, err := controller(webhook.Composite, nothing).Call(t.Context(), webhook.Sync, test.body)
		if !errors.Is(err, webhook.ErrBadRequest) || !strings.Contains(err.Error(), test.cause) || strings.Contains(err.Error(), marker) {
			t.Errorf("%s\ngave %v, want %s", test.body, err, test.cause)
		}
	}
}

func TestASyncRequestIsNotFinalized(t *testing.T) {
	h := controller(webhook.Composite, nothing)
	h.Finalize = func(context.Context, *request) webhook.Response {
		t.Error("the finalize hook ran")
		return webhook.Response{}
	}
	for _, sync := range [][]byte{withParent(), withParent(`"finalizing":false`)} {
		if _, err := h.Call(t.Context(), webhook.Finalize, sync); !errors.Is(err, webhook.ErrBadRequest) ||
			!strings.Contains(err.Error(), "send it to sync") {
			t.Errorf("%s gave %v", sync, err)
		}
	}
}

// Metacontroller keeps the rules that an earlier release gave it.
func TestAKindThatNoHookReadsIsNoMistake(t *testing.T) {
	related := `"related":{"Secret.v1":{"ns/a":{"kind":"Secret","apiVersion":"v1"}},"Thing.pods.example.com/v1":{}}`
	expect(t, controller(webhook.Composite, nothing), webhook.Sync, withParent(related), `{"status":null,"children":[]}`)
}

func TestDeepNestingIsRefusedUnderAMemoryCap(t *testing.T) {
	const memoryCap = 16 << 20
	for _, place := range []string{`{"unknown":`, `{"parent":{"metadata":{"managedFields":`, `{"related":{"Other.v1":{"x":`} {
		for _, level := range []string{"[", `{"a":`} {
			nested := []byte(place + strings.Repeat(level, 4<<20))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := controller(webhook.Composite, nothing).Call(t.Context(), webhook.Sync, nested)
			runtime.ReadMemStats(&after)
			if allocated := after.TotalAlloc - before.TotalAlloc; err == nil ||
				!strings.Contains(err.Error(), "nested too deeply") || allocated > memoryCap {
				t.Errorf("%s%s... gave %v and allocated %d bytes", place, level, err, allocated)
			}
		}
	}
}

// A body is either refused as a bad request, in a short line, or reaches the
// hook with everything that hooks take for granted.
func FuzzDecode(f *testing.F) {
	f.Add(withParent(`"children":{"Secret.v1":{"n/a":{"metadata":{"name":"a","namespace":"n"},"data":{"k":"aGk="}}}}`,
		`"related":{"Pod.v1":{"n/a":{"metadata":{"name":"a","namespace":"n"},"spec":{"containers":[{}]}}}}`))
	for _, test := range badRequests {
		f.Add(test.body)
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		check := func(r *request) webhook.Response {
			names := []string{r.Parent.Name}
			for _, secret := range r.Children.Secrets {
				names = append(names, secret.Name)
			}
			for _, pod := range r.Related.Pods {
				names = append(names, pod.Name)
			}
			if r.Parent.Kind != "Service" || r.Parent.Name == "" || r.Parent.UID == "" {
				t.Errorf("the hook got the parent %+v", r.Parent)
			}
			return webhook.Response{Status: names}
		}
		for _, style := range []webhook.Style{webhook.Composite, webhook.Decorator} {
			answer, err := controller(style, check).Call(t.Context(), webhook.Sync, body)
			if err == nil && !json.Valid(answer) {
				t.Errorf("the answer is %s", answer)
			}
			if err != nil && (!errors.Is(err, webhook.ErrBadRequest) || len(err.Error()) > 4096 || strings.Contains(err.Error(), "\n")) {
				t.Errorf("the error is %q", err)
			}
		}
	})
}
