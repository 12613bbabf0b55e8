package cluster

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
)

// The OAuth credentials that clients of a TailnetAPI are given.
const (
	ClientID     = "test-client"
	ClientSecret = "test-secret"
)

// TailnetAPI serves an embedded tailnet on loopback.
type TailnetAPI struct {
	URL string

	dir     string
	server  *httptest.Server
	handler atomic.Pointer[http.Handler]
}

// StartTailnetAPI serves handler, which is an embedded.Tailnet or wraps one,
// and writes OAuth credentials for it into dir. The caller must close it.
func StartTailnetAPI(dir string, handler http.Handler) (*TailnetAPI, error) {
	err := writeFiles(dir, map[string][]byte{
		"client_id":     []byte(ClientID),
		"client_secret": []byte(ClientSecret),
	})
	if err != nil {
		return nil, err
	}
	api := &TailnetAPI{dir: dir}
	api.Serve(handler)
	api.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		(*api.handler.Load()).ServeHTTP(w, request)
	}))
	api.URL = api.server.URL
	return api, nil
}

// Serve puts another handler at the same address.
func (a *TailnetAPI) Serve(handler http.Handler) { a.handler.Store(&handler) }

// Env points the syncer, or the stock operator, at this API.
func (a *TailnetAPI) Env() []string {
	return []string{
		"OPERATOR_LOGIN_SERVER=" + a.URL,
		"CLIENT_ID_FILE=" + filepath.Join(a.dir, "client_id"),
		"CLIENT_SECRET_FILE=" + filepath.Join(a.dir, "client_secret"),
	}
}

// Close stops serving.
func (a *TailnetAPI) Close() {
	a.server.CloseClientConnections()
	a.server.Close()
}
