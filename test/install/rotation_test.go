//go:build e2e

package install

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"strings"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/admission"
	"github.com/tailsyncer/tailsyncer/internal/cli/hooksecret"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// testRotation exposes a new name in each state that a rotation passes through.
func (s *site) testRotation(t *testing.T) {
	secret := func() hooksecret.Data {
		return get[corev1.Secret](t, s, secretResource, s.namespace, hooksecret.Name).Data
	}
	old := secret()
	if message, err := execute(t, s.Kubeconfig, s.syncer, "rotate", "finish", "-n", s.namespace); err == nil ||
		!strings.Contains(message, "no rotation has begun") {
		t.Errorf("finishing first: %v, %s", err, message)
	}

	for _, step := range []string{"begin", "finish"} {
		output(t, s.Kubeconfig, s.syncer, "rotate", step, "-n", s.namespace)
		s.refreshVolumes(t)
		s.expose(t, step+"-reloaded")
		s.restartMetacontroller(t)
		s.expose(t, step+"-restarted")
		eventually(t, func() error {
			registered := get[registrationv1.MutatingWebhookConfiguration](t, s, admission.Configurations, "", admission.Name)
			trusted := string(registered.Webhooks[0].ClientConfig.CABundle)
			return expect("what the API server trusts", trusted, string(secret()[hooksecret.KeyTrusted]))
		})
		cluster.Must(t, s.AwaitWebhook(t.Context()))
	}

	current := secret()
	for _, replica := range s.replicas {
		page, err := replica.get(t.Context(), "metrics", "/metrics")
		cluster.Must(t, err)
		if strings.Contains(page, `code="401"`) {
			t.Errorf("%s refused a call during the rotation", replica.Name)
		}

		status, err := s.callHook(t, replica, old[hooksecret.KeyToken], current[hooksecret.KeyTrusted])
		cluster.Must(t, errors.Join(err, expect("status with the old token", status, http.StatusUnauthorized)))
		_, err = s.callHook(t, replica, current[hooksecret.KeyToken], old[hooksecret.KeyTrusted])
		if !errors.As(err, new(x509.UnknownAuthorityError)) {
			t.Errorf("trusting the old certificate: got %v, want an unknown authority", err)
		}
	}
}

func (s *site) callHook(t *testing.T, replica *container, token, trusted []byte) (status int, err error) {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(trusted)
	transport := &http.Transport{DisableKeepAlives: true,
		TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: "tailsyncer." + s.namespace + ".svc"}}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "https://"+replica.ports["hooks"]+"/v1/binder/sync",
		strings.NewReader("{}"))
	cluster.Must(t, err)
	request.Header.Set("Authorization", "Bearer "+string(token))
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}
