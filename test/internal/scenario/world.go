package scenario

import (
	"errors"
	"time"
)

var worldCommands = map[string]command{
	"freeze":               {"POD", always(func(r *run, s *step) { r.Sim().Freeze(s.args[0]) })},
	"thaw":                 {"POD", always(func(r *run, s *step) { r.Sim().Thaw(s.args[0]) })},
	"reissue":              {"POD", always(func(r *run, s *step) { r.Sim().ForceReissue(s.args[0]) })},
	"cut off":              {"POD", always(func(r *run, s *step) { r.Sim().CutOff(s.args[0], true) })},
	"reconnect":            {"POD", always(func(r *run, s *step) { r.Sim().CutOff(s.args[0], false) })},
	"hold pods":            {"", always(func(r *run, _ *step) { r.Sim().HoldPods(true) })},
	"release pods":         {"", always(func(r *run, _ *step) { r.Sim().HoldPods(false) })},
	"hold certificates":    {"", always(func(r *run, _ *step) { r.Sim().HoldCertificates(true) })},
	"release certificates": {"", always(func(r *run, _ *step) { r.Sim().HoldCertificates(false) })},
	"unresolve":            {"FQDN", always(func(r *run, s *step) { r.Sim().SetResolvable(s.args[0], false) })},
	"resolve":              {"FQDN", always(func(r *run, s *step) { r.Sim().SetResolvable(s.args[0], true) })},

	"lag":      {"KIND", (*run).lag},
	"catch up": {"", (*run).catchUp},

	"stop":           {"[PROGRAM]", (*run).stop},
	"start":          {"[PROGRAM]", (*run).start},
	"restart":        {"[PROGRAM]", (*run).restart},
	"reconfigure":    {"[FLAG...]", (*run).reconfigure},
	"metacontroller": {"[FLAG...]", (*run).reconfigureMetacontroller},
	"wait":           {"DURATION", (*run).wait},
}

// programs returns the program that a step names, or else both.
func (s *step) programs() []Program {
	if len(s.args) == 0 {
		return []Program{Syncer, Metacontroller}
	}
	return []Program{Program(s.args[0])}
}

func (r *run) stop(s *step) (err error) {
	for _, program := range s.programs() {
		err = errors.Join(err, r.Stop(program))
	}
	return err
}

func (r *run) start(s *step) (err error) {
	for _, program := range s.programs() {
		err = errors.Join(err, r.Start(r.ctx, program))
	}
	return err
}

func (r *run) restart(s *step) error {
	if err := r.stop(s); err != nil {
		return err
	}
	return r.start(s)
}

// reconfigure restarts Metacontroller too, or the flags would count only from the next resync.
func (r *run) reconfigure(s *step) error {
	if err := errors.Join(r.Stop(Metacontroller), r.Configure(r.ctx, s.args)); err != nil {
		return err
	}
	return r.Start(r.ctx, Metacontroller)
}

// reconfigureMetacontroller adds flags that stay for the life of the stack.
func (r *run) reconfigureMetacontroller(s *step) error {
	backend, ok := r.Backend.(*Real)
	if !ok {
		return mistakef("only the real Metacontroller has flags")
	}
	process := backend.stack.Metacontroller.Process
	process.Kill()
	process.Args = append(process.Args, s.args...)
	return process.Start(r.ctx)
}

// lagging returns the back end whose caches can be held back.
func (r *run) lagging() (*offline, error) {
	if backend, ok := r.Backend.(*offline); ok && backend.Metacontroller() != nil {
		return backend, nil
	}
	return nil, mistakef("a cache can lag only offline, while Metacontroller runs")
}

func (r *run) lag(s *step) error {
	kind, kindErr := findKind(s.args[0])
	backend, err := r.lagging()
	if err = errors.Join(kindErr, err); err == nil {
		backend.Metacontroller().Lag(r.ctx, backend.Server().ResourceNamed(kind.apiVersion, kind.resource))
	}
	return err
}

func (r *run) catchUp(*step) error {
	backend, err := r.lagging()
	if err == nil {
		backend.Metacontroller().CatchUp()
	}
	return err
}

func (r *run) wait(s *step) error {
	if timer := Timer(s.args[0]); timer == Drain || timer == Drift {
		return r.Pass(r.ctx, r.Span(timer))
	}
	duration, err := time.ParseDuration(s.args[0])
	if err != nil {
		return mistake{err}
	}
	return r.Pass(r.ctx, duration)
}
