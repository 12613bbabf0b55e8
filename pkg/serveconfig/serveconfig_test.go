package serveconfig_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/pkg/serveconfig"
)

var backend = serveconfig.Backend{Host: "10.0.0.1", Port: 80}

func web(routes ...serveconfig.Route) serveconfig.Service {
	return serveconfig.Service{Name: "svc:web", FQDN: "web.example.ts.net", HTTPS: true, Routes: routes}
}

func TestAnErrorNamesItsCause(t *testing.T) {
	for want, change := range map[string]func(*serveconfig.Service){
		`"web" is not a valid service name`: func(s *serveconfig.Service) { s.Name = "web" },
		`FQDN "a b"`:                        func(s *serveconfig.Service) { s.FQDN = "a b" },
		"no port":                           func(s *serveconfig.Service) { s.HTTPS = false },
		"no HTTPMode 7":                     func(s *serveconfig.Service) { s.HTTP = 7 },
		"does not start with a slash":       func(s *serveconfig.Service) { s.Routes[0].Path = "a" },
		`"/a/" cannot be matched exactly`:   func(s *serveconfig.Service) { s.Routes[0].Path, s.Routes[0].Exact = "/a/", true },
		`backend host "a/b"`:                func(s *serveconfig.Service) { s.Routes[0].Backend.Host = "a/b" },
		"backend port 65536":                func(s *serveconfig.Service) { s.Routes[0].Backend.Port = 65536 },
		"port 443 is used twice":            func(s *serveconfig.Service) { s.Forwards = []serveconfig.Forward{{Port: 443, Backend: backend}} },
		"port 0 is not":                     func(s *serveconfig.Service) { s.Forwards = []serveconfig.Forward{{Backend: backend}} },
		"no version 3": func(s *serveconfig.Service) {
			s.Forwards = []serveconfig.Forward{{Port: 1, Backend: backend, ProxyProtocol: 3}}
		},
	} {
		service := web(serveconfig.Route{Path: "/", Backend: backend})
		change(&service)
		if entry, err := service.Entry(); err == nil || !strings.Contains(err.Error(), want) || entry.JSON() != nil {
			t.Errorf("got %s and %v, want an error with %q", entry.JSON(), err, want)
		}
	}
}

// The tests in test/routing show that the proxy makes the right thing of these.
func TestMounts(t *testing.T) {
	other := serveconfig.Backend{Host: "10.0.0.2", Port: 80}
	entry, err := web(
		serveconfig.Route{Path: "/", Exact: true, Backend: other},
		serveconfig.Route{Path: "/a/", Backend: backend},
		serveconfig.Route{Path: "/a/b", Exact: true, Backend: other},
		serveconfig.Route{Path: "/closed"},
	).Entry()
	const want = `"Handlers":{"/":{"Proxy":"http://10.0.0.2:80/"},"//":{},"/a":{"Proxy":"http://10.0.0.1:80/a"},` +
		`"/a/b":{"Proxy":"http://10.0.0.2:80/a/b"},"/a/b/":{"Proxy":"http://10.0.0.1:80/a/b"},"/closed":{}}`
	if err != nil || !strings.Contains(string(entry.JSON()), want) {
		t.Errorf("got %s, %v", entry.JSON(), err)
	}
}

func TestAFileOfNothing(t *testing.T) {
	if got := string(serveconfig.File(serveconfig.Entry{})); got != "{}" {
		t.Errorf("got %s", got)
	}
}

func TestACertificateOpensNoPort(t *testing.T) {
	entry, err := serveconfig.Service{Name: "svc:db", FQDN: "db.example.ts.net", Certificate: true}.Entry()
	if got := string(entry.JSON()); err != nil || got != `{"Web":{"db.example.ts.net:443":{"Handlers":null}}}` {
		t.Errorf("got %s, %v", got, err)
	}
}

// The time for each byte must not grow with the length.
func BenchmarkExactPath(b *testing.B) {
	for _, length := range []int{128, 1024, 16384} {
		b.Run(strconv.Itoa(length), func(b *testing.B) {
			service := web(serveconfig.Route{Path: strings.Repeat("/a", length/2), Exact: true, Backend: backend})
			b.SetBytes(int64(length))
			for b.Loop() {
				if _, err := service.Entry(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
