// Package serveconfig builds the serve config of Tailscale's proxy image: the file
// that TS_SERVE_CONFIG names, and that containerboot reads. It does no I/O.
//
// # A proxy that hosts Tailscale Services
//
// The file is shared by every Tailscale Service of a proxy, and the proxy exits on
// an entry that it dislikes. So each is checked and encoded by itself:
//  1. Describe each Tailscale Service as a [Service], and call [Service.Entry].
//  2. If that fails, leave the Service out, or use the [Entry] of its last good version.
//     To drop only the faulty part, check each with [Route.Validate] or [Forward.Validate] first.
//  3. Pass all entries to [File], and write the result where the proxy reads it.
//
// An Entry never changes, so it can be kept for as long as its Service stays the same.
// Nothing has to be stored: the same Services give the same bytes.
//
// The file does not make a Tailscale Service exist; package vipsvc does. The proxy
// must also advertise the name, and its own config file says which names it does.
//
// The proxy exits if a port changes its type in place, as from HTTPS to a [Forward].
// First write a file without that port, and wait until the proxy has loaded it.
//
// # A proxy that serves its own name
//
// Describe it as a [Device], and write the result of [Device.File].
package serveconfig

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"tailscale.com/ipn"
	"tailscale.com/tailcfg"
	"tailscale.com/util/dnsname"
)

// Service is what a proxy does with the connections to one Tailscale Service.
// It needs Name, FQDN, and at least one of HTTPS, HTTP, Forwards and Certificate.
type Service struct {
	// Name is the Tailscale Service's, such as "svc:web".
	Name string
	// FQDN is its MagicDNS name, such as "web.example.ts.net".
	FQDN string

	// HTTPS serves Routes on port 443.
	HTTPS bool
	// HTTP is what port 80 does.
	HTTP HTTPMode
	// Routes are served on port 443 if HTTPS is set, and on port 80 if HTTP is [HTTPServe].
	Routes []Route
	// Forwards may use any port that HTTPS and HTTP leave free, each once.
	Forwards []Forward
	// Certificate has the proxy get and renew the certificate of FQDN although no
	// port of its own uses it. With this, the Service needs no port.
	Certificate bool
}

// Entry is one Service's part of the file. The zero Entry holds nothing.
type Entry struct {
	name string
	text json.RawMessage
}

// JSON returns the entry as the file has it: an encoded [ipn.ServiceConfig].
// The caller must not change it.
func (e Entry) JSON() json.RawMessage { return e.text }

// Entry checks every field of the Service, and encodes it. Equal Services give equal bytes.
// With an error, which names the Service and the first fault, it returns the zero Entry.
func (s Service) Entry() (Entry, error) {
	config, err := s.config()
	if err != nil {
		return Entry{}, fmt.Errorf("service %q: %w", s.Name, err)
	}
	text, err := encode(config)
	if err != nil {
		return Entry{}, fmt.Errorf("service %q: %w", s.Name, err)
	}
	return Entry{s.Name, text}, nil
}

// ownName is the variable that containerboot replaces with the proxy's MagicDNS name.
const ownName = "${TS_CERT_DOMAIN}"

// encode hides ownName from containerboot, which expands it anywhere in the file, a user's path included.
func encode(config any) (json.RawMessage, error) {
	text, err := json.Marshal(config)
	return bytes.ReplaceAll(text, []byte(ownName), []byte(`\u0024`+ownName[1:])), err
}

func (s Service) config() (*ipn.ServiceConfig, error) {
	if err := tailcfg.ServiceName(s.Name).Validate(); err != nil {
		return nil, err
	}
	if !validName(s.FQDN) {
		return nil, fmt.Errorf("FQDN %q is no DNS name", s.FQDN)
	}
	config, err := webPorts(s.FQDN, s.HTTPS, s.HTTP, s.Routes)
	if err != nil {
		return nil, err
	}
	for _, forward := range s.Forwards {
		if err := forward.Validate(); err != nil {
			return nil, err
		}
		port := uint16(forward.Port)
		if config.TCP[port] != nil {
			return nil, fmt.Errorf("port %d is used twice", port)
		}
		config.TCP[port] = forward.handler(s.FQDN)
	}
	if s.Certificate && !s.HTTPS {
		// The proxy gets a certificate for each key of Web that ends in :443. Only an entry under TCP would open the port.
		config.Web[hostPort(s.FQDN, httpsPort)] = &ipn.WebServerConfig{}
	}
	if len(config.TCP) == 0 && !s.Certificate {
		return nil, errors.New("it has no port; set HTTPS, HTTP or Forwards")
	}
	return config, nil
}

func validName(name string) bool { return name != "" && dnsname.ValidHostname(name) == nil }

// File returns the serve config with these entries, in the order of their names.
// Of two entries for one Tailscale Service, the later is used.
func File(entries ...Entry) []byte {
	byName, size := make(map[string]json.RawMessage, len(entries)), 0
	for _, entry := range entries {
		if entry.text != nil {
			byName[entry.name] = entry.text
			size += len(`"":,`) + len(entry.name) + len(entry.text)
		}
	}
	if len(byName) == 0 {
		return []byte("{}")
	}

	// json.Marshal would scan every entry again, and there may be thousands.
	const start, end = `{"Services":{`, "}}"
	file := append(make([]byte, 0, len(start)+size+len(end)), start...)
	for i, name := range slices.Sorted(maps.Keys(byName)) {
		if i > 0 {
			file = append(file, ',')
		}
		file = append(file, `"`+name+`":`...) // A valid name needs no escaping.
		file = append(file, byName[name]...)
	}
	return append(file, end...)
}
