package concurrent

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rs/zerolog"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/storytest"
	"github.com/tailsyncer/tailsyncer/internal/server"
	"github.com/tailsyncer/tailsyncer/internal/server/metrics"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/pkg/hooks"
)

const (
	// workers is what Metacontroller gives one controller.
	workers  = 8
	token    = "hook-token"
	examples = "../../examples/hooks/minimal/"
)

// syncer is wired as by `syncer serve`. Both it and its Tailscale API listen on loopback.
type syncer struct {
	*testing.T
	tailnet *embedded.Tailnet
	hooks   *httptest.Server
	metrics http.Handler
	// rotations changes the OAuth client's secret.
	rotations atomic.Int32
}

func start(t *testing.T) *syncer {
	s := &syncer{T: t, tailnet: embedded.New(embedded.Options{})}
	api := httptest.NewServer(s.tailnet)
	t.Cleanup(api.Close)

	registry, log := metrics.New("test"), zerolog.New(io.Discard)
	all, err := hooks.New(hooks.Options{Settings: hooks.DefaultSettings(), Log: log, Metrics: registry.Registerer(), API: hooks.API{
		URL: api.URL, Rate: 10_000, Burst: 100,
		Credentials: func() (hooks.Credentials, error) {
			return hooks.Credentials{ClientID: "id", ClientSecret: fmt.Sprint("secret-", s.rotations.Load())}, nil
		},
	}})
	s.must(err)
	tokenFile := filepath.Join(t.TempDir(), "token")
	s.must(os.WriteFile(tokenFile, []byte(token), 0o600))
	tokens, err := server.LoadTokens(tokenFile, log)
	s.must(err)

	handler := server.New(server.Options{Hooks: all, Tokens: tokens, Limits: server.DefaultLimits(), Log: log, Observe: registry.ObserveHook})
	registry.WatchServer(handler)
	s.hooks, s.metrics = httptest.NewServer(handler), registry.Handler()
	t.Cleanup(s.hooks.Close)
	return s
}

func (s *syncer) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// call may be used on any goroutine. It returns the answer, which must be a success.
func (s *syncer) call(path string, body []byte) string {
	request, _ := http.NewRequestWithContext(s.Context(), http.MethodPost, s.hooks.URL+"/v1/"+path, bytes.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := s.hooks.Client().Do(request)
	if err != nil {
		s.Error(err)
		return ""
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		s.Errorf("%s: %d %.200s %v", path, response.StatusCode, answer, err)
	}
	return string(answer)
}

func (s *syncer) scrape() string {
	answer := httptest.NewRecorder()
	s.metrics.ServeHTTP(answer, httptest.NewRequestWithContext(s.Context(), http.MethodGet, "/metrics", nil))
	return answer.Body.String()
}

func (s *syncer) example(name string) []byte {
	body, err := os.ReadFile(examples + name)
	s.must(err)
	return body
}

func together(work func(worker int)) {
	var running sync.WaitGroup
	for worker := range workers {
		running.Go(func() { work(worker) })
	}
	running.Wait()
}

// Every worker sends a request to every hook, so the calls about one object overlap too, as a retry and its original may.
// Meanwhile the API fails now and then, the credentials are rotated, and the metrics are read.
func TestEveryHookAnswersManyCallersAtOnce(t *testing.T) {
	s := start(t)
	files, err := filepath.Glob(examples + "*-*.json")
	if err != nil || len(files) < 40 {
		t.Fatalf("found %d requests: %v", len(files), err)
	}
	requests, rules := map[string][]byte{}, map[string]string{}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".json")
		path := strings.Replace(name, "-", "/", 1)
		if requests[path] = storytest.Fullest(t)[name]; requests[path] == nil {
			requests[path] = s.example(name + ".json")
		}
		if strings.HasSuffix(path, "/customize") {
			rules[path] = s.call(path, requests[path])
		}
	}
	var apiCalls atomic.Int32
	s.tailnet.Inject(func(embedded.Call) embedded.Fault {
		return []embedded.Fault{5: embedded.ServerError, 9: embedded.LostReply, 12: embedded.Odd404}[apiCalls.Add(1)%13]
	})

	together(func(worker int) {
		for path, body := range requests {
			if answer := s.call(path, body); rules[path] != "" && answer != rules[path] {
				t.Errorf("%s answered %.200s, and alone %.200s", path, answer, rules[path])
			}
			if worker == 0 {
				s.rotations.Add(1)
				s.scrape()
			}
		}
	})
	want := fmt.Sprintf(`tailsyncer_hook_calls_total{code="200",controller="binder",hook="sync"} %d`, workers)
	if !strings.Contains(s.scrape(), want) || apiCalls.Load() == 0 {
		t.Errorf("after %d calls of the API, the metrics lack %s", apiCalls.Load(), want)
	}
}

func TestNamesThatAreClaimedAtOnceEachGetTheirOwnService(t *testing.T) {
	const each = 12
	s := start(t)
	template := string(s.example("vipservice-sync.json"))
	together(func(worker int) {
		for i := range each {
			name := fmt.Sprintf("name-%d-%d", worker, i)
			renamed := strings.NewReplacer(`: "web`, `: "`+name, "vip-uid", name).Replace(template)
			answer := s.call("vipservice/sync", []byte(renamed))
			if service, found := s.tailnet.Service("svc:" + name); !found || !strings.Contains(answer, `"`+service.Addrs[0]+`"`) {
				t.Errorf("%s has %v, and the answer is %s", name, service.Addrs, answer)
			}
		}
	})
	if writes, logins := s.tailnet.Writes(), s.tailnet.Calls(tailnet.OpToken); writes != workers*each || logins != 1 {
		t.Errorf("%d writes and %d logins, want %d and 1", writes, logins, workers*each)
	}
}

func TestNoCallerReachesAnotherTailnetWhileTheCredentialsChange(t *testing.T) {
	home := embedded.New(embedded.Options{})
	other := home.Beside("other")
	client, err := tailnet.NewClient(home.ClientOptions())
	if err != nil {
		t.Fatal(err)
	}
	confined := client.Confined(tailnet.Home{Suffixes: []string{home.Suffix()}, Fingerprint: client.Fingerprint()})
	var minted atomic.Int32
	mint := func() {
		if _, err := confined.CreateAuthKey(t.Context(), tailnet.KeyRequest{Tags: []string{"tag:k8s"}}); err == nil {
			minted.Add(1)
		}
	}
	mint()
	together(func(worker int) {
		for i := range 100 {
			if worker == 0 {
				home.UseCredentialsOf([]string{"other", ""}[i%2])
			}
			if i%25 == 0 {
				home.RevokeTokens()
			}
			mint()
			confined.Health()
		}
	})
	if other.Writes() > 0 || minted.Load() == 0 || home.KeysMinted() != int(minted.Load()) {
		t.Errorf("%d writes to the other tailnet; ours minted %d keys, and the callers got %d", other.Writes(), home.KeysMinted(), minted.Load())
	}
}
