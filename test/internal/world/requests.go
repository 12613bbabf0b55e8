package world

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/echo"
)

const requestTimeout = 10 * time.Second

// Origin is where a connection starts.
type Origin func(ctx context.Context, network, address string) (net.Conn, error)

// FromTailnet is the Origin of the tailnet's client.
func (w *World) FromTailnet(ctx context.Context, network, address string) (net.Conn, error) {
	return w.Client.Dial(ctx, network, address)
}

// Over keeps connections to one IP family, "4" or "6".
func (o Origin) Over(family string) Origin {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		return o(ctx, network+family, address)
	}
}

// To connects to one address, whatever is asked for.
func (o Origin) To(address string) Origin {
	return func(ctx context.Context, network, _ string) (net.Conn, error) { return o(ctx, network, address) }
}

// StatusError is an answer that is not a success.
type StatusError int

func (s StatusError) Error() string { return fmt.Sprint("the answer had status ", int(s)) }

// Fetch makes one request on a new connection. It trusts only the test's
// certificate authority, and follows no redirect.
func (w *World) Fetch(ctx context.Context, from Origin, method, url, body string) (header http.Header, answer []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	transport := &http.Transport{DialContext: from, DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: w.Authority.Roots}}
	// A transport lets a dial outlive its request, unless it is told to stop.
	defer transport.CloseIdleConnections()
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	if answer, err = io.ReadAll(response.Body); err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = StatusError(response.StatusCode)
	}
	return response.Header, answer, err
}

// ServedCertificate returns the certificate that the tailnet's client is shown for a name, if it is valid.
func (w *World) ServedCertificate(ctx context.Context, name string) (*x509.Certificate, error) {
	return w.CertificateFrom(ctx, w.FromTailnet, name)
}

// CertificateFrom is [World.ServedCertificate] for any origin.
func (w *World) CertificateFrom(ctx context.Context, from Origin, name string) (*x509.Certificate, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	connection, err := from(ctx, "tcp", name+":443")
	if err != nil {
		return nil, err
	}
	session := tls.Client(connection, &tls.Config{RootCAs: w.Authority.Roots, ServerName: name})
	defer session.Close()
	if err := session.HandshakeContext(ctx); err != nil {
		return nil, err
	}
	return session.ConnectionState().PeerCertificates[0], nil
}

// CheckCertificate sends a hostname's traffic to a replica, and says if that does not serve the certificate in the TLS Secret.
func (w *World) CheckCertificate(t testing.TB, hostname, replica string) error {
	t.Helper()
	w.Control.Prefer(names.TailscaleService(hostname), replica)
	pod, err := w.Kube.CoreV1().Pods(cluster.ProxyNamespace).Get(t.Context(), replica, metav1.GetOptions{})
	if err != nil {
		return err
	}
	reply, err := w.Echo(t.Context(), w.FromTailnet, "https://"+w.FQDN(hostname))
	if err = errors.Join(err, Equal(reply.Client, pod.Status.PodIP)); err != nil {
		return err
	}
	served, err := w.ServedCertificate(t.Context(), w.FQDN(hostname))
	if stored, _ := pem.Decode([]byte(w.Certificate(t, hostname))); err == nil && (stored == nil || !bytes.Equal(stored.Bytes, served.Raw)) {
		return fmt.Errorf("%s serves the certificate %x, which is not in the Secret", replica, served.SerialNumber)
	}
	return err
}

// Echo returns a backend's account of one request.
func (w *World) Echo(ctx context.Context, from Origin, url string) (echo.Reply, error) {
	var reply echo.Reply
	_, answer, err := w.Fetch(ctx, from, http.MethodGet, url, "")
	if err == nil {
		err = json.Unmarshal(answer, &reply)
	}
	return reply, err
}

// AwaitEcho waits until a request is answered by the backend called server.
func (w *World) AwaitEcho(t testing.TB, from Origin, url, server string) (reply echo.Reply) {
	t.Helper()
	Eventually(t, url+" reaches "+server, func() (err error) {
		if reply, err = w.Echo(t.Context(), from, url); err != nil {
			return err
		}
		return Equal(reply.Server, server)
	})
	return reply
}

// AwaitDatagram waits until a datagram comes back from address.
func AwaitDatagram(t testing.TB, from Origin, address string) {
	t.Helper()
	Eventually(t, "UDP reaches "+address, func() error {
		socket, err := from(t.Context(), "udp", address)
		if err != nil {
			return err
		}
		defer socket.Close()
		_ = socket.SetDeadline(time.Now().Add(time.Second))
		answer := make([]byte, 16)
		_, sendErr := socket.Write([]byte("ping"))
		size, receiveErr := socket.Read(answer)
		return errors.Join(sendErr, receiveErr, Equal(string(answer[:size]), "ping"))
	})
}

// Unreachable returns an error if a TCP connection to address can be made.
func Unreachable(ctx context.Context, from Origin, address string) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	if connection, err := from(ctx, "tcp", address); err == nil {
		connection.Close()
		return fmt.Errorf("%s accepts connections", address)
	}
	return nil
}
