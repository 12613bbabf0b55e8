package ingress

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
)

// protocol is what a backend is said to speak.
type protocol int

const (
	unknown protocol = iota
	plainHTTP
	// h2c is HTTP/2 without TLS, which the proxies speak only for gRPC requests.
	h2c
	https
	// passthrough is a backend that expects the client's own TLS session.
	passthrough
	notHTTP
)

// protocols has the words of all controllers, which do not contradict each other.
var protocols = map[string]protocol{
	"http": plainHTTP, "auto_http": plainHTTP, "h1": plainHTTP, "ws": plainHTTP, "kubernetes.io/ws": plainHTTP, "grpc": plainHTTP,
	"h2c": h2c, "h2": h2c, "kubernetes.io/h2c": h2c,
	"https": https, "http2": https, "h1-ssl": https, "h2-ssl": https, "wss": https, "kubernetes.io/wss": https, "grpcs": https,
	"reencrypt": https, "passthrough": passthrough,
	"fcgi": notHTTP, "fcgi-ssl": notHTTP, "fastcgi": notHTTP, "ajp": notHTTP, "uwsgi": notHTTP,
	"tcp": notHTTP, "tls": notHTTP, "udp": notHTTP,
}

// statement is one place where a manifest names a backend's protocol.
type statement struct {
	// where names the place in a message.
	where, word string
}

func (s statement) protocol() protocol { return protocols[s.word] }

func (s statement) isTLS() bool { return s.protocol() == https || s.protocol() == passthrough }

// speaksTLS decides how to speak to a backend. The port's appProtocol comes first, then the Service's
// annotations, then the Ingress's. If none says, the port's name or number does, as with the stock operator.
func speaksTLS(ingress map[string]string, service *corev1.Service, port corev1.ServicePort) (bool, *v1alpha1.Problem, error) {
	said := slices.Concat(
		declared(service.Name, port),
		annotated(service.Annotations, "the Service "+strconv.Quote(service.Name), service.Name, port),
		annotated(ingress, "the Ingress", service.Name, port),
	)
	if len(said) == 0 {
		return looksLikeTLS(port), nil, nil
	}

	first, tls, doubt := said[0], said[0].isTLS(), ""
	switch first.protocol() {
	case notHTTP:
		return false, nil, fmt.Errorf("%s asks for %s, and the proxies speak only HTTP and HTTPS; "+
			"put a web server in front of the backend, or expose the Service itself", first.where, first.word)
	case unknown:
		tls, doubt = looksLikeTLS(port), "has no effect, because no such protocol is known; set the port's appProtocol to http or https"
	case h2c:
		doubt = "holds only for gRPC, and other requests go as HTTP/1.1; if the backend takes them so, set the port's appProtocol to http"
	case passthrough:
		doubt = "is served as HTTPS, but the proxies end the client's TLS session, so the backend sees no client certificate; " +
			"if it needs none, set the port's appProtocol to https, and otherwise expose the Service itself"
	case plainHTTP, https:
	}
	if i := slices.IndexFunc(said, statement.isTLS); i > 0 && !tls {
		first, doubt = said[i], "has no effect, because "+first.where+" comes first; correct one of the two"
	}
	if doubt == "" {
		return tls, nil, nil
	}
	return tls, v1alpha1.Problemf(reasons.BackendProtocol, "%s: %.100q %s", first.where, first.word, doubt), nil
}

func looksLikeTLS(port corev1.ServicePort) bool { return port.Name == "https" || port.Port == 443 }

// declared reads a port's appProtocol. Service meshes read it too, so a word that they
// use for any stream, or for gRPC with or without TLS, says nothing of the scheme.
func declared(service string, port corev1.ServicePort) []statement {
	said := statement{
		where: fmt.Sprintf("the appProtocol of port %d of the Service %q", port.Port, service),
		word:  strings.ToLower(ptr.Deref(port.AppProtocol, "")),
	}
	if said.word == "tls" {
		said.word = "https"
	}
	if said.protocol() == unknown || slices.Contains([]string{"tcp", "grpc", "http2", "h2"}, said.word) {
		return nil
	}
	return []statement{said}
}

// annotated returns what other controllers' annotations on one object say of a Service's port. Those that
// ask for TLS come first, since some controllers have one annotation for TLS and another for the version of HTTP.
func annotated(annotations map[string]string, object, service string, port corev1.ServicePort) []statement {
	var withTLS, others []statement
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		switch said := (statement{"annotation " + key + " of " + object, wordIn(key, annotations[key], service, port)}); {
		case said.isTLS():
			withTLS = append(withTLS, said)
		case said.word != "":
			others = append(others, said)
		}
	}
	return append(withTLS, others...)
}

// wordIn returns the protocol that an annotation names for a Service's port, or "".
func wordIn(key, value, service string, port corev1.ServicePort) string {
	value = names.Normalize(value)
	number := strconv.Itoa(int(port.Port))
	ifListed := func(word string, wanted ...string) string {
		for item := range strings.SplitSeq(value, ",") {
			if item = strings.TrimSpace(item); item != "" && slices.Contains(wanted, item) {
				return word
			}
		}
		return ""
	}
	ifOn := func(word string) string { return ifListed(word, "true", "enabled", "on") }

	switch cmp.Or(ignored.ForeignName(key), "/"+key) {
	case "backend-protocol", "protocol", "service.serversscheme", "upstream-scheme", "skipper-backend-protocol", "server-proto":
		return value
	case "secure-backends", "server-ssl", "secure_upstream":
		return ifOn("https")
	case "ssl-passthrough", "tls-passthrough":
		return ifOn("passthrough")
	case "h2c_upstream":
		return ifOn("h2c")
	case "tcp_upstream":
		return ifOn("tcp")
	case "ssl-services":
		return ifListed("https", service)
	case "upstream-protocol.tls", "upstream-protocol.h2":
		return ifListed("https", port.Name, number)
	case "upstream-protocol.h2c":
		return ifListed("h2c", port.Name, number)
	case "/route.openshift.io/termination":
		return ifListed(value, "reencrypt", "passthrough")
	case "app-protocols", "/cloud.google.com/app-protocols", "/service.alpha.kubernetes.io/app-protocols":
		var byPort map[string]string
		if json.Unmarshal([]byte(value), &byPort) != nil {
			return value
		}
		return cmp.Or(byPort[port.Name], byPort[number])
	default:
		return ""
	}
}
