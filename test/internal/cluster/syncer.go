package cluster

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
)

// SyncerOptions may all be left out.
type SyncerOptions struct {
	// Replicas is how many processes answer at the one address. The default is one.
	Replicas int
	// Args are further flags for `syncer serve`.
	Args []string
	// Env are further environment variables.
	Env []string
	// MetricsPort, if set, is where each replica serves its metrics, on the address that ReplicaHost returns.
	MetricsPort string
}

// Syncer is the real binary, serving TLS and asking for a token.
type Syncer struct {
	Replicas []*Process
	// Address is the host and port at which the replicas are reached.
	Address string
	Token   string
	// Client trusts the syncer's certificate. It sends no token.
	Client *http.Client

	keys     keyPair
	baseArgs [][]string
	balancer *httptest.Server
}

// StartSyncer builds and starts the syncer, with its files in dir. apiEnv
// points it at a Tailscale API, as [TailnetAPI.Env] does. The caller must close it.
func StartSyncer(ctx context.Context, dir string, apiEnv []string, options SyncerOptions) (*Syncer, error) {
	binary, err := BuildSyncer(ctx)
	if err != nil {
		return nil, err
	}
	keys, err := newKeyPair(loopback)
	if err != nil {
		return nil, err
	}
	s := &Syncer{Token: rand.Text(), Client: &http.Client{Transport: keys.transport()}, keys: keys}
	err = writeFiles(dir, map[string][]byte{"hook.token": []byte(s.Token), "hook.crt": keys.certificate, "hook.key": keys.key})
	if err != nil {
		return nil, err
	}

	// The replicas' webhooks share a port, on addresses of their own. The API server calls the first.
	_, admissionPort, _ := net.SplitHostPort(FreeAddress())
	var addresses []string
	for i := range max(options.Replicas, 1) {
		s.Address = FreeAddress()
		addresses = append(addresses, s.Address)
		s.baseArgs = append(s.baseArgs, []string{
			"serve",
			"--listen=" + s.Address,
			"--admission-listen=" + net.JoinHostPort(ReplicaHost(i), admissionPort),
			"--hook-token-file=" + filepath.Join(dir, "hook.token"),
			"--tls-cert-file=" + filepath.Join(dir, "hook.crt"),
			"--tls-key-file=" + filepath.Join(dir, "hook.key"),
		})
		if options.MetricsPort != "" {
			s.baseArgs[i] = append(s.baseArgs[i], "--metrics-listen="+net.JoinHostPort(ReplicaHost(i), options.MetricsPort))
		}
		s.Replicas = append(s.Replicas, &Process{
			Name:  fmt.Sprintf("syncer-%d", i),
			Dir:   dir,
			Path:  binary,
			Env:   slices.Concat(apiEnv, options.Env),
			Ready: answers(s.Client, "https://"+s.Address+"/readyz"),
		})
	}
	if len(addresses) > 1 {
		if s.balancer, err = startBalancer(keys, addresses); err != nil {
			return nil, err
		}
		s.Address = s.balancer.Listener.Addr().String()
	}
	if err := s.Restart(ctx, options.Args...); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// ReplicaHost returns the loopback address of the i-th replica.
func ReplicaHost(i int) string { return fmt.Sprintf("127.0.0.%d", 1+i) }

// Restart kills every replica and starts it with args in place of SyncerOptions.Args.
func (s *Syncer) Restart(ctx context.Context, args ...string) error {
	s.Kill()
	for i, replica := range s.Replicas {
		replica.Args = slices.Concat(s.baseArgs[i], args)
	}
	return s.Start(ctx)
}

// Start starts the replicas that are not running.
func (s *Syncer) Start(ctx context.Context) error {
	for _, replica := range s.Replicas {
		if err := replica.Start(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Stop shuts every replica down gracefully.
func (s *Syncer) Stop() {
	for _, replica := range s.Replicas {
		replica.Stop()
	}
}

// Kill kills every replica.
func (s *Syncer) Kill() {
	for _, replica := range s.Replicas {
		replica.Kill()
	}
}

// Close kills every replica and gives up the address.
func (s *Syncer) Close() {
	s.Kill()
	if s.balancer != nil {
		s.balancer.CloseClientConnections()
		s.balancer.Close()
	}
}
