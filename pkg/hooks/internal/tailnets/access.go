package tailnets

import (
	"cmp"
	"net/url"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// The keys of a Tailnet's Secret. Only the copy has keyLoginURL.
const (
	keyClientID     = "client_id"
	keyClientSecret = "client_secret"
	keyAudience     = "audience"
	keyLoginURL     = "login_url"
)

// access is all that it takes to reach a Tailnet. It has a clientSecret or an audience.
type access struct {
	name, loginURL     string
	clientID, audience string
	clientSecret       tailnet.Secret
}

// wantedAccess returns what a Tailnet and its Secret ask for, or why that cannot work.
func wantedAccess(parent *tailscale.Tailnet, secret *corev1.Secret) (access, *v1alpha1.Problem) {
	wanted := readAccess(parent.Name, secret)
	wanted.loginURL = cmp.Or(strings.TrimRight(strings.TrimSpace(parent.Spec.LoginURL), "/"), settings.Default().LoginServer)
	lacks := func(keys string) *v1alpha1.Problem {
		return v1alpha1.Problemf(reasons.InvalidSecret, "Secret %s/%s has no %s", secret.Namespace, secret.Name, keys)
	}
	switch {
	case !isServerURL(wanted.loginURL):
		return access{}, v1alpha1.Problemf(reasons.InvalidLoginURL,
			"spec.loginUrl must be an http or https URL with no user or query, such as https://login.example.com")
	case wanted.clientID == "":
		return access{}, lacks(keyClientID)
	case wanted.clientSecret == "" && wanted.audience == "":
		return access{}, lacks(keyClientSecret + ", and no " + keyAudience)
	default:
		return wanted, nil
	}
}

func isServerURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http") && parsed.Hostname() != "" &&
		parsed.User == nil && parsed.RawQuery == "" && parsed.Fragment == ""
}

func readAccess(name string, secret *corev1.Secret) access {
	value := func(key string) string { return strings.TrimSpace(string(secret.Data[key])) }
	read := access{name: name, loginURL: value(keyLoginURL), clientID: value(keyClientID), audience: value(keyAudience)}
	if read.audience == "" {
		read.clientSecret = tailnet.Secret(value(keyClientSecret))
	}
	return read
}

// readCopy reports false for a Secret that is nil, or that only has the copy's name.
func readCopy(name string, secret *corev1.Secret) (access, bool) {
	if secret == nil || secret.Labels[names.LabelTailnet] != names.LabelValue(name) {
		return access{}, false
	}
	return readAccess(name, secret), true
}

func (a access) copyIn(namespace string) *corev1.Secret {
	data := map[string][]byte{keyLoginURL: []byte(a.loginURL), keyClientID: []byte(a.clientID)}
	if a.audience != "" {
		data[keyAudience] = []byte(a.audience)
	} else {
		data[keyClientSecret] = []byte(a.clientSecret)
	}
	return &corev1.Secret{
		TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "Secret"),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace,
			Name:      names.TailnetCopy(a.name),
			Labels:    map[string]string{names.LabelTailnet: names.LabelValue(a.name)},
		},
		Data: data,
	}
}
