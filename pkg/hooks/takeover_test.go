package hooks_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
)

// Metacontroller lists the children first and the related objects after them.
func TestASecretLabelledWhileARequestIsGatheredIsStillTheProxys(t *testing.T) {
	whole := readExample(t, "dedicatedproxy-sync")
	want, err := callFresh(t, embedded.New(embedded.Options{}), "dedicatedproxy-sync", whole)
	if err != nil {
		t.Fatal(err)
	}

	var request map[string]any
	if err := json.Unmarshal(whole, &request); err != nil {
		t.Fatal(err)
	}
	children, related := request["children"].(map[string]any), request["related"].(map[string]any)
	children["Secret.v1"], related["Secret.v1"] = map[string]any{}, children["Secret.v1"]
	torn, _ := json.Marshal(request)

	api := embedded.New(embedded.Options{})
	got, err := callFresh(t, api, "dedicatedproxy-sync", torn)
	if err != nil || api.KeysMinted() != 0 || !bytes.Equal(got, want) {
		t.Errorf("minted %d keys, with error %v, and answered\n%s\nwant\n%s", api.KeysMinted(), err, got, want)
	}
}
