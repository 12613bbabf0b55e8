//go:build linux

package control

import (
	"context"
	"fmt"
	"io"
	"net/netip"
	"testing"
	"time"

	"tailscale.com/tsnet"
	"tailscale.com/types/logger"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/test/internal/netns"
)

func TestMain(m *testing.M) { netns.Main(m.Run) }

func TestAKeyAdmitsOneNode(t *testing.T) {
	server := start(t)
	first := join(t, server, "first")

	second := &tsnet.Server{Hostname: "second", Dir: t.TempDir(), ControlURL: server.URL, AuthKey: first.AuthKey, UserLogf: logger.Discard}
	defer second.Close()
	if _, err := second.Up(t.Context()); err == nil {
		t.Error("a second node logged in with a used key")
	}
	if devices := server.tailnet.Devices(); len(devices) != 1 {
		t.Errorf("the API lists %d devices, want 1", len(devices))
	}
}

func TestAServiceFailsOverWhenItsHostIsDeleted(t *testing.T) {
	server := start(t)
	api := server.tailnet.Client()
	must(t, api.PutService(t.Context(), tailnet.Service{Name: "svc:web", Ports: []string{"tcp:80"}}))
	host(t, join(t, server, "one"))
	host(t, join(t, server, "two"))
	client := join(t, server, "client")
	name := "web." + server.tailnet.Suffix()

	awaitAnswer(t, client, name, "one")
	for _, device := range server.tailnet.Devices() {
		if device.Hostname == "one" {
			must(t, api.DeleteDevice(t.Context(), device.NodeID))
		}
	}
	awaitAnswer(t, client, name, "two")
	if routing := server.Routing("svc:web"); len(routing.Hosts) != 1 || routing.Primary != "two" {
		t.Errorf("routing = %+v, want only two", routing)
	}
}

func start(t *testing.T) *Server {
	t.Helper()
	server, err := Start(t.Context(), embedded.New(embedded.Options{}), netip.MustParseAddr("127.0.0.1"))
	must(t, err)
	return server
}

func join(t *testing.T, server *Server, hostname string) *tsnet.Server {
	t.Helper()
	node, err := server.Join(t.Context(), hostname, t.TempDir())
	must(t, err)
	t.Cleanup(func() { _ = node.Close() })
	return node
}

// host answers each connection to svc:web with the node's hostname.
func host(t *testing.T, node *tsnet.Server) {
	t.Helper()
	listener, err := node.ListenService("svc:web", tsnet.ServiceModeTCP{Port: 80})
	must(t, err)
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			fmt.Fprint(connection, node.Hostname)
			connection.Close()
		}
	}()
}

func awaitAnswer(t *testing.T, client *tsnet.Server, name, want string) {
	t.Helper()
	var got string
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if got = ask(t.Context(), client, name); got == want {
			return
		}
	}
	t.Fatalf("%s answered %q, want %q", name, got, want)
}

func ask(ctx context.Context, client *tsnet.Server, name string) string {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	connection, err := client.Dial(ctx, "tcp", name+":80")
	if err != nil {
		return err.Error()
	}
	defer connection.Close()
	_ = connection.SetDeadline(time.Now().Add(2 * time.Second))
	answer, _ := io.ReadAll(connection)
	return string(answer)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
