package hooks_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/offline/storytest"
)

// Metacontroller lists the children first and the related objects after them.
func TestASecretLabelledWhileARequestIsGatheredIsStillTheProxys(t *testing.T) {
	whole := storytest.Fullest(t)["dedicatedproxy-sync"]
	want, err := callFresh(t, newTailnet(), "dedicatedproxy-sync", whole)
	if err != nil {
		t.Fatal(err)
	}

	request := decode(t, whole)
	children, related := request["children"].(map[string]any), request["related"].(map[string]any)
	children["Secret.v1"], related["Secret.v1"] = map[string]any{}, children["Secret.v1"]
	torn, _ := json.Marshal(request)

	api := newTailnet()
	got, err := callFresh(t, api, "dedicatedproxy-sync", torn)
	if err != nil || api.KeysMinted() != 0 || !bytes.Equal(got, want) {
		t.Errorf("minted %d keys, with error %v, and answered\n%s\nwant\n%s", api.KeysMinted(), err, got, want)
	}
}
