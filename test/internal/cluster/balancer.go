package cluster

import (
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"syscall"
)

// balancer stands in for the syncer's Service. It picks a replica for each
// request, not for each connection, so that replicas share work as much as they can.
type balancer struct {
	addresses []string
	transport http.RoundTripper
	turn      atomic.Uint32
}

func startBalancer(keys keyPair, addresses []string) (*httptest.Server, error) {
	certificate, err := tls.X509KeyPair(keys.certificate, keys.key)
	if err != nil {
		return nil, err
	}
	server := httptest.NewUnstartedServer(&balancer{addresses: addresses, transport: keys.transport()})
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // Killed clients break off handshakes.
	server.StartTLS()
	return server, nil
}

func (b *balancer) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	status, answer, err := b.forward(request, w.Header())
	if err != nil {
		panic(http.ErrAbortHandler) // Drops the connection, as a dying replica does.
	}
	w.WriteHeader(status)
	_, _ = w.Write(answer) // The caller may have been killed.
}

func (b *balancer) forward(request *http.Request, header http.Header) (status int, answer []byte, err error) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return 0, nil, err
	}
	response, err := b.send(request, body)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	maps.Copy(header, response.Header)
	answer, err = io.ReadAll(response.Body)
	return response.StatusCode, answer, err
}

// send passes over a replica that is down, as a Service does one that is not ready.
func (b *balancer) send(request *http.Request, body []byte) (response *http.Response, err error) {
	first := int(b.turn.Add(1))
	for i := range b.addresses {
		forwarded := request.Clone(request.Context())
		forwarded.RequestURI = ""
		forwarded.URL.Scheme, forwarded.URL.Host = "https", b.addresses[(first+i)%len(b.addresses)]
		forwarded.Body = io.NopCloser(bytes.NewReader(body))
		if response, err = b.transport.RoundTrip(forwarded); !errors.Is(err, syscall.ECONNREFUSED) {
			break
		}
	}
	return response, err
}
