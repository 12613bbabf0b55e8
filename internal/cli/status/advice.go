package status

import (
	"cmp"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// Reasons that only this command gives.
const (
	reasonNotExposed         = "NotExposed"
	reasonNotSeen            = "NotSeen"
	reasonNoClaim            = "NoClaim"
	reasonStockFinalizer     = "StockFinalizer"
	reasonCertificateExpired = "CertificateExpired"
	reasonNoPod              = "NoPod"
	reasonPodNotRunning      = "PodNotRunning"
	reasonNotLoggedIn        = "NotLoggedIn"
)

// remedy says which link a reason is about, "" for the object itself, and what to do.
type remedy struct{ link, advice string }

const (
	editObject = "Correct it with `kubectl edit {object}`."
	runDoctor  = "If this lasts, have an administrator run `syncer doctor`."
	issuerLogs = "Read why in `kubectl logs -n {proxies} {group}-0`."
)

var remedies = map[string]remedy{
	reasonNotExposed:     {"", "Add the annotation, with the name of a ProxyGroup."},
	reasonNotSeen:        {"", "Have an administrator run `syncer doctor`: Metacontroller or a controller is probably missing."},
	reasonNoClaim:        {"", "An Ingress needs tailsyncer's ingressClassName. A Service needs loadBalancerClass tailscale, tailscale.com/expose or a tailnet target. " + runDoctor},
	reasonStockFinalizer: {"", "Have an administrator run `syncer doctor`, which says how to clear it."},

	v1alpha1.ReasonInvalidIngress:        {"", editObject},
	v1alpha1.ReasonInvalidIngressClass:   {"", "Have an administrator run `syncer doctor`, which checks the IngressClass."},
	v1alpha1.ReasonInvalidBackend:        {"", "Create the backend Service, or correct the Ingress with `kubectl edit {object}`."},
	v1alpha1.ReasonPathTypeExact:         {"", "Use pathType Prefix, which is how the path is served."},
	v1alpha1.ReasonPathUndefined:         {"", "Set the path to /, which is how it is served."},
	v1alpha1.ReasonUnsupportedAnnotation: {"", "Remove the annotation with `kubectl edit {object}`."},
	v1alpha1.ReasonInvalidService:        {"", editObject},
	v1alpha1.ReasonInvalidEgress:         {"", editObject},
	v1alpha1.ReasonExternalNameMismatch:  {"", "Set spec.externalName to the value of the tailsyncer.dev/external-name annotation."},
	v1alpha1.ReasonClaimTooLarge:         {"", "Use fewer or shorter paths, or split them over several hostnames."},
	v1alpha1.ReasonReleasing:             {"", "Wait for the proxies to drain. " + runDoctor},

	v1alpha1.ReasonPending:              {kindClaim, "Wait a few seconds. " + runDoctor},
	v1alpha1.ReasonGroupNotFound:        {kindClaim, "Create ProxyGroup {group}, or name another in tailscale.com/proxy-group."},
	v1alpha1.ReasonGroupWrongType:       {kindClaim, "Name a group of the right type in tailscale.com/proxy-group."},
	v1alpha1.ReasonGroupNotReady:        {kindClaim, "See why with `syncer status proxygroup/{group}`."},
	v1alpha1.ReasonGroupFull:            {kindClaim, "Name another group in tailscale.com/proxy-group."},
	v1alpha1.ReasonHostnameTaken:        {kindClaim, "Choose another hostname, or remove it from the object that holds it."},
	v1alpha1.ReasonTooManyClaims:        {kindClaim, "Remove names from the namespace, or have an administrator raise the limit."},
	v1alpha1.ReasonPolicyDenied:         {kindClaim, "Ask for what the policy allows, or have an administrator widen it."},
	v1alpha1.ReasonHTTPSNotEnabled:      {kindClaim, "Turn on HTTPS certificates on the DNS page of the Tailscale admin console."},
	v1alpha1.ReasonProtocolNotForwarded: {kindClaim, "Remove the port, or use address translation in a group that is not userspace."},
	v1alpha1.ReasonPortsExhausted:       {kindClaim, "Name another egress group in tailscale.com/proxy-group."},
	v1alpha1.ReasonNeedsServerSideApply: {kindClaim, "Have an administrator start Metacontroller with --apply-strategy=server-side-apply."},

	v1alpha1.ReasonInvalidTailscaleService: {kindTailscaleService, "Choose another hostname, or delete the Tailscale Service in the admin console."},
	v1alpha1.ReasonAPIRefused:              {kindTailscaleService, "Check that the tailnet's policy lets the syncer's credentials own these tags. " + runDoctor},
	v1alpha1.ReasonAPIUnavailable:          {kindTailscaleService, "Wait: it is being retried. " + runDoctor},
	v1alpha1.ReasonOwnersDisagree:          {kindTailscaleService, "Give the name the same tags and ports in every cluster."},
	v1alpha1.ReasonNoReadyEndpoints:        {kindTailscaleService, "Bring up a ready Pod behind the backend Service."},
	v1alpha1.ReasonTargetUnresolved:        {kindEgressRoute, "Check the target's name, and that the tailnet's policy lets the group's tags reach it."},

	v1alpha1.ReasonSecretTaken:           {kindCertificate, "Have an administrator delete that Secret, or run `syncer takeover` if it is the stock operator's."},
	v1alpha1.ReasonWaitingForCertificate: {kindCertificate, "Allow it a few minutes. " + issuerLogs},
	reasonCertificateExpired:             {kindCertificate, "Renewal is failing. " + issuerLogs},

	v1alpha1.ReasonWaitingForProxies: {kindProxyGroup, "Allow the kubelet two minutes to refresh the config, then read `kubectl logs -n {proxies} {pod}`."},
	reasonNoPod:                      {kindProxyGroup, "Read the Events in `kubectl describe statefulset -n {proxies} {group}`."},
	reasonPodNotRunning:              {kindProxyGroup, "Read `kubectl describe pod -n {proxies} {pod}`."},
	reasonNotLoggedIn:                {kindProxyGroup, "Read `kubectl logs -n {proxies} {pod}`. " + runDoctor},

	tailscale.ReasonCreating:           {kindProxyGroup, "Wait for the replicas to start. " + runDoctor},
	tailscale.ReasonInvalid:            {kindProxyGroup, "Correct ProxyGroup {group} as the message says."},
	tailscale.ReasonTailnetUnavailable: {kindProxyGroup, "Have an administrator run `syncer doctor`, which checks the credentials."},
	tailscale.ReasonClassNotFound:      {kindProxyGroup, "Create the ProxyClass, or name another in the group's spec.proxyClass."},
	tailscale.ReasonClassInvalid:       {kindProxyGroup, "Correct the ProxyClass as the message says."},
	tailscale.ReasonNotTakenOver:       {kindProxyGroup, "Have an administrator run `syncer takeover`."},
	tailscale.ReasonNameCollision:      {kindProxyGroup, "Rename the group, or run `syncer takeover` if the objects are the stock operator's."},
}

func linkOf(reason string) string { return remedies[reason].link }

func advise(node *Node, s *subject, group *groupFacts) string {
	pod, namespace := s.group+"-0", settings.Default().Namespace
	if node.Kind == kindReplica {
		pod = node.Name
	}
	if group != nil {
		namespace = cmp.Or(group.namespace, namespace)
	}
	return strings.NewReplacer(
		"{object}", "-n "+s.Namespace+" "+strings.ToLower(s.kind)+"/"+s.Name,
		"{group}", s.group, "{proxies}", namespace, "{pod}", pod,
	).Replace(cmp.Or(remedies[node.Reason].advice, "Look up "+node.Reason+" in the troubleshooting guide."))
}
