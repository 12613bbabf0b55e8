package uninstall

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const (
	// syncerName is the name of the syncer's Deployment, and by default of its ServiceAccount.
	syncerName = "tailsyncer"
	// tokenLife is the shortest life that the API server grants.
	tokenLife = 10 * time.Minute
)

// TailnetTokens stands in for the kubelet: it requests the tokens that the syncer's Pods would have for the Tailnets that use
// workload identity. It returns a hooks.API.TailnetToken, or an error if a token cannot be had, before anything is deleted.
func TailnetTokens(
	ctx context.Context, client dynamic.Interface, syncerNamespace string, known settings.Settings,
) (func(string) (string, error), error) {
	r := kube.NewReader(ctx, client)
	audiences := findAudiences(r, known)
	deployment := kube.One[appsv1.Deployment](r, kube.Deployments, syncerNamespace, syncerName)
	if r.Err() != nil {
		return nil, r.Err()
	}
	account := cmp.Or(cmp.Or(deployment, &appsv1.Deployment{}).Spec.Template.Spec.ServiceAccountName, syncerName)

	var mutex sync.Mutex
	issued := map[string]authenticationv1.TokenRequestStatus{}
	token := func(tailnet string) (_ string, err error) {
		mutex.Lock()
		defer mutex.Unlock()
		if time.Until(issued[tailnet].ExpirationTimestamp.Time) < tokenLife/2 {
			issued[tailnet], err = requestToken(ctx, client, syncerNamespace, account, audiences[tailnet])
		}
		if err != nil {
			return "", fmt.Errorf("the Tailnet %s uses workload identity, and no token of the ServiceAccount %s/%s can be had: %w; "+
				"if that is gone, run: kubectl create serviceaccount -n %[2]s %[3]s", tailnet, syncerNamespace, account, err)
		}
		return issued[tailnet].Token, nil
	}
	for tailnet := range audiences {
		if _, err := token(tailnet); err != nil {
			return nil, err
		}
	}
	return token, nil
}

// findAudiences reads the Secret that the hooks will use for each Tailnet: its copy, or else the one that it names.
func findAudiences(r *kube.Reader, known settings.Settings) map[string]string {
	if known.BesideStock() {
		return nil
	}
	audiences := map[string]string{}
	for _, tailnet := range kube.All[tailscale.Tailnet](r, kinds.Tailnet.StockResource()) {
		secret := kube.One[corev1.Secret](r, kube.Secrets, known.CredentialsNamespace, names.TailnetCopy(tailnet.Name))
		for _, namespace := range []string{known.CredentialsNamespace, known.Namespace} {
			if source := strings.TrimSpace(tailnet.Spec.Credentials.SecretName); secret == nil && source != "" {
				secret = kube.One[corev1.Secret](r, kube.Secrets, namespace, source)
			}
		}
		if audience := strings.TrimSpace(string(cmp.Or(secret, &corev1.Secret{}).Data["audience"])); audience != "" {
			audiences[tailnet.Name] = audience
		}
	}
	return audiences
}

func requestToken(
	ctx context.Context, client dynamic.Interface, namespace, account, audience string,
) (none authenticationv1.TokenRequestStatus, _ error) {
	answer, err := kube.Create(ctx, client, kube.ServiceAccounts, &authenticationv1.TokenRequest{
		TypeMeta:   webhook.TypeMeta(authenticationv1.SchemeGroupVersion, "TokenRequest"),
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: account},
		Spec:       authenticationv1.TokenRequestSpec{Audiences: []string{audience}, ExpirationSeconds: new(int64(tokenLife.Seconds()))},
	}, "token")
	if err != nil {
		return none, err
	}
	granted, err := kube.Decode[authenticationv1.TokenRequest](answer)
	if err != nil {
		return none, err
	}
	return granted.Status, nil
}
