//go:build e2e

package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

func TestEveryHookWantsTheToken(t *testing.T) {
	dir := t.TempDir()
	api, err := cluster.StartTailnetAPI(dir, embedded.New(embedded.Options{}))
	cluster.Must(t, err)
	defer api.Close()
	syncer, err := cluster.StartSyncer(t.Context(), dir, api.Env(), cluster.SyncerOptions{})
	cluster.Must(t, err)
	defer syncer.Close()

	manifest, err := cluster.ReadManifests(cluster.RepoPath("compositecontrollers"))
	cluster.Must(t, err)
	hooks := regexp.MustCompile(`https://`+regexp.QuoteMeta(syncer.Address)+`/\S+`).FindAllString(syncer.Redirect(manifest), -1)
	if len(hooks) == 0 {
		t.Fatal("the manifests name no hooks")
	}
	for _, url := range hooks {
		for authorization, want := range map[string]int{
			"":                             http.StatusUnauthorized,
			"Bearer " + syncer.Token + "x": http.StatusUnauthorized,
			// With the token, the call gets as far as its empty body.
			"Bearer " + syncer.Token: http.StatusBadRequest,
		} {
			if got := post(t, syncer.Client, url, authorization); got != want {
				t.Errorf("%s with the authorization %q: got %d, want %d", url, authorization, got, want)
			}
		}
	}
}

func post(t *testing.T, client *http.Client, url, authorization string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader("{}"))
	cluster.Must(t, err)
	request.Header.Set("Content-Type", "application/json")
	if authorization != "" {
		request.Header.Set("Authorization", authorization)
	}
	response, err := client.Do(request)
	cluster.Must(t, err)
	defer response.Body.Close()
	return response.StatusCode
}
