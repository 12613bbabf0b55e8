package tailnet_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCredentialFilesAreTrimmedAndReadAgain(t *testing.T) {
	dir := t.TempDir()
	options := serve(t, embedded.New(embedded.Options{ClientID: "id", ClientSecret: "new"}))
	secret := filepath.Join(dir, "secret")
	options.Credentials = tailnet.OAuthFiles(write(t, filepath.Join(dir, "id"), "\ufeffid\r\n"), secret)
	client := newClient(t, options)

	if _, err := client.Services(t.Context()); err == nil || !strings.Contains(err.Error(), "client secret: open "+secret) {
		t.Errorf("a missing file gave %v", err)
	}
	write(t, secret, "\n")
	if _, err := client.Services(t.Context()); err == nil || !strings.Contains(err.Error(), "is empty") {
		t.Errorf("an empty file gave %v", err)
	}
	write(t, secret, "old\n")
	if _, err := client.Services(t.Context()); !tailnet.IsRefused(err) || !strings.Contains(err.Error(), "credentials were not accepted") {
		t.Errorf("a wrong secret gave %v", err)
	}
	write(t, secret, " new\n")
	if _, err := client.Services(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestWorkloadIdentity(t *testing.T) {
	options := serve(t, embedded.New(embedded.Options{ClientID: "federated"}))
	options.Credentials = tailnet.WorkloadIdentity("federated", write(t, filepath.Join(t.TempDir(), "token"), "a.b.c\n"))
	if _, err := newClient(t, options).Services(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestOneTokenServesUntilItAgesOrIsRevoked(t *testing.T) {
	now := time.Unix(1000, 0)
	api := embedded.New(embedded.Options{Now: func() time.Time { return now }})
	client := api.Client()
	burst := func(wantTokens int) {
		t.Helper()
		var calls sync.WaitGroup
		for i := range 20 {
			calls.Go(func() {
				if err := client.PutService(t.Context(), tailnet.Service{Name: fmt.Sprintf("svc:s%d-%d", wantTokens, i)}); err != nil {
					t.Error(err)
				}
			})
		}
		calls.Wait()
		if got := api.Calls(tailnet.OpToken); got != wantTokens {
			t.Errorf("%d tokens were fetched, want %d", got, wantTokens)
		}
	}
	burst(1)
	now = now.Add(55 * time.Minute)
	burst(2)
	if calls := api.Calls(); calls != 40 {
		t.Errorf("40 writes took %d calls", calls)
	}
	api.RevokeTokens()
	burst(3)
}

func TestALasting401IsTriedOnlyTwice(t *testing.T) {
	calls, always := 0, canned(401, `{"message":"no"}`)
	options := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			calls++
		}
		always.ServeHTTP(w, r)
	}))
	if _, err := newClient(t, options).Services(t.Context()); !tailnet.IsRefused(err) || calls != 2 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

func TestTokenEndpointSaysNothingAboutTheObjectAndEchoesNoSecret(t *testing.T) {
	for _, status := range []int{400, 401, 403, 404} {
		options := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"error_description":"no client has the secret hunter2"}`, status)
		}))
		_, err := newClient(t, options).Service(t.Context(), "svc:web")
		if err == nil || !strings.HasSuffix(err.Error(), "401: the credentials were not accepted: no client has the secret [redacted]") {
			t.Errorf("%d gave %v", status, err)
		}
	}
	if grant, _ := tailnet.OAuth("id", "hunter2")(); strings.Contains(fmt.Sprintf("%v %#v", grant, grant), "hunter2") {
		t.Error("a grant prints its secret")
	}
}
