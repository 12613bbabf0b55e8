package embedded

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

const maxBody = 1 << 20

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

// ServeHTTP serves the API under /api/v2.
func (t *Tailnet) ServeHTTP(w http.ResponseWriter, r *http.Request) { t.handler.ServeHTTP(w, r) }

func (t *Tailnet) routes() http.Handler {
	mux := http.NewServeMux()
	route := func(method, path string, operation tailnet.Operation, answer endpoint) {
		mux.HandleFunc(method+" /api/v2"+path, func(w http.ResponseWriter, r *http.Request) { t.serve(w, r, operation, answer) })
	}
	route("POST", "/oauth/token", tailnet.OpToken, t.clientCredentials)
	route("POST", "/oauth/token-exchange", tailnet.OpToken, t.exchangeToken)
	route("GET", "/tailnet/{tailnet}/vip-services", tailnet.OpListServices, t.listServices)
	route("GET", "/tailnet/{tailnet}/vip-services/{name}", tailnet.OpGetService, t.getService)
	route("PUT", "/tailnet/{tailnet}/vip-services/{name}", tailnet.OpPutService, t.putService)
	route("DELETE", "/tailnet/{tailnet}/vip-services/{name}", tailnet.OpDeleteService, t.deleteService)
	route("GET", "/tailnet/{tailnet}/services/{name}/devices", tailnet.OpListHosts, t.listHosts)
	route("GET", "/tailnet/{tailnet}/keys/{name}", tailnet.OpGetKey, t.getKey)
	route("GET", "/tailnet/{tailnet}/keys", tailnet.OpListKeys, t.listKeys)
	route("POST", "/tailnet/{tailnet}/keys", tailnet.OpCreateKey, t.createKey)
	route("GET", "/tailnet/{tailnet}/devices", tailnet.OpListDevices, t.listDevices)
	route("GET", "/device/{name}", tailnet.OpGetDevice, t.getDevice)
	route("DELETE", "/device/{name}", tailnet.OpDeleteDevice, t.deleteDevice)
	route("POST", "/device/{name}/tags", tailnet.OpSetDeviceTags, t.setDeviceTags)
	mux.HandleFunc(besidePath+"{name}/", t.serveBeside)
	return mux
}

func (t *Tailnet) serve(w http.ResponseWriter, r *http.Request, operation tailnet.Operation, answer endpoint) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody))
	if err != nil {
		reply(w, nil, invalid("the body cannot be read"))
		return
	}
	if other := t.addressee(r, body); other != t {
		r.Body = io.NopCloser(bytes.NewReader(body))
		other.ServeHTTP(w, r)
		return
	}
	call := request{http: r, name: r.PathValue("name"), body: body}
	fault := t.arrive(r, Call{Operation: operation, Name: call.name})
	switch fault {
	case NoFault, Slow, LostReply:
		value, err := t.execute(operation, call, answer)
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

func (t *Tailnet) execute(operation tailnet.Operation, r request, answer endpoint) (any, error) {
	if operation.Writes() {
		defer t.edit()()
	} else {
		t.mutex.Lock()
		defer t.mutex.Unlock()
	}
	if err := t.authorize(r.http, operation); err != nil {
		return nil, err
	}
	return answer(r)
}

func reply(w http.ResponseWriter, value any, err error) {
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
