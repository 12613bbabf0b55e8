package doctor

import (
	"cmp"
	"context"
	"errors"
	"path"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// syncer is how the syncer is set up, as far as the checks care.
type syncer struct {
	settings.Settings
	// oauthSecret holds the OAuth client under idKey and secretKey.
	oauthSecret, idKey, secretKey string
	workloadIdentity              bool
	servesWebhook                 bool
}

// readSyncer returns the defaults if there is no Deployment.
func readSyncer(deployment *workload) syncer {
	s := syncer{Settings: settings.Default()}
	if deployment == nil {
		return s
	}
	program := deployment.container("syncer")
	for _, text := range []struct {
		target         *string
		flag, variable string
	}{
		{&s.Namespace, "operator-namespace", "OPERATOR_NAMESPACE"},
		{&s.CredentialsNamespace, "credentials-namespace", "TAILSYNCER_CREDENTIALS_NAMESPACE"},
		{&s.APIGroup, "api-group", "TAILSYNCER_API_GROUP"},
		{&s.ClusterDomain, "cluster-domain", "TAILSYNCER_CLUSTER_DOMAIN"},
		{&s.IngressClass, "ingress-class", "OPERATOR_INGRESS_CLASS_NAME"},
		{&s.DefaultProxyClass, "default-proxy-class", "PROXY_DEFAULT_CLASS"},
		{&s.HostnameSuffix, "hostname-suffix", "TAILSYNCER_HOSTNAME_SUFFIX"},
		{&s.Ungrouped, "ungrouped", "TAILSYNCER_UNGROUPED"},
	} {
		*text.target = cmp.Or(names.Normalize(program.setting(text.flag, text.variable)), *text.target)
	}
	override(&s.DefaultLoadBalancer, strconv.ParseBool, program.setting("default-load-balancer", "OPERATOR_DEFAULT_LOAD_BALANCER"))
	for flag, target := range map[string]*bool{"allow-external-name-backends": &s.AllowExternalNameBackends, "exclusive": &s.Exclusive} {
		override(target, strconv.ParseBool, program.setting(flag, variableOf(flag)))
	}
	for flag, target := range map[string]*int{
		"max-claims-per-namespace": &s.MaxClaimsPerNamespace, "max-dedicated-per-namespace": &s.MaxDedicatedPerNamespace,
	} {
		override(target, strconv.Atoi, program.setting(flag, variableOf(flag)))
	}
	s.LoginServer = cmp.Or(program.setting("login-server", "OPERATOR_LOGIN_SERVER"), s.LoginServer)
	if tags := program.setting("proxy-tags", "PROXY_TAGS"); tags != "" {
		s.DefaultTags = strings.Fields(strings.ReplaceAll(tags, ",", " "))
	}

	s.servesWebhook = program.setting("admission-listen", variableOf("admission-listen")) != ""
	idFile := program.setting("client-id-file", "CLIENT_ID_FILE")
	s.oauthSecret = secretAt(deployment, program, path.Dir(idFile))
	s.idKey, s.secretKey = path.Base(idFile), path.Base(program.setting("client-secret-file", "CLIENT_SECRET_FILE"))
	s.workloadIdentity = program.setting("client-id", "CLIENT_ID") != "" || s.oauthSecret == "" && idFile == ""
	return s
}

// override keeps the default unless the text has a value.
func override[T any](target *T, parse func(string) (T, error), text string) {
	if value, err := parse(strings.ToLower(text)); err == nil {
		*target = value
	}
}

// variableOf returns the variable of a flag that the stock operator does not have.
func variableOf(flag string) string {
	return "TAILSYNCER_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// secretAt names the Secret that is mounted at a folder, if one is.
func secretAt(deployment *workload, program container, folder string) string {
	for _, mount := range program.VolumeMounts {
		for _, volume := range deployment.Spec.Template.Spec.Volumes {
			if path.Clean(mount.MountPath) == folder && volume.Name == mount.Name && volume.Secret != nil {
				return volume.Secret.SecretName
			}
		}
	}
	return ""
}

func (e *examination) checkSyncer(ctx context.Context, found *notes) error {
	deployment, err := kube.Get[workload](ctx, e.client, kube.Deployments, e.options.Namespace, "tailsyncer")
	if err != nil {
		return err
	}
	if deployment == nil {
		found.add(Problem, "Install tailsyncer, or give its namespace with -n. The other checks assume its default settings.",
			"there is no Deployment %s/tailsyncer", e.options.Namespace)
		return nil
	}
	e.syncer = readSyncer(deployment)
	deployment.noteReadiness(found)
	found.otherwise("%s has %d replicas ready", deployment, deployment.Status.ReadyReplicas)
	return nil
}

const giveCredentials = "Give an OAuth client that may read Services and devices with --client-id-file and --client-secret-file."

func (e *examination) checkCredentials(ctx context.Context, found *notes) error {
	credentials, err := e.credentials(ctx, found)
	if credentials == nil {
		return err
	}
	api, err := e.options.Connect(cmp.Or(e.options.LoginServer, e.syncer.LoginServer), credentials)
	if err != nil {
		return err
	}

	e.services, err = api.Services(ctx)
	noServices := errors.Is(err, tailnet.ErrNoServices)
	if err == nil || noServices {
		e.devices, err = api.Devices(ctx)
	}
	switch {
	case tailnet.IsRefused(err):
		found.add(Problem, "Check the OAuth client in the admin console: it needs the Services, Devices Core and Auth Keys scopes.", "%v", err)
	case err != nil:
		return err
	case noServices:
		e.api, e.tailnetListed = api, true
		found.add(OK, "", "they can list devices; writing was not tried; %v, so no ProxyGroup can serve a name", tailnet.ErrNoServices)
	default:
		e.api, e.tailnetListed = api, true
		found.add(OK, "", "they can list Tailscale Services and devices; writing was not tried")
	}
	return nil
}

// credentials returns nil if there are none to try, having noted why.
func (e *examination) credentials(ctx context.Context, found *notes) (tailnet.Credentials, error) {
	s := &e.syncer
	switch {
	case e.options.Credentials != nil:
		return e.options.Credentials, nil
	case s.workloadIdentity:
		found.add(Unknown, giveCredentials, "not checked: workload identity works only in the syncer's Pods")
		return nil, nil
	case s.oauthSecret == "":
		found.add(Unknown, giveCredentials, "not checked: no Secret with them was found in the syncer's Deployment")
		return nil, nil
	}

	secret, err := kube.Get[corev1.Secret](ctx, e.client, kube.Secrets, e.options.Namespace, s.oauthSecret)
	if err != nil {
		return nil, err
	}
	data := cmp.Or(secret, &corev1.Secret{}).Data
	id, key := strings.TrimSpace(string(data[s.idKey])), strings.TrimSpace(string(data[s.secretKey]))
	if id == "" || key == "" {
		found.add(Problem, "Create it, or copy the stock operator's.", "Secret %s/%s is missing, or lacks %s or %s", e.options.Namespace, s.oauthSecret, s.idKey, s.secretKey)
		return nil, nil
	}
	return tailnet.OAuth(id, tailnet.Secret(key)), nil
}

var errNoTailnet = errors.New("it takes credentials that work")
