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
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const (
	// syncerName is that of the syncer's Deployment, and by default of its ServiceAccount.
	syncerName = "tailsyncer"
	// tokenLife is the shortest that the API server grants.
	tokenLife = 10 * time.Minute
)

// TailnetTokens stands in for the kubelet: it requests the tokens that the syncer's Pods would have for the Tailnets that use
// workload identity. It returns a hooks.API.TailnetToken, or an error if a token cannot be had, before anything is deleted.
func TailnetTokens(ctx context.Context, client dynamic.Interface, syncerNamespace string, known settings.Settings) (func(string) (string, error), error) {
	audiences, err := findAudiences(ctx, client, known)
	if err != nil {
		return nil, err
	}
	deployment, err := kube.Get[appsv1.Deployment](ctx, client, kube.Deployments, syncerNamespace, syncerName)
	if err != nil {
		return nil, err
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
func findAudiences(ctx context.Context, client dynamic.Interface, known settings.Settings) (map[string]string, error) {
	audiences := map[string]string{}
	if known.BesideStock() {
		return audiences, nil
	}
	tailnets, err := kube.List[tailscale.Tailnet](ctx, client, kinds.Tailnet.StockResource(), "", "")
	if err != nil {
		return nil, err
	}
	for _, tailnet := range tailnets {
		source := strings.TrimSpace(tailnet.Spec.Credentials.SecretName)
		for _, place := range []struct{ namespace, name string }{
			{known.CredentialsNamespace, names.TailnetCopy(tailnet.Name)}, {known.CredentialsNamespace, source}, {known.Namespace, source},
		} {
			if place.name == "" {
				continue
			}
			secret, err := kube.Get[corev1.Secret](ctx, client, kube.Secrets, place.namespace, place.name)
			if err != nil {
				return nil, err
			} else if secret == nil {
				continue
			}
			if audience := strings.TrimSpace(string(secret.Data["audience"])); audience != "" {
				audiences[tailnet.Name] = audience
			}
			break
		}
	}
	return audiences, nil
}

func requestToken(ctx context.Context, client dynamic.Interface, namespace, account, audience string) (none authenticationv1.TokenRequestStatus, _ error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&authenticationv1.TokenRequest{
		TypeMeta:   webhook.TypeMeta(authenticationv1.SchemeGroupVersion, "TokenRequest"),
		ObjectMeta: metav1.ObjectMeta{Name: account},
		Spec:       authenticationv1.TokenRequestSpec{Audiences: []string{audience}, ExpirationSeconds: new(int64(tokenLife.Seconds()))},
	})
	if err != nil {
		return none, err
	}
	accounts := client.Resource(kube.ServiceAccounts).Namespace(namespace)
	answer, err := accounts.Create(ctx, &unstructured.Unstructured{Object: fields}, metav1.CreateOptions{}, "token")
	if err != nil {
		return none, err
	}
	granted, err := kube.Decode[authenticationv1.TokenRequest](answer)
	if err != nil {
		return none, err
	}
	return granted.Status, nil
}
