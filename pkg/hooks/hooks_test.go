package hooks_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/pkg/hooks"
)

func TestNewNamesWhatIsMissing(t *testing.T) {
	_, err := hooks.New(hooks.Options{})
	for _, field := range []string{"Namespace", "APIGroup", "LoginServer", "DefaultTags", "DriftInterval"} {
		if err == nil || !strings.Contains(err.Error(), "Settings."+field+" must be") {
			t.Errorf("empty settings give %v, which does not name %s", err, field)
		}
	}
	if _, err := hooks.New(hooks.Options{Settings: hooks.DefaultSettings()}); err == nil || !strings.Contains(err.Error(), "credentials") {
		t.Errorf("no credentials give %v", err)
	}
}

func TestAnUnknownHookIsABadRequest(t *testing.T) {
	for name, want := range map[string]string{"teapot-sync": "proxyclass, proxygroup", "ingress-delete": "customize, sync and finalize"} {
		_, err := callFresh(t, newTailnet(), name, readExample(t, "minimal/ingress-sync"))
		if !errors.Is(err, hooks.ErrBadRequest) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a bad request that lists %s", name, err, want)
		}
	}
}

func TestCredentialsDoNotPrint(t *testing.T) {
	credentials := hooks.Credentials{ClientID: "id", ClientSecret: "hidden", IdentityToken: "hidden"}
	encoded, _ := json.Marshal(credentials)
	if text := fmt.Sprintf("%v %+v %#v %s", credentials, &credentials, credentials, encoded); strings.Contains(text, "hidden") {
		t.Errorf("a secret shows in %s", text)
	}
}
