package scenario

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

var expectCommands = map[string]command{
	"expect":              {"REF [PATTERN]" + selecting, expecting((*run).checkObjects)},
	"expect gone":         {"REF..." + selecting, expecting((*run).checkGone)},
	"expect ready":        {"REF...", expecting((*run).checkReady)},
	"expect problem":      {"REF REASON [TEXT]", expecting((*run).checkProblem)},
	"expect events":       {"REF PATTERN", expecting((*run).checkEvents)},
	"expect tailnet":      {"PATTERN", expecting((*run).checkTailnet)},
	"expect proxy":        {"POD PATTERN", expecting((*run).checkProxy)},
	"expect proxies":      {"GROUP PATTERN", expecting((*run).checkProxies)},
	"expect router":       {"GROUP PATTERN", expecting((*run).checkRouter)},
	"expect nothing left": {"", expecting(func(r *run, _ *step) error { return r.checkNothingLeft() })},
	"expect refused":      {"TEXT BODY", (*run).expectRefused},

	"stays":         {"[REF] [PATTERN]" + selecting, (*run).stays},
	"stays gone":    {"REF..." + selecting, staying((*run).checkGone)},
	"stays ready":   {"REF...", staying((*run).checkReady)},
	"stays tailnet": {"PATTERN", staying((*run).checkTailnet)},
	"stays proxy":   {"POD PATTERN", staying((*run).checkProxy)},
	"stays router":  {"GROUP PATTERN", staying((*run).checkRouter)},
	"stays proxies": {"GROUP PATTERN", staying((*run).checkProxies)},
}

// A check looks at the cluster once.
type check = func(*run, *step) error

func expecting(check check) check {
	return func(r *run, s *step) error { return r.eventually(func() error { return check(r, s) }) }
}

// staying checks now, and again once the controllers have come to rest.
func staying(check check) check {
	return func(r *run, s *step) error {
		if err := check(r, s); err != nil {
			return err
		}
		if err := r.Settle(r.ctx); err != nil {
			return err
		}
		return check(r, s)
	}
}

func (r *run) stays(s *step) error {
	if len(s.args) > 0 {
		return staying((*run).checkObjects)(r, s)
	}
	if s.body != nil {
		return mistakef("a pattern needs an object to match")
	}
	return r.checkStaysUnchanged()
}

func (r *run) checkObjects(s *step) error {
	target, err := parseRef(s.args[0], s.options)
	if err != nil {
		return err
	}
	found, err := r.find(target)
	if err != nil {
		return err
	}
	if len(found) == 0 && (target.name != "" || s.body == nil) {
		return fmt.Errorf("there is no %s", target)
	}
	views := make([]any, len(found))
	for i, item := range found {
		views[i] = objectView(item)
	}
	if target.name != "" {
		return r.matchBody(s.body, views[0], target.String())
	}
	return r.matchBody(s.body, views, target.String())
}

func (r *run) matchBody(body *yaml.Node, value any, path string) error {
	if body == nil {
		return nil
	}
	return r.variables.match(body, value, path)
}

func (r *run) checkGone(s *step) error {
	for _, arg := range s.args {
		target, err := parseRef(arg, s.options)
		if err != nil {
			return err
		}
		found, err := r.find(target)
		if err != nil {
			return err
		}
		if len(found) > 0 {
			return fmt.Errorf("%s is still there", identify(found[0]))
		}
	}
	return nil
}

const routeReady = `[{status: {parents: !contains {conditions: {Accepted: {status: True}, ResolvedRefs: {status: True}}}}}]`

// readyPatterns say what ready means for each kind. Any one pattern is enough.
var readyPatterns = map[string]string{
	"Ingress": `[{status: {loadBalancer: {ingress: !not null}}}]`,
	"Service": `[{status: {conditions: {TailscaleIngressSvcConfigured: {status: True, message: !regexp '^(1/1|2/2|3/3|4/4|5/5) '}}}},
		{status: {conditions: {TailscaleProxyReady: {status: True}}}},
		{status: {conditions: {TailscaleEgressSvcReady: {reason: ReadyToRouteTraffic}}}}]`,
	"Gateway":   `[{status: {conditions: {Accepted: {status: True}, Programmed: {status: True}}}}]`,
	"HTTPRoute": routeReady,
	"GRPCRoute": routeReady,
	"Pod":       `[{metadata: {deletionTimestamp: null}, status: {conditions: {Ready: {status: True}}}}]`,
}

