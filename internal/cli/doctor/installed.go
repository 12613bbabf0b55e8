package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// Installed returns the settings of the syncer's Deployment, or the defaults if
// there is none, and credentials that the Tailscale API has just accepted.
func Installed(ctx context.Context, client dynamic.Interface, options Options) (settings.Settings, tailnet.Credentials, error) {
	deployment, err := kube.Get[workload](ctx, client, kube.Deployments, options.Namespace, "tailsyncer")
	e, found := &examination{client: client, options: options, syncer: readSyncer(deployment)}, &notes{}
	e.syncer.LoginServer = cmp.Or(options.LoginServer, e.syncer.LoginServer)
	if err = cmp.Or(err, e.checkCredentials(ctx, found)); err != nil {
		return e.syncer.Settings, nil, err
	}
	if !e.tailnetListed {
		why := errors.New(found.findings[0].Message)
		return e.syncer.Settings, nil, fmt.Errorf("no credentials for the Tailscale API (%w); give an OAuth client with --client-id-file and --client-secret-file", why)
	}
	credentials, err := e.credentials(ctx, found)
	return e.syncer.Settings, credentials, err
}
