package binder

import (
	"path/filepath"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// The OAuth Secret may come after the release, and the kubelet takes up to a minute to mount it.
func TestTheBinderWaitsForMissingCredentialsAndStallsOnWrongOnes(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "client_id")
	for want, credentials := range map[reasons.Health]tailnet.Credentials{
		reasons.Reconciling: tailnet.OAuthFiles(missing, missing),
		reasons.Stalled:     tailnet.OAuth("id", "wrong"),
	} {
		options := embedded.New(embedded.Options{ClientID: "id", ClientSecret: "right"}).ClientOptions()
		options.Credentials = credentials
		client, err := tailnet.NewClient(options)
		if err != nil {
			t.Fatal(err)
		}
		_, err = client.Devices(t.Context())
		got := apiConditions(&v1alpha1.Binder{}, client.Health(), nil, nil, time.Now())
		if !meta.IsStatusConditionTrue(got, want.String()) {
			t.Errorf("after %v, the Binder has %+v, want %s", err, got, want)
		}
	}
}
