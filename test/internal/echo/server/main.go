// Server is the backend of the tests that send traffic. It describes each HTTP request on
// TCP ports 8080 and 8081, and returns each datagram on UDP port 8080.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/pires/go-proxyproto"

	"github.com/tailsyncer/tailsyncer/test/internal/echo"
)

func main() {
	certificate := flag.String("tls", "", "folder of a TLS Secret, with which to serve HTTPS on port 8443")
	flag.Parse()
	go func() { log.Fatal(serveHTTP(8080, "")) }()
	go func() { log.Fatal(serveHTTP(8081, "")) }()
	if *certificate != "" {
		go func() { log.Fatal(serveHTTP(8443, *certificate)) }()
	}
	log.Fatal(serveUDP(8080))
}

func serveHTTP(port int, certificate string) error {
	hostname, err := os.Hostname()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", fmt.Sprint(":", port))
	if err != nil {
		return err
	}
	server := http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/relay" {
			relay(w, r)
			return
		}
		if r.Header.Get("Upgrade") != "" {
			returnStream(w, r)
			return
		}
		client, _, _ := net.SplitHostPort(r.RemoteAddr)
		login := r.Header.Get("Tailscale-User-Login")
		_ = json.NewEncoder(w).Encode(echo.Reply{Server: hostname, Port: port, URI: r.RequestURI, Client: client, Login: login})
	})}
	if certificate != "" {
		return server.ServeTLS(listener, certificate+"/tls.crt", certificate+"/tls.key")
	}
	return server.Serve(&proxyproto.Listener{Listener: listener})
}

// returnStream accepts an upgrade, as a WebSocket server does, and then returns every byte.
func returnStream(w http.ResponseWriter, r *http.Request) {
	connection, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer connection.Close()
	fmt.Fprintf(connection, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: %s\r\n\r\n", r.Header.Get("Upgrade"))
	_, _ = io.Copy(connection, buffered) // It ends when the client hangs up.
}

func serveUDP(port int) error {
	socket, err := net.ListenPacket("udp", fmt.Sprint(":", port))
	if err != nil {
		return err
	}
	return echo.ReturnDatagrams(socket)
}
