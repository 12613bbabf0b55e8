//go:build headscale && linux

package headscale

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"k8s.io/client-go/util/cert"
	"tailscale.com/tsnet"
	"tailscale.com/types/logger"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/netns"
)

// suffix is not under ts.net, as no Headscale's is.
const suffix = "vpn.example.test"

// configuration takes the address, the folder and the suffix. Left to itself, Headscale would look for updates and for Tailscale's relays.
const configuration = `
server_url: https://%[1]s:8443
listen_addr: %[1]s:8443
metrics_listen_addr: ""
disable_check_updates: true
tls_cert_path: %[2]s/headscale.crt
tls_key_path: %[2]s/headscale.key
unix_socket: %[2]s/socket
noise: {private_key_path: %[2]s/noise.key}
database: {type: sqlite, sqlite: {path: %[2]s/database}}
policy: {mode: file, path: %[2]s/policy.json}
prefixes: {v4: 100.64.0.0/10, v6: "fd7a:115c:a1e0::/48"}
dns: {magic_dns: true, base_domain: %[3]s, override_local_dns: false}
derp:
  urls: []
  auto_update_enabled: false
  server:
    enabled: true
    region_id: 999
    region_code: local
    region_name: local
    ipv4: %[1]s
    stun_listen_addr: %[1]s:3478
    private_key_path: %[2]s/derp.key
    automatically_add_embedded_derp_region: true
`

// policy is the manual's, with more tags, and with only the Pods' network approved as a route.
const policy = `{
  "tagOwners": {"tag:k8s-operator": [],
    "tag:k8s": ["tag:k8s-operator"], "tag:web": ["tag:k8s-operator"], "tag:client": ["tag:k8s-operator"]},
  "autoApprovers": {"routes": {"10.244.0.0/16": ["tag:k8s"]}},
  "acls": [{"action": "accept", "src": ["*"], "dst": ["*:*"]}]
}`

// server is a running Headscale, which is the login server, the API and the relay at one URL.
type server struct {
	url, dir    string
	certificate []byte
}

func (s *server) file(name string) string { return filepath.Join(s.dir, name) }

// startServer keeps its files in dir, whose path must be short enough for a socket. It makes this process trust the server.
func startServer(ctx context.Context, address netip.Addr, dir, logs string) (*server, error) {
	certificate, key, err := cert.GenerateSelfSignedCertKey(address.String(), nil, nil)
	if err != nil {
		return nil, err
	}
	s := &server{url: fmt.Sprintf("https://%s:8443", address), dir: dir, certificate: certificate}
	if err := errors.Join(
		os.WriteFile(s.file("headscale.crt"), certificate, 0o600),
		os.WriteFile(s.file("headscale.key"), key, 0o600),
		os.WriteFile(s.file("policy.json"), []byte(policy), 0o600),
		os.WriteFile(s.file("config.yaml"), fmt.Appendf(nil, configuration, address, dir, suffix), 0o600),
		os.Setenv("SSL_CERT_FILE", s.file("headscale.crt")),
	); err != nil {
		return nil, err
	}
	process := &cluster.Process{
		Name: "headscale", Dir: logs, Path: "headscale", Args: []string{"serve", "--config", s.file("config.yaml")}, Env: netns.Environment(),
		Ready: func(context.Context) error {
			response, err := http.Get(s.url + "/health")
			if err == nil {
				err = response.Body.Close()
			}
			return err
		},
	}
	return s, process.Start(ctx)
}

// oauthClient is what the command that makes one prints.
type oauthClient struct {
	ID     string `json:"id"`
	Secret string `json:"key"`
}

// newOAuthClient runs the manual's command.
func (s *server) newOAuthClient(ctx context.Context, scopes ...string) (client oauthClient, err error) {
	arguments := []string{"--config", s.file("config.yaml"), "oauth-clients", "create", "--tag", "tag:k8s-operator", "--output", "json"}
	for _, scope := range scopes {
		arguments = append(arguments, "--scope", scope)
	}
	command := exec.CommandContext(ctx, "headscale", arguments...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return client, fmt.Errorf("making an OAuth client: %w", err)
	}
	return client, json.Unmarshal(output, &client)
}

func (s *server) connect(client oauthClient) (*tailnet.Client, error) {
	return tailnet.NewClient(tailnet.Options{BaseURL: s.url, Credentials: tailnet.OAuth(client.ID, tailnet.Secret(client.Secret))})
}

// logIn adds a device that runs in this process. The caller closes it.
func (s *server) logIn(ctx context.Context, key tailnet.Secret, hostname string) (*tsnet.Server, error) {
	device := &tsnet.Server{
		Hostname: hostname, Dir: s.file("device-" + hostname), ControlURL: s.url, AuthKey: string(key), UserLogf: logger.Discard,
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	if _, err := device.Up(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("logging in as %s: %w", hostname, err), device.Close())
	}
	return device, nil
}
