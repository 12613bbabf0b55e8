package main

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/storytest"
)

const markerKey = "MARKERKEY"

// privateData matches the entries of Secrets that hold keys. The others show in statuses.
var privateData = regexp.MustCompile(`("(?:_machinekey|profile-\w+|tls\.key|tls\.crt|cap-\d+\.hujson)": ?)"[^"]*"`)

var loginData = regexp.MustCompile(`"(device_id|_current-profile)"`)

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// withMarkers returns a request with the marker in its Secrets in several ways,
// some of which make it malformed.
func withMarkers(request []byte) (variants [][]byte) {
	// A replica with no device is minted a key.
	variants = append(variants, loginData.ReplaceAll(request, []byte(`"other"`)))
	if !privateData.Match(request) {
		return variants
	}
	for _, value := range []string{
		`"` + inBase64(markerKey) + `"`,
		`"` + inBase64(`{"AuthKey":"`+markerKey+`","Config":{"PrivateNodeKey":"privkey:`+markerKey+`"}}`) + `"`,
		`"` + inBase64(`{"AdvertiseServices":"`+markerKey+`"`) + `"`,
		`"` + markerKey + `!"`, `["` + markerKey + `"]`, markerKey,
	} {
		variants = append(variants, privateData.ReplaceAll(request, []byte("${1}"+value)))
	}
	return variants
}

// public returns all of an answer but its children, which may hold auth keys.
func public(status int, answer string) string {
	var response struct{ Status, Annotations, Attachments json.RawMessage }
	if status != http.StatusOK || json.Unmarshal([]byte(answer), &response) != nil {
		return answer
	}
	return string(response.Status) + string(response.Annotations) + string(response.Attachments)
}

// Every other log level writes a part of what debug does.
func TestNoKeyReachesALogAnErrorAStatusOrAMetric(t *testing.T) {
	requests := map[string][][]byte{markerKey + "-sync": {nil}, "binder-" + markerKey + "?" + markerKey: {nil}}
	for name, request := range storytest.Fullest(t) {
		requests[name] = withMarkers(request)
	}
	examples, _ := filepath.Glob("../../examples/hooks/minimal/*.json")
	for _, path := range examples {
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		requests[name] = append(requests[name], withMarkers(repoFile(t, "examples/hooks/minimal/"+name+".json"))...)
	}
	for _, fault := range []embedded.Fault{embedded.NoFault, embedded.LostReply, embedded.ErrorPage} {
		t.Run("fault="+string(fault), func(t *testing.T) {
			api := embedded.New(embedded.Options{})
			api.Inject(embedded.Always(fault))
			apiServer := httptest.NewServer(api)
			defer apiServer.Close()
			s := startServe(t, "--log-level=debug", "--login-server="+apiServer.URL,
				"--hook-token-file="+fileWith(t, markerKey+"-token"),
				"--client-id-file="+fileWith(t, "id"), "--client-secret-file="+fileWith(t, markerKey+"-secret"))

			s.token = markerKey + "-wrong"
			answers := public(s.call("binder-sync", nil))
			s.token = markerKey + "-token"
			for name, variants := range requests {
				for _, request := range variants {
					answers += public(s.call(name, request))
				}
			}
			if fault == embedded.NoFault && api.KeysMinted() == 0 {
				t.Error("no key was minted")
			}

			_, metrics := s.do(http.MethodGet, s.metrics+"/metrics", nil)
			s.mutex.Lock()
			defer s.mutex.Unlock()
			hasNoKey(t, s.log.String(), `"status":401`, `"status":400`, `"status":200`)
			hasNoKey(t, answers, "tls.crt", "_machinekey", "ProxyGroupReady")
			hasNoKey(t, metrics, `code="404"`)
		})
	}
}

// hasNoKey also wants some landmarks, to know that it searched the right text.
func hasNoKey(t *testing.T, text string, landmarks ...string) {
	t.Helper()
	for _, key := range []string{markerKey, inBase64(markerKey), "tskey-"} {
		if at := strings.Index(text, key); at >= 0 {
			t.Errorf("a key shows in: %s", text[max(at-200, 0):at+len(key)])
		}
	}
	for _, landmark := range landmarks {
		if !strings.Contains(text, landmark) {
			t.Errorf("%s is missing from: %.500s", landmark, text)
		}
	}
}
