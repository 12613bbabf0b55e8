package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks"
)

// Unknown stands for the controller and the operation of a path that has no hook.
const Unknown = "unknown"

// Call describes a hook call that has ended.
type Call struct {
	Controller string
	Operation  webhook.Operation
	Status     int
	Took       time.Duration
	// RequestBytes is zero if the call was refused unread.
	RequestBytes, ResponseBytes int
}

// refusal is any answer but a hook's own. Its message is safe to log.
type refusal struct {
	status  int
	message string
}

func refuse(status int, format string, args ...any) *refusal {
	return &refusal{status: status, message: fmt.Sprintf(format, args...)}
}

func (r *refusal) send(w http.ResponseWriter) {
	switch r.status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusMethodNotAllowed:
		w.Header().Set("Allow", http.MethodPost)
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "1")
	}
	http.Error(w, r.message, r.status)
}

func (s *Server) notFound() *refusal {
	return refuse(http.StatusNotFound, "no such hook: the paths are /v1/{%s}/{customize,sync,finalize}",
		strings.Join(s.controllers, ","))
}

func (s *Server) serveHook(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	call := Call{Controller: Unknown, Operation: Unknown, Status: http.StatusOK}
	controller, operation := kinds.Route(chi.URLParam(r, "controller")), webhook.Operation(chi.URLParam(r, "operation"))
	if slices.Contains(s.controllers, controller) && operation.Known() {
		call.Controller, call.Operation = controller, operation
	}

	event := s.options.Log.Debug
	answer, refused := s.answer(r, &call)
	if refused != nil {
		call.Status, event = refused.status, s.options.Log.Warn
		refused.send(w)
	} else {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(answer)))
		call.ResponseBytes, _ = w.Write(answer) // A caller that has gone will call again.
	}
	call.Took = time.Since(start)

	message := "answered"
	if refused != nil {
		message = refused.message
	}
	event().Str("controller", call.Controller).Str("hook", string(call.Operation)).Int("status", call.Status).
		Dur("milliseconds", call.Took).Int("requestBytes", call.RequestBytes).Int("responseBytes", call.ResponseBytes).Msg(message)
	if s.options.Observe != nil {
		s.options.Observe(call)
	}
}

// answer checks the token first, so that a caller without one counts against no limit and takes no memory.
func (s *Server) answer(r *http.Request, call *Call) ([]byte, *refusal) {
	switch {
	case s.options.Tokens != nil && !s.options.Tokens.admit(r.Header.Get("Authorization")):
		return nil, refuse(http.StatusUnauthorized, "the hooks need the header Authorization: Bearer <hook token>")
	case call.Controller == Unknown:
		return nil, s.notFound()
	case r.Method != http.MethodPost:
		return nil, refuse(http.StatusMethodNotAllowed, "the hooks take POST")
	case !s.calls.take(1):
		return nil, refuse(http.StatusTooManyRequests, "%d calls are under way, which is the limit (--max-calls)", s.calls.limit)
	}
	defer s.calls.give(1)

	ctx, cancel := context.WithTimeout(r.Context(), s.options.Limits.HookTimeout)
	defer cancel()
	answer, refused := s.readAndRun(ctx, r, call)
	if refused == nil {
		s.bursts.hold(ctx, call)
	}
	return answer, refused
}

func (s *Server) readAndRun(ctx context.Context, r *http.Request, call *Call) ([]byte, *refusal) {
	body := &body{budget: &s.bodyBytes}
	defer body.release()
	content, refused := body.read(r, s.options.Limits.BodyBytes)
	if refused != nil {
		return nil, refused
	}
	call.RequestBytes = len(content)
	answer, refused := s.run(ctx, call, content)
	if refused == nil {
		s.bursts.note(call, content)
	}
	return answer, refused
}

func (s *Server) run(ctx context.Context, call *Call, body []byte) (answer []byte, refused *refusal) {
	failed := refuse(http.StatusInternalServerError, "the hook failed: see the syncer's log")
	defer func() {
		if cause := recover(); cause != nil {
			s.options.Log.Error().Str("controller", call.Controller).Str("panic", describePanic(cause)).
				Strs("stack", callers()).Msg("a hook panicked")
			answer, refused = nil, failed
		}
	}()
	answer, err := s.options.Hooks.Call(ctx, call.Controller, string(call.Operation), body)
	switch {
	case errors.Is(err, hooks.ErrBadRequest):
		return nil, refuse(http.StatusBadRequest, "%v", err)
	case err != nil:
		s.options.Log.Error().Str("controller", call.Controller).Type("error", err).Msg("a hook's answer cannot be encoded")
		return nil, failed
	}
	return answer, nil
}

// describePanic trusts only the runtime's own messages not to quote the request.
func describePanic(cause any) string {
	if fault, ok := cause.(runtime.Error); ok {
		return fault.Error()
	}
	return fmt.Sprintf("a value of type %T", cause)
}

// callers is a stack trace without the argument values that debug.Stack prints.
func callers() []string {
	counters := make([]uintptr, 32)
	frames := runtime.CallersFrames(counters[:runtime.Callers(3, counters)])
	var lines []string
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		lines = append(lines, fmt.Sprintf("%s %s:%d", frame.Function, frame.File, frame.Line))
	}
	return lines
}
