package hooks_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"
)

func TestTheHooksOfGatewayAPIGiveTheirGoldenAnswers(t *testing.T) {
	// What an answer is there to show is spelled out too, so that rewriting the golden files cannot lose it.
	shows := map[string][]string{
		"gateway-sync":              {`"hostname": "default-web-gateway"`, `"host": "10.96.0.10"`, `"attachedRoutes": 1`},
		"per-hostname-gateway-sync": {`"tenant": "default"`, `"dnsName": "wiki.example.com", "recordType": "AAAA"`},
		"httproute-sync":            {`"kind": "RoutePart"`, `"reason": "ResolvedRefs"`},
	}
	files, _ := fs.Glob(os.DirFS(examples+"gateway"), "*")
	for _, file := range files {
		name := strings.TrimSuffix(file, ".json")
		answer := expectGolden(t, newTailnet(), "gateway/"+name)
		for _, text := range shows[name] {
			if !strings.Contains(answer, text) {
				t.Errorf("the answer to %s lacks %s", name, text)
			}
		}
		tree := decode(t, readExample(t, "gateway/"+name))
		withoutEachField(tree, "", func(path string) {
			_, err := callFresh(t, newTailnet(), strings.TrimPrefix(name, "per-hostname-"), encode(tree))
			if err != nil && !essential.MatchString(path) && !strings.HasPrefix(path, "/controller/") {
				t.Errorf("%s without %s: %v", name, path, err)
			}
		})
	}
	expectOnly(t, "gateway", files)
}

// A later release of Gateway API may narrow a match with a field that we do not know.
func TestAMatchWithAnUnknownFieldIsNotServed(t *testing.T) {
	request := strings.Replace(string(readExample(t, "gateway/httproute-sync")), `{"path":`, `{"cookies": [{"name": "a"}], "path":`, 1)
	answer, err := callFresh(t, newTailnet(), "httproute-sync", []byte(request))
	if text := string(answer); err != nil || !strings.Contains(text, "cookies is not supported") || strings.Contains(text, "10.96.0.10") {
		t.Errorf("got %s, %v", answer, err)
	}
}
