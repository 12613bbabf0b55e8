package recorder

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

const authKeyFile = "authkey"

// observe shows the runner a Recorder's replicas as if they were proxies.
func (c controller) observe(request *request) proxyset.Set {
	children, related := request.Children, request.Related
	children.Secrets, related.Secrets = asProxyStates(children.Secrets, related.Pods), asProxyStates(related.Secrets, related.Pods)
	set := c.Observe(c.specOf(request.Parent), children, related, request.Manages)
	for ordinal := range set.Known {
		// A key without its annotation may be spent: the Secret keeps such a key only so that its volume can be mounted.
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

// authSecretOf returns the observed Secret with a replica's key, or nil.
func authSecretOf(set proxyset.Set, ordinal int) *corev1.Secret {
	return set.Children.Secrets.Get(set.Namespace, set.ConfigSecretName(ordinal))
}

// secretsAndAccess returns the Secrets of each replica, and the right to write its state.
func secretsAndAccess(spec tailscale.RecorderSpec, set proxyset.Prepared) (objects []metav1.Object) {
	var states []string
	for _, r := range set.Present() {
		// Unlike a proxy's, a recorder's state Secret has no label for its type.
		state := set.StateSecret(r.Ordinal)
		state.ObjectMeta = set.Meta(r.Name)
		objects = append(objects, state, authSecret(set.Set, r.Ordinal, set.Identities.Keys[r.Ordinal]))
		if set.Foreign("Secret", r.Name) == nil {
			states = append(states, r.Name)
		}
	}

	account := set.ServiceAccount()
	account.Name, account.Annotations = set.ServiceAccountName(), spec.StatefulSet.Pod.ServiceAccount.Annotations
	binding := set.RoleBinding(nil)
	binding.Subjects = []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: account.Name, Namespace: set.Namespace}}
	return append(objects, proxyset.WithPullSecrets(account, set.Children.ServiceAccounts, set.PullSecrets), set.RecorderRole(states), binding)
}

// authSecret keeps a spent key: a Pod cannot start while its volume lacks the file.
func authSecret(set proxyset.Set, ordinal int, key identity.Key) *corev1.Secret {
	file := []byte(key.Secret)
	if observed := authSecretOf(set, ordinal); key.Secret == "" && observed != nil && observed.Data[authKeyFile] != nil {
		file = observed.Data[authKeyFile]
	}
	return set.ConfigSecret(ordinal, map[string][]byte{authKeyFile: file}, key.Annotations())
}

// devicesOf lists the replicas' devices as the API describes them, since tsrecorder does not write
// its name and addresses down. An entry of the last status stands while the API cannot be asked.
func devicesOf(set proxyset.Prepared, earlier []tailscale.RecorderDevice) (entries []tailscale.RecorderDevice) {
	for _, r := range set.Wanted() {
		name := set.Hostname(r.Ordinal)
		device, described := set.Identities.Devices[r.DeviceID()]
		switch last := slices.IndexFunc(earlier, func(entry tailscale.RecorderDevice) bool { return entry.Hostname == name }); {
		case !r.LoggedIn() || r.Invalid:
		case described:
			entries = append(entries, tailscale.RecorderDevice{
				Hostname: cmp.Or(device.Hostname, name), TailnetIPs: device.Addresses, URL: urlOf(device),
			})
		case last >= 0:
			entries = append(entries, earlier[last])
		}
	}
	// The API server refuses a whole status that has one hostname twice.
	return slices.CompactFunc(entries, func(a, b tailscale.RecorderDevice) bool { return a.Hostname == b.Hostname })
}

func urlOf(device tailnet.Device) string { return "https://" + names.Normalize(device.Name) }

// lists reports whether one of a status's entries agrees with the API's description of a device.
func lists(entries []tailscale.RecorderDevice, device tailnet.Device) bool {
	return slices.ContainsFunc(entries, func(entry tailscale.RecorderDevice) bool {
		named := entry.Hostname == cmp.Or(device.Hostname, entry.Hostname)
		return named && entry.URL == urlOf(device) && slices.Equal(entry.TailnetIPs, device.Addresses)
	})
}
