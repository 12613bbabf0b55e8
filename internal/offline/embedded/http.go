package embedded

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

const maxBody = 1 << 20

// errNoRoute is how Headscale answers a call that it lacks.
var errNoRoute = errors.New("404 page not found")

// endpoint answers one call. It runs with the lock held.
type endpoint func(request) (any, error)

type request struct {
	http *http.Request
	name string
	body []byte
}

func (r request) decode(into any) error {
	if json.Unmarshal(r.body, into) != nil {
		return invalid("the body is not the JSON that this call takes")
	}
	return nil
}

func (r request) form() url.Values {
	form, _ := url.ParseQuery(string(r.body)) // What does not parse counts as missing.
	return form
}

// ServeHTTP serves the API under /api/v2.
func (t *Tailnet) ServeHTTP(w http.ResponseWriter, r *http.Request) { t.handler.ServeHTTP(w, r) }

// route is one call. Its scopes are taken from the API's document and not from the client, so that tests notice a client's mistake.
type route struct {
	pattern   string
	operation tailnet.Operation
	scopes    string
	answer    endpoint
}

func (t *Tailnet) routes() http.Handler {
	routes := []route{
		{"POST /oauth/token", tailnet.OpToken, "", t.clientCredentials},
		{"POST /oauth/token-exchange", tailnet.OpToken, "", t.exchangeToken},
		{"GET /tailnet/{tailnet}/services/{name}/devices", tailnet.OpListHosts, "services devices:core", t.listHosts},
		{"GET /tailnet/{tailnet}/keys/{name}", tailnet.OpGetKey, "auth_keys:read", t.getKey},
		{"DELETE /tailnet/{tailnet}/keys/{name}", tailnet.OpDeleteKey, "auth_keys", t.deleteKey},
		{"GET /tailnet/{tailnet}/keys", tailnet.OpListKeys, "auth_keys:read", t.listKeys},
		{"POST /tailnet/{tailnet}/keys", tailnet.OpCreateKey, "auth_keys", t.createKey},
		{"GET /tailnet/{tailnet}/devices", tailnet.OpListDevices, "devices:core:read", t.listDevices},
		{"GET /device/{name}", tailnet.OpGetDevice, "devices:core:read", t.getDevice},
		{"DELETE /device/{name}", tailnet.OpDeleteDevice, "devices:core", t.deleteDevice},
		{"POST /device/{name}/tags", tailnet.OpSetDeviceTags, "devices:core", t.setDeviceTags},
	}
	// Tailscale's clients use the first path, and its document has the second.
	for _, path := range []string{"/tailnet/{tailnet}/vip-services", "/tailnet/{tailnet}/services"} {
		routes = append(routes,
			route{"GET " + path, tailnet.OpListServices, "services:read", t.listServices},
			route{"GET " + path + "/{name}", tailnet.OpGetService, "services:read", t.getService},
			route{"PUT " + path + "/{name}", tailnet.OpPutService, "services", t.putService},
			route{"DELETE " + path + "/{name}", tailnet.OpDeleteService, "services", t.deleteService})
	}
	mux := http.NewServeMux()
	for _, route := range routes {
		mux.HandleFunc(strings.Replace(route.pattern, " ", " /api/v2", 1), func(w http.ResponseWriter, r *http.Request) { t.serve(w, r, route) })
	}
	mux.HandleFunc(besidePath+"{name}/", t.serveBeside)
	return mux
}

func (t *Tailnet) serve(w http.ResponseWriter, r *http.Request, route route) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody))
	if err != nil {
		reply(w, nil, invalid("the body cannot be read"))
		return
	}
	call := request{http: r, name: r.PathValue("name"), body: body}
	if other := t.addressee(call); other != t {
		r.Body = io.NopCloser(bytes.NewReader(body))
		other.ServeHTTP(w, r)
		return
	}
	fault := t.arrive(r, Call{Operation: route.operation, Name: call.name})
	switch fault {
	case NoFault, Slow, LostReply:
		value, err := t.execute(route, call)
		if fault == NoFault || fault == Slow && t.delay(r.Context(), w, Slow) {
			reply(w, value, err)
			return
		}
	case Hang:
		t.delay(r.Context(), w, Hang)
	}
	fault.answer(w)
}

// arrive counts a call, lets its latency pass, and picks its fault.
func (t *Tailnet) arrive(r *http.Request, call Call) Fault {
	t.mutex.Lock()
	t.calls[call.Operation]++
	latency, injector := t.options.Latency, t.injector
	t.mutex.Unlock()

	if latency > 0 {
		select {
		case <-time.After(latency):
		case <-r.Context().Done():
			return Down
		}
	}
	if injector == nil {
		return NoFault
	}
	return injector(call)
}

func (t *Tailnet) execute(route route, r request) (any, error) {
	if route.operation.Writes() {
		defer t.edit()()
	} else {
		t.mutex.Lock()
		defer t.mutex.Unlock()
	}
	if t.headscale && (strings.Contains(route.pattern, "services") || strings.HasSuffix(route.pattern, "token-exchange")) {
		return nil, errNoRoute
	}
	if err := t.authorize(r.http, route); err != nil {
		return nil, err
	}
	return route.answer(r)
}

func reply(w http.ResponseWriter, value any, err error) {
	if errors.Is(err, errNoRoute) {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if refusal, ok := errors.AsType[*tailnet.Error](err); ok {
		w.WriteHeader(refusal.Status)
		value = map[string]string{"message": refusal.Message}
	}
	if value != nil {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(value) // It fails only if the caller has gone.
	}
}

func refuse(status int, message string) error {
	return &tailnet.Error{Status: status, Message: message}
}

func invalid(format string, args ...any) error {
	return refuse(http.StatusBadRequest, fmt.Sprintf(format, args...))
}
