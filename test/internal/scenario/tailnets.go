package scenario

import (
	"errors"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
)

// Tailnet returns the tailnet that the steps are about.
func (r *run) Tailnet() *embedded.Tailnet { return r.Backend.Tailnet().Beside(r.on) }

func (r *run) switchTailnet(s *step) {
	if r.on = ""; len(s.args) > 0 {
		r.on = s.args[0]
	}
}

// applyTailnet applies a Tailnet and its Secret, for the tailnet of that name beside the default one.
func (r *run) applyTailnet(s *step) error {
	name := s.args[0]
	return errors.Join(r.apply(object{
		"kind":     "Tailnet",
		"metadata": object{"name": name},
		"spec":     object{"loginUrl": r.LoginServer() + "/tailnets/" + name, "credentials": object{"secretName": name + "-oauth"}},
	}), r.apply(object{
		"kind":       "Secret",
		"metadata":   object{"name": name + "-oauth", "namespace": proxyNamespace},
		"stringData": object{"client_id": "id", "client_secret": "secret-of-" + name},
	}))
}
