package workload

import (
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
)

const letsEncryptStaging = "https://acme-staging-v02.api.letsencrypt.org/directory"

// environment is a container's variables, in order: one may refer only to
// those before it.
type environment []corev1.EnvVar

func (e *environment) set(name, value string) {
	*e = append(*e, corev1.EnvVar{Name: name, Value: value})
}

func (e *environment) fromPod(name, field string) {
	source := &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: field}
	*e = append(*e, corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: source}})
}

func (g Group) env(rollout Rollout) environment {
	var env environment
	env.fromPod("POD_IP", "status.podIP")
	env.fromPod("POD_IPS", "status.podIPs")
	env.fromPod("POD_NAME", "metadata.name")
	env.fromPod("POD_UID", "metadata.uid")

	if g.Is(tailscale.TypeKubeAPIServer) {
		env.set("TS_K8S_PROXY_CONFIG", "kube:"+g.Settings.Namespace+"/$(POD_NAME)-config")
	} else {
		g.addContainerbootEnv(&env)
		g.addRoutingEnv(&env)
		g.addLocalServerEnv(&env)
	}
	if g.Is(tailscale.TypeIngress) || g.Is(tailscale.TypeKubeAPIServer) {
		env.set("TS_DEBUG_ACME_FORCE_RENEWAL", "true")
		if g.Class.UseLetsEncryptStagingEnvironment {
			env.set("TS_DEBUG_ACME_DIRECTORY_URL", letsEncryptStaging)
		}
	}
	if rollout.WireGuardPort != 0 {
		env.set("PORT", fmt.Sprint(rollout.WireGuardPort))
	}
	return env
}

func (g Group) addContainerbootEnv(env *environment) {
	env.set("TS_KUBE_SECRET", "$(POD_NAME)")
	env.set("TS_EXPERIMENTAL_VERSIONED_CONFIG_DIR", configRoot+"$(POD_NAME)")
	// Left on, a proxy would advertise each name before it could serve it.
	env.set("TS_EXPERIMENTAL_SERVICE_AUTO_ADVERTISEMENT", "false")
	env.set("TS_USERSPACE", strconv.FormatBool(g.inUserspace()))
	if g.inUserspace() {
		env.set("HOME", scratchDir)
	} else if g.Settings.FirewallMode != "" {
		env.set("TS_DEBUG_FIREWALL_MODE", g.Settings.FirewallMode)
	}
}

func (g Group) addRoutingEnv(env *environment) {
	switch {
	case g.Is(tailscale.TypeEgress):
		env.set("TS_INTERNAL_APP", kubetypes.AppProxyGroupEgress)
		env.set("TS_EGRESS_PROXIES_CONFIG_PATH", sharedConfigDir)
	case g.Is(tailscale.TypeIngress):
		env.set("TS_INTERNAL_APP", kubetypes.AppProxyGroupIngress)
		env.set("TS_SERVE_CONFIG", sharedConfigDir+"/"+ingressconfig.ServeFile)
		env.set("TS_EXPERIMENTAL_CERT_SHARE", "true")
		// This one makes containerboot open the firewall, which takes privileges.
		if !g.inUserspace() {
			env.set("TS_INGRESS_PROXIES_CONFIG_PATH", sharedConfigDir+"/"+ingressconfig.TranslationFile)
		}
	}
}

func (g Group) addLocalServerEnv(env *environment) {
	// containerboot refuses to start with both the old setting and the new.
	if _, found := g.classEnv("TS_HEALTHCHECK_ADDR_PORT"); !found {
		env.set("TS_ENABLE_HEALTH_CHECK", "true")
	}
	// Listening on the Pod's address keeps the port off the tailnet. An egress
	// Pod's health is asked for over both IP families, though.
	if g.Class.Metrics.Enable || !g.Is(tailscale.TypeEgress) {
		env.set(envLocalAddress, fmt.Sprintf("$(POD_IP):%d", DefaultLocalPort))
	}
	if g.Class.Metrics.Enable {
		env.set("TS_ENABLE_METRICS", "true")
	}
	if g.debugging() {
		env.set("TS_DEBUG_ADDR_PORT", fmt.Sprintf("$(POD_IP):%d", debugPort))
	}
}

// classEnv returns the value that the class gives one of the proxy's variables.
func (g Group) classEnv(name string) (value string, found bool) {
	if container := g.Class.StatefulSet.Pod.TailscaleContainer; container != nil {
		for _, variable := range container.Env {
			if variable.Name == name {
				value, found = variable.Value, true
			}
		}
	}
	return value, found
}