func (r *run) checkReady(s *step) error {
	for _, arg := range s.args {
		err := r.each(arg, nil, func(target ref) error {
			item, err := r.get(target)
			if err != nil {
				return err
			}
			return errors.Join(r.matchReady(target, item), checkConditionsCurrent(item))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) matchReady(target ref, item *unstructured.Unstructured) error {
	text := readyPatterns[target.kind.name]
	if summary := summaryOf(target.kind.name); summary != "" {
		text = "[{status: {conditions: {" + summary + ": {status: True}}}}]"
	}
	var patterns []yaml.Node
	if err := yaml.Unmarshal([]byte(strings.ReplaceAll(text, "\t", " ")), &patterns); err != nil || len(patterns) == 0 {
		return mistakef("a %s is never ready or unready", target.kind.name)
	}
	for _, pattern := range patterns {
		if r.variables.match(&pattern, item.Object, "") == nil {
			return nil
		}
	}
	return fmt.Errorf("%s is not ready", target)
}

// checkProblem looks for a reason wherever the object's owner would.
func (r *run) checkProblem(s *step) error {
	reason, text := s.args[1], strings.Join(s.args[2:], "")
	return r.each(s.args[0], nil, func(target ref) error {
		item, err := r.get(target)
		if err != nil {
			return err
		}
		lines := problems(item)
		for _, line := range lines {
			if strings.HasPrefix(line, reason+": ") && strings.Contains(line, text) {
				return nil
			}
		}
		return fmt.Errorf("%s says %q", target, lines)
	})
}

func (r *run) checkEvents(s *step) error {
	target, err := parseRef(s.args[0], nil)
	if err != nil {
		return err
	}
	events, err := r.find(ref{kind: mustKind("Event"), namespace: target.namespace})
	if err != nil {
		return err
	}
	about := []any{}
	for _, event := range events {
		involved := event.Object["involvedObject"]
		// Metacontroller reports each conflict that it then retries.
		if field(involved, "kind") == target.kind.name && field(involved, "name") == target.name && event.Object["reason"] != "SyncError" {
			about = append(about, object{"type": event.Object["type"], "reason": event.Object["reason"], "message": event.Object["message"]})
		}
	}
	return r.matchBody(s.body, about, "events")
}

func (r *run) checkTailnet(s *step) error { return r.matchView(s.body, r.tailnetView(), "tailnet") }

// matchView refuses a field that the view never has, which null would always fit.
func (r *run) matchView(pattern *yaml.Node, view object, path string) error {
	for i := 0; i < len(pattern.Content); i += 2 {
		if _, known := view[pattern.Content[i].Value]; !known {
			return mistakef("%s has no field %q", path, pattern.Content[i].Value)
		}
	}
	return r.matchBody(pattern, view, path)
}

func (r *run) checkProxy(s *step) error {
	view, err := r.proxyView(s.args[0])
	if err != nil {
		return err
	}
	return r.matchView(s.body, view, s.args[0])
}

func (r *run) checkProxies(s *step) error {
	set, err := r.get(mustKind("StatefulSet").ref(proxyNamespace, s.args[0]))
	if err != nil {
		return err
	}
	replicas, _ := field(set.Object, "spec", "replicas").(int64)
	if replicas == 0 {
		return fmt.Errorf("%s has no replicas", s.args[0])
	}
	for i := range replicas {
		if err := r.checkProxy(&step{args: []string{fmt.Sprint(s.args[0], "-", i)}, body: s.body}); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) expectRefused(s *step) error {
	err := r.applyBody(s)
	if err == nil {
		return errors.New("the API server accepted it")
	}
	if isMistake(err) || !strings.Contains(err.Error(), s.args[0]) {
		return err
	}
	return nil
}
