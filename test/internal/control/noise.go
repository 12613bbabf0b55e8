package control

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"golang.org/x/net/http2"
	"tailscale.com/control/controlhttp/controlhttpserver"
	"tailscale.com/tailcfg"
	"tailscale.com/types/key"
)

func (s *Server) serveKey(w http.ResponseWriter, _ *http.Request) {
	reply(w, tailcfg.OverTLSPublicKeyResponse{PublicKey: s.noiseKey.Public()})
}

// serveNoise ends a node's encrypted connection here and not in testcontrol,
// which has no hook that shows a registration's auth key.
func (s *Server) serveNoise(w http.ResponseWriter, r *http.Request) {
	connection, err := controlhttpserver.AcceptHTTP(r.Context(), w, r, s.noiseKey, nil)
	if err != nil {
		return
	}
	defer context.AfterFunc(r.Context(), func() { _ = connection.Close() })()

	mux := http.NewServeMux()
	mux.Handle("/machine/register", decoding(s.register))
	mux.Handle("/machine/map", decoding(s.poll))
	mux.Handle("/machine/set-dns", decoding(s.setChallenge))
	mux.Handle("/machine/update-health", s.protocol)
	mux.Handle("/c2n/", s.protocol)
	new(http2.Server).ServeConn(connection, &http2.ServeConnOpts{
		Context: machineContext{r.Context(), connection.Peer()},
		Handler: mux,
	})
}

// machineContext tells testcontrol which machine is calling.
type machineContext struct {
	context.Context
	machine key.MachinePublic
}

// Value knows testcontrol's key by name, because its type is not exported.
func (c machineContext) Value(name any) any {
	if fmt.Sprintf("%T", name) == "testcontrol.peerMachinePublicContextKey" {
		return c.machine
	}
	return c.Context.Value(name)
}

// decoding parses a request's body, and leaves it for testcontrol to read again.
func decoding[Message any](handle func(http.ResponseWriter, *http.Request, *Message)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var message Message
		var body bytes.Buffer
		if err := json.NewDecoder(io.TeeReader(r.Body, &body)).Decode(&message); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(&body)
		handle(w, r, &message)
	}
}

func reply(w http.ResponseWriter, message any) {
	_ = json.NewEncoder(w).Encode(message) // The node hung up, and will ask again.
}
