//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

func TestNoReplicaUsesCredentialsOfAnotherTailnet(t *testing.T) {
	cluster.Must(t, cluster.RequirePrograms("kubectl"))
	admin := terminal{t, cluster.New(t, cluster.Options{Syncer: cluster.SyncerOptions{Replicas: 2}}), t.TempDir()}
	other := admin.Tailnet.Beside("other")
	other.AddDevice(embedded.Device{Hostname: "laptop"})
	useSecret := func(secret string) {
		cluster.Must(t, os.WriteFile(filepath.Join(admin.Dir, "client_secret"), []byte(secret), 0o600))
	}
	admin.serveShop()

	admin.Syncer.Stop()
	useSecret("secret-of-other")
	cluster.Must(t, admin.Syncer.Start(t.Context()))
	cluster.Must(t, admin.Apply(t.Context(), strings.NewReplacer("edge", "second", "shop", "blog").Replace(shop)))
	admin.run(`kubectl wait binder/tailsyncer --for=jsonpath='{.status.conditions[0].reason}'=CredentialsOfOtherTailnet --timeout=90s
		kubectl wait vipservice/shop --for=condition=Ready --timeout=0`)
	if other.Writes() > 0 || len(admin.Tailnet.Devices()) != 2 {
		t.Fatalf("%d writes to the other tailnet, and ours has %v", other.Writes(), admin.Tailnet.Devices())
	}

	useSecret("a-new-secret-of-the-first")
	admin.run(`kubectl wait binder/tailsyncer --for=condition=TailscaleAPIReady --timeout=90s
		kubectl wait proxygroup/second --for=condition=ProxyGroupReady --timeout=2m`)
}

const federatedPartner = `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: tailsyncer, namespace: kube-system}}
---
{apiVersion: v1, kind: Secret, metadata: {name: partner, namespace: kube-system}, stringData: {client_id: id, audience: api.example.com/id}}
---
{apiVersion: tailscale.com/v1alpha1, kind: Tailnet, metadata: {name: partner},
 spec: {loginUrl: %s/tailnets/partner, credentials: {secretName: partner}}}
---
{apiVersion: tailscale.com/v1alpha1, kind: ProxyGroup, metadata: {name: edge}, spec: {type: ingress, tailnet: partner}}
---
apiVersion: v1
kind: Service
metadata: {name: db, annotations: {tailscale.com/proxy-group: edge}}
spec: {type: LoadBalancer, loadBalancerClass: tailscale, ports: [{port: 80}]}`

func TestUninstallingWithATailnetThatUsesWorkloadIdentity(t *testing.T) {
	cluster.Must(t, cluster.RequirePrograms("kubectl"))
	folder := t.TempDir()
	for name, content := range map[string]string{"partner": "header.claims.signature", "id": cluster.ClientID,
		"secret": cluster.ClientSecret} {
		cluster.Must(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	admin := terminal{t,
		cluster.New(t, cluster.Options{Syncer: cluster.SyncerOptions{Args: []string{"--tailnet-token-dir=" + folder}}}), folder}
	cluster.Must(t, admin.Apply(t.Context(), fmt.Sprintf(federatedPartner, admin.API.URL)))
	admin.run(`kubectl wait vipservice/default-db --for=create --timeout=1m
		kubectl wait vipservice/default-db --for=jsonpath='{.status.addresses[0]}' --timeout=1m`)

	admin.Metacontroller.Kill()
	admin.Syncer.Kill()
	admin.run("syncer uninstall -n kube-system --yes --timeout=90s --client-id-file id --client-secret-file secret")
	if partner := admin.Tailnet.Beside("partner"); len(partner.Services())+len(partner.Devices()) > 0 || partner.KeysMinted() == 0 {
		t.Errorf("after %d keys, the tailnet still has %v and %v", partner.KeysMinted(), partner.Services(), partner.Devices())
	}
	cluster.Must(t, cluster.Eventually(t.Context(), time.Minute, func() error {
		if left := admin.run(`kubectl get tailnets,secrets -A -o name`); left != "secret/partner\nsecret/tailsyncer-hook\n" {
			return fmt.Errorf("the cluster has: %s", left)
		}
		return nil
	}))
}
