package workload

import (
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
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

func (s Set) env(rollout Rollout) environment {
	var env environment
	env.fromPod("POD_IP", "status.podIP")
	env.fromPod("POD_IPS", "status.podIPs")
	env.fromPod("POD_NAME", "metadata.name")
	env.fromPod("POD_UID", "metadata.uid")

	if s.Mode == APIServer {
		env.set("TS_K8S_PROXY_CONFIG", "kube:"+s.Namespace+"/$(POD_NAME)-config")
	} else {
		s.addContainerbootEnv(&env)
		env = append(env, s.Env...)
		if !s.NoProbe {
			s.addLocalServerEnv(&env, rollout)
		}
	}
	if s.IssuesCertificates {
		s.addAccountEnv(&env)
		if s.Class.UseLetsEncryptStagingEnvironment {
			env.set("TS_DEBUG_ACME_DIRECTORY_URL", letsEncryptStaging)
		}
	}
	if rollout.WireGuardPort != 0 {
		env.set("PORT", fmt.Sprint(rollout.WireGuardPort))
	}
	return env
}

func (s Set) addContainerbootEnv(env *environment) {
	env.set("TS_KUBE_SECRET", "$(POD_NAME)")
	env.set("TS_EXPERIMENTAL_VERSIONED_CONFIG_DIR", OwnConfigDir)
	// Left on, a proxy would advertise each name before it could serve it.
	env.set("TS_EXPERIMENTAL_SERVICE_AUTO_ADVERTISEMENT", "false")
	env.set(envUserspace, strconv.FormatBool(s.Mode == Userspace))
	if s.Mode == Userspace {
		env.set("HOME", scratchDir)
	}
	if s.FirewallMode != "" && (s.Mode == Kernel || s.makesTUN()) {
		env.set(envFirewallMode, s.FirewallMode)
	}
}

func (s Set) addLocalServerEnv(env *environment, rollout Rollout) {
	// containerboot refuses to start with both the old setting and the new.
	if _, found := s.classEnv("TS_HEALTHCHECK_ADDR_PORT"); !found {
		env.set("TS_ENABLE_HEALTH_CHECK", "true")
	}
	// Listening on the Pod's address keeps the port off the tailnet. A draining
	// Pod's health is asked for over both IP families, though.
	// containerboot puts an IPv6 address of POD_IPS in brackets, in this variable alone.
	if s.Class.Metrics.Enable || !s.Drains {
		env.set(envLocalAddress, fmt.Sprintf("$(POD_IP):%d", DefaultLocalPort))
	}
	if s.Class.Metrics.Enable {
		env.set("TS_ENABLE_METRICS", "true")
	}
	if s.debugging() && s.keepsDebugAddress(rollout.Current) {
		env.set(envDebugAddress, formerDebugAddress)
	}
}

// classEnv returns the value that the class gives one of the proxy's variables.
func (s Set) classEnv(name string) (value string, found bool) {
	if container := s.Class.StatefulSet.Pod.TailscaleContainer; container != nil {
		for _, variable := range container.Env {
			if variable.Name == name {
				value, found = variable.Value, true
			}
		}
	}
	return value, found
}
