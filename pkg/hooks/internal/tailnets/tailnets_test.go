package tailnets_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/internal/webhook/webhooktest"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

const marker = "MARKER-of-the-client"

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) { return t(request) }

func newDirectory(t *testing.T, edit func(*tailnets.Options)) *tailnets.Directory {
	t.Helper()
	options := tailnets.Options{Settings: settings.Default(), Client: embedded.New(embedded.Options{}).ClientOptions()}
	options.Settings.LoginServer = "https://default.invalid"
	edit(&options)
	directory, err := tailnets.NewDirectory(options, time.Now)
	if err != nil {
		t.Fatal(err)
	}
	return directory
}

func secret(name, key string) *corev1.Secret {
	return &corev1.Secret{
		TypeMeta:   webhook.TypeMeta(corev1.SchemeGroupVersion, "Secret"),
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: name},
		Data:       map[string][]byte{"client_id": []byte("id"), key: []byte(marker)},
	}
}

// call returns a Tailnet's one condition, and the Secrets that it asks for.
func call(
	t *testing.T, directory *tailnets.Directory, operation webhook.Operation, related ...webhooktest.Object,
) (metav1.Condition, webhook.Set[corev1.Secret]) {
	t.Helper()
	response := webhooktest.Call[tailscale.TailnetStatus, corev1.Secret](t, tailnets.New(directory), operation, webhooktest.Request{
		Parent: &tailscale.Tailnet{
			TypeMeta:   webhook.TypeMeta(kinds.Tailnet.GroupVersion, "Tailnet"),
			ObjectMeta: metav1.ObjectMeta{Name: "partner", UID: "uid"},
			Spec:       tailscale.TailnetSpec{Credentials: tailscale.TailnetCredentials{SecretName: "oauth"}},
		},
		Related: related,
	})
	if response.Finalized {
		t.Fatal("the Tailnet is let go")
	}
	copies := webhook.Set[corev1.Secret]{}
	for _, child := range response.Children {
		copies[child.Namespace+"/"+child.Name] = child
	}
	return response.Status.Conditions[0], copies
}

func TestAnEmptyLoginURLIsTailscalesOwn(t *testing.T) {
	directory := newDirectory(t, func(*tailnets.Options) {})
	_, copies := call(t, directory, webhook.Sync, secret("oauth", "client_secret"))
	if found := directory.Find("partner", copies); found.Problem != nil || found.LoginServer != "https://controlplane.tailscale.com" {
		t.Errorf("found %q, %v", found.LoginServer, found.Problem)
	}
	if text := fmt.Sprintf("%+v", directory.Health()); strings.Contains(text, marker) {
		t.Errorf("the health has the secret: %s", text)
	}
}

func TestAServerThatEchoesTheSecretGetsItIntoNoStatus(t *testing.T) {
	directory := newDirectory(t, func(options *tailnets.Options) {
		options.Client.Transport = transport(func(request *http.Request) (*http.Response, error) {
			form, err := io.ReadAll(request.Body)
			return &http.Response{StatusCode: http.StatusBadRequest,
				Body: io.NopCloser(bytes.NewReader(fmt.Appendf(nil, `{"message":%q}`, form)))}, err
		})
	})
	ready, copies := call(t, directory, webhook.Sync, secret("oauth", "client_secret"))
	if ready.Reason != reasons.InvalidOAuth || !strings.Contains(ready.Message, "client_id=id") ||
		strings.Contains(ready.Message, marker) || len(copies) > 0 {
		t.Errorf("%+v, with %d copies", ready, len(copies))
	}
	if health := directory.Health(); health["partner"].Cause() != tailnet.CauseCredentials || health[""].Err != nil {
		t.Errorf("the health is %v", health)
	}
}

func TestWhatKeepsATailnetFromBeingUsed(t *testing.T) {
	namesake := secret("tailsyncer-tailnet-partner", "client_secret")
	directory := newDirectory(t, func(*tailnets.Options) {})
	for want, related := range map[string][]webhooktest.Object{
		"needs a token in --tailnet-token-dir": {secret("oauth", "audience")},
		"has the name that the copy":           {secret("oauth", "client_secret"), namesake},
	} {
		if ready, copies := call(t, directory, webhook.Sync, related...); !strings.Contains(ready.Message, want) || len(copies) > 0 {
			t.Errorf("want %q: %+v, with %d copies", want, ready, len(copies))
		}
	}

	found := directory.Find("partner", webhook.Set[corev1.Secret]{"kube-system/" + namesake.Name: namesake})
	if _, err := found.API.Devices(t.Context()); found.Problem == nil || !tailnet.IsCredentials(err) {
		t.Errorf("a namesake of the copy gives %v, and a call %v", found.Problem, err)
	}
	beside := newDirectory(t, func(options *tailnets.Options) { options.Settings.APIGroup = settings.OwnAPIGroup })
	if problem := beside.Find("partner", nil).Problem; problem == nil || !strings.Contains(problem.Message, "beside the stock operator") {
		t.Errorf("beside the stock operator: %v", problem)
	}
}

func TestATailnetStaysUnlessItsUsersWereLookedFor(t *testing.T) {
	if ready, _ := call(t, newDirectory(t, func(*tailnets.Options) {}), webhook.Finalize); ready.Reason != reasons.TailnetInUse {
		t.Errorf("%+v", ready)
	}
}
