package workload

import (
	"fmt"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

const (
	letsEncryptStaging = "https://acme-staging-v02.api.letsencrypt.org/directory"

	envFirewallMode = "TS_DEBUG_FIREWALL_MODE"
	// defaultFirewallMode is the stock chart's. With none, a proxy uses iptables,
	// and fails on a Node that has only nftables.
	defaultFirewallMode = "auto"
)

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

func (s Shape) env(rollout Rollout) environment {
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

func (s Shape) addContainerbootEnv(env *environment) {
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

func (s Shape) addLocalServerEnv(env *environment, rollout Rollout) {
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
func (s Shape) classEnv(name string) (value string, found bool) {
	for _, variable := range s.classContainer().Env {
		if variable.Name == name {
			value, found = variable.Value, true
		}
	}
	return value, found
}

// sharedAccount names the Secret with the proxies' ACME account, unless each keeps its own.
func (s Shape) sharedAccount() []string {
	if s.AccountKey == "" || s.lacks(forSharedAccount) {
		return nil
	}
	return []string{names.ACMEAccounts}
}

func (s Shape) addAccountEnv(env *environment) {
	if s.sharedAccount() == nil {
		// Only the account that ordered a certificate may order its replacement, and a proxy's own account ends with its state.
		env.set("TS_DEBUG_ACME_FORCE_RENEWAL", "true")
		return
	}
	env.set("TS_ACME_ACCOUNT_SECRET_NAME", names.ACMEAccounts)
	env.set("TS_ACME_ACCOUNT_FIELD", s.AccountKey)
}

// firewallMode returns the mode that was asked for. Failing that, a set that runs
// keeps its own, even if that is none, so that no upgrade or takeover changes it.
func (s Shape) firewallMode(running *appsv1.StatefulSet) string {
	if s.FirewallMode != "" {
		return s.FirewallMode
	}
	container := RunningContainer(running)
	if container == nil {
		return defaultFirewallMode
	}
	// A mode that came from the class goes with the class.
	applied, _ := AppliedClass(running)
	if _, found := (Shape{Class: applied}).classEnv(envFirewallMode); found {
		return defaultFirewallMode
	}
	var mode string
	for _, variable := range container.Env {
		switch {
		case variable.Name == envFirewallMode:
			mode = variable.Value
		case variable.Name == envUserspace && variable.Value == "true":
			return defaultFirewallMode
		}
	}
	return mode
}
