package scenario

var denyCommands = map[string]command{
	"deny":  {"KIND", (*run).deny},
	"allow": {"KIND", (*run).deny},
}

func (r *run) deny(s *step) error {
	backend, isOffline := r.Backend.(*offline)
	if !isOffline {
		return mistakef("writes can be denied only offline")
	}
	kind, err := findKind(s.args[0])
	if err == nil {
		backend.Server().Deny(backend.Server().ResourceNamed(kind.apiVersion, kind.resource), s.name == "deny")
	}
	return err
}
