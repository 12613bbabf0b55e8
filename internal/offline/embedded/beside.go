package embedded

import (
	"net/http"
	"strings"
)

// besidePath leads to the further tailnets of a server.
const besidePath = "/tailnets/"

// Beside returns a further tailnet, and makes it if need be. Its suffix is
// NAME.ts.net, and its login server is this one's with /tailnets/NAME added.
// The empty name stands for this tailnet.
func (t *Tailnet) Beside(name string) *Tailnet {
	if name == "" {
		return t
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.beside[name] == nil {
		options := Options{Suffix: name + ".ts.net", ClientSecret: "secret-of-" + name}
		if t.virtual {
			options.Now = t.options.Now
		}
		t.beside[name] = New(options)
	}
	return t.beside[name]
}

// All returns this tailnet and those beside it.
func (t *Tailnet) All() []*Tailnet {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return append([]*Tailnet{t}, sortedValues(t.beside, func(other *Tailnet) *Tailnet { return other })...)
}

// At returns the tailnet that a proxy with this login server joins.
func (t *Tailnet) At(loginServer string) *Tailnet {
	_, name, _ := strings.Cut(loginServer, besidePath)
	return t.Beside(name)
}

func (t *Tailnet) serveBeside(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	http.StripPrefix(besidePath+name, t.Beside(name)).ServeHTTP(w, r)
}
