package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/storytest"
)

// served is syncer serve, running in this process on ports of its own choosing.
type served struct {
	t              *testing.T
	hooks, metrics string
	token          string

	mutex   sync.Mutex
	log     bytes.Buffer
	started chan struct{}
}

func (s *served) Write(line []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var entry struct{ Message, Address string }
	_ = json.Unmarshal(line, &entry)
	switch entry.Message {
	case "serving metrics":
		s.metrics = "http://" + entry.Address
	case "serving the hooks":
		s.hooks = "http://" + entry.Address
		close(s.started)
	}
	return s.log.Write(line)
}

func startServe(t *testing.T, args ...string) *served {
	t.Helper()
	s := &served{t: t, started: make(chan struct{})}
	command := newRootCommand()
	command.SetErr(s)
	command.SetArgs(append([]string{"serve", "--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0", "--log-format=json",
		"--shutdown-delay=0"}, args...))
	ended := make(chan error, 1)
	go func() { ended <- command.ExecuteContext(t.Context()) }()
	select {
	case <-s.started:
	case err := <-ended:
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	return s
}

func (s *served) do(method, url string, body []byte) (status int, answer string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, url, bytes.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	if method == http.MethodPost {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

// call posts to the hook named <controller>-<operation>.
func (s *served) call(name string, body []byte) (status int, answer string) {
	s.t.Helper()
	return s.do(http.MethodPost, s.hooks+"/v1/"+strings.Replace(name, "-", "/", 1), body)
}

func (s *served) expect(url string, want ...string) {
	s.t.Helper()
	_, answer := s.do(http.MethodGet, url, nil)
	for _, text := range want {
		if !strings.Contains(answer, text) {
			s.t.Errorf("%s lacks %s:\n%.2000s", url, text, answer)
		}
	}
}

// repoFile takes a path from the root of the repository.
func repoFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("..", "..", path))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// curlLine matches a printed command, with its URL's path and the file that it posts, if any.
var curlLine = regexp.MustCompile(`curl -s http://[^/]+(/\S+)(?: -d @(\S+))?`)

// curl does as the program would, which posts a file as a form and without its line breaks.
func (s *served) curl(path, file string) string {
	s.t.Helper()
	method, body := http.MethodGet, []byte(nil)
	if file != "" {
		method, body = http.MethodPost, bytes.ReplaceAll(repoFile(s.t, file), []byte("\n"), nil)
	}
	status, answer := s.do(method, s.hooks+path, body)
	if status != http.StatusOK {
		s.t.Errorf("%s with %q: %d %s", path, file, status, answer)
	}
	return answer
}

func fileWith(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheLinesThatMakeRunPrintsMakeAndReleaseATailscaleService(t *testing.T) {
	lines := curlLine.FindAllStringSubmatch(string(repoFile(t, "make/run.mk")), -1)
	want := []string{`"addresses":["100.`, `"name":"svc:web"`, `"finalized":true`, `{"vipServices":[]}`}
	if len(lines) != len(want) {
		t.Fatalf("found the lines %q", lines)
	}
	// The second folder has the files of an earlier release, which show no Binder. Users have written requests like them.
	for _, folder := range []string{"", "cmd/syncer/testdata/hand-written"} {
		s := startServe(t, "--dev")
		for i, line := range slices.Concat(lines, lines) {
			path, file := line[1], line[2]
			if file != "" && folder != "" {
				file = filepath.Join(folder, filepath.Base(file))
			}
			if answer := s.curl(path, file); !strings.Contains(answer, want[i%len(want)]) {
				t.Errorf("%s with %q lacks %s:\n%s", path, file, want[i%len(want)], answer)
			}
		}
	}
}

func TestTheExamplesLineIsServedWithAndWithoutTheRevision(t *testing.T) {
	s, line := startServe(t, "--dev"), curlLine.FindStringSubmatch(string(repoFile(t, "examples/hooks/README.md")))
	for _, path := range []string{line[1], strings.Replace(line[1], "/sync", kinds.Revision+"/sync", 1)} {
		if answer := s.curl(path, line[2]); !strings.Contains(answer, `"kind":"Exposure"`) {
			t.Errorf("%s answered %s", path, answer)
		}
	}
}

func TestDevModeServesItsMetrics(t *testing.T) {
	s := startServe(t, "--dev")
	for range 2 {
		s.curl("/v1/vipservice/sync", "examples/hooks/minimal/vipservice-sync.json")
		s.curl("/v1/vipservice/finalize", "examples/hooks/minimal/vipservice-finalize.json")
	}
	s.call("binder-sync", storytest.Fullest(t)["binder-sync"])
	s.expect(s.metrics+"/metrics",
		`tailsyncer_hook_calls_total{code="200",controller="vipservice",hook="sync"} 2`,
		`tailsyncer_api_calls_total{operation="delete_service",result="ok"} 2`,
		`tailsyncer_hostnames{kind="Ingress",ready="true"} 1`,
		`tailsyncer_certificate_expiry_timestamp_seconds{hostname="web"}`,
		`tailsyncer_inventory_timestamp_seconds`)
	s.expect(s.metrics+"/readyz", "ok")
	s.expect(s.metrics+"/debug/pprof/", "not found")
}

func TestServeRefusesToStartWithoutItsFiles(t *testing.T) {
	present, missing := fileWith(t, "value"), filepath.Join(t.TempDir(), "missing")
	for flag, want := range map[string]string{
		"--hook-token-file":    "hook token",
		"--client-id-file":     "OAuth client ID",
		"--client-secret-file": "OAuth client secret",
	} {
		command := newRootCommand()
		command.SetArgs([]string{
			"serve", "--listen=127.0.0.1:0", "--login-server=http://127.0.0.1:0", "--shutdown-delay=0",
			"--hook-token-file", present, "--client-id-file", present, "--client-secret-file", present, flag, missing,
		})
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		if err := command.ExecuteContext(ended); err == nil || !strings.Contains(err.Error(), want+": open "+missing) {
			t.Errorf("%s gave %v", flag, err)
		}
	}
}

func TestCredentialsMayComeAfterTheStart(t *testing.T) {
	tailnet := embedded.New(embedded.Options{ClientID: "id", ClientSecret: "secret"})
	api := httptest.NewServer(tailnet)
	defer api.Close()
	folder := t.TempDir()
	s := startServe(t, "--allow-missing-credentials", "--login-server", api.URL, "--hook-token-file", fileWith(t, "token"),
		"--client-id-file", filepath.Join(folder, "id"), "--client-secret-file", filepath.Join(folder, "secret"))
	s.token = "token"
	request := repoFile(t, "examples/hooks/minimal/vipservice-sync.json")

	s.expect(s.metrics+"/readyz", "ok")
	if status, answer := s.call("vipservice-sync", request); status != http.StatusOK || !strings.Contains(answer, `"failure"`) {
		t.Errorf("with no credentials: %d %s", status, answer)
	}
	for _, name := range []string{"id", "secret"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// Another name, since the first is not tried again for a few seconds.
	_, answer := s.call("vipservice-sync", regexp.MustCompile(`\bweb\b`).ReplaceAll(request, []byte("shop")))
	if _, made := tailnet.Service("svc:shop"); !made {
		t.Errorf("with credentials: %s", answer)
	}
}
