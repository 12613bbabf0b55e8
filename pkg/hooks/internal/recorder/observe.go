package recorder

import (
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

// observe shows the core a Recorder's replicas as if they were proxies.
func observe(spec proxyset.Spec, children proxyset.Children, related proxyset.Related, now time.Time) proxyset.Set {
	children.Secrets, related.Secrets = asProxyStates(children.Secrets, related.Pods), asProxyStates(related.Secrets, related.Pods)
	set := proxyset.Observe(spec, children, related, now)
	for ordinal := range set.Known {
		// A key with no notes beside it is spent, or may be: the Secret keeps it for its volume's sake.
		if secret := authSecretOf(set, ordinal); secret != nil {
			if key := identity.ReadKey(tailnet.Secret(secret.Data[authKeyFile]), secret.Annotations); !key.Expires.IsZero() {
				set.Known[ordinal].Key = key
			}
		}
	}
	return set
}

// asProxyStates adds what a proxy writes beside its preferences, and tsrecorder does
// not: which Pod runs, and that it has a name. The real name comes from the API.
func asProxyStates(secrets webhook.Set[corev1.Secret], pods webhook.Set[corev1.Pod]) webhook.Set[corev1.Secret] {
	states := maps.Clone(secrets)
	for key, pod := range pods {
		if secret := secrets[key]; secret != nil && len(secret.Data) > 0 && pod.Status.Phase == corev1.PodRunning {
			state := secret.DeepCopy()
			state.Data[kubetypes.KeyPodUID], state.Data[kubetypes.KeyDeviceFQDN] = []byte(pod.UID), []byte("recorder.invalid")
			states[key] = state
		}
	}
	return states
}
