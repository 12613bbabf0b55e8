package names

import (
	"cmp"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AnnotationShareACMEAccount says whether an ingress ProxyGroup uses an account in [ACMEAccounts], or one of its own.
const AnnotationShareACMEAccount = "tailscale.com/share-acme-account"

// ACMEAccounts names the Secret, in the proxies' namespace, in which ingress groups share an ACME account for each tailnet.
const ACMEAccounts = "tailscale-acme-accounts"

// ACMEAccountKey returns the key of a Tailnet's account in [ACMEAccounts]. The default tailnet has no name.
func ACMEAccountKey(tailnet string) string {
	return cmp.Or(tailnet, "_default") + ".acme-account.key.pem"
}

// Keys on the Ingresses and Services that name no group.
const (
	// KeyProxyClass picks a ProxyClass, as a label or else as an annotation.
	KeyProxyClass = "tailscale.com/proxy-class"
	// AnnotationOldTailnetIP is an earlier spelling of [AnnotationTailnetIP].
	AnnotationOldTailnetIP = "tailscale.com/ts-tailnet-target-ip"
)

// AnnotationDefaultGroup marks the ProxyGroup that serves the objects that name none.
const AnnotationDefaultGroup = "tailsyncer.dev/default"

// DedicatedProxyFinalizer is Metacontroller's on each DedicatedProxy.
const DedicatedProxyFinalizer = "metacontroller.io/compositecontroller-tailsyncer-dedicatedproxy"

// DedicatedProxy names the DedicatedProxy of an Ingress or a Service, and its
// StatefulSet and headless Service unless those were adopted.
func DedicatedProxy(kind, namespace, name string) string {
	if kind == "Service" {
		return Standalone("svc", namespace, name)
	}
	return Standalone("ingress", namespace, name)
}

// StandalonePrefix starts the name of every standalone proxy, ours or the stock operator's.
const StandalonePrefix = "ts-"

// Standalone names the StatefulSet and the headless Service of the proxies that
// one object has to itself. It holds no UID, so a restored object finds them
// again. Users commit this name, so it must never change.
func Standalone(parentType, namespace, name string) string {
	return StandalonePrefix + shorten(strings.ReplaceAll(name, ".", "-"), 38) + "-" + Digest(10, parentType, namespace, name)
}

// IsCertificate reports whether a Secret has the name of the certificate that its labels describe.
// A copy under another name does not.
func IsCertificate(secret metav1.Object) bool {
	return secret.GetLabels()[LabelDomain] == LabelValue(secret.GetName())
}

// The names of the Binder's ConfigMaps are one of these and eight hex digits.
const (
	OperatorIDPrefix   = "tailsyncer-operator-id-"
	ReservationsPrefix = "tailsyncer-reserved-names-"
	OrdersPrefix       = "tailsyncer-certificate-orders-"
)

var binderRecord = regexp.MustCompile(`^(` + OperatorIDPrefix + `|` + ReservationsPrefix + `|` + OrdersPrefix + `)[0-9a-f]{8}$`)

// IsBinderRecord reports whether a ConfigMap has a name that the binder gives.
func IsBinderRecord(configMap metav1.Object) bool {
	return binderRecord.MatchString(configMap.GetName())
}

// The nameserver's objects, as the stock operator and the stock image name them.
const (
	// Nameserver names the Deployment, the Service and the ServiceAccount.
	Nameserver = "nameserver"
	// ParentTypeNameserver is the value of LabelParentType on them, and on the Pods.
	ParentTypeNameserver = "nameserver"
	// RecordsConfigMap holds RecordsFile, which the nameserver reads.
	RecordsConfigMap = "dnsrecords"
	RecordsFile      = "records.json"
	// HoldersFile, in the same ConfigMap, says whose each record is. The nameserver does not read it.
	HoldersFile = "holders.json"
)

// LabelDirect marks a VIPService whose name may stand for its Service's cluster IPs.
// It spares the DNSConfig from watching every hostname.
const LabelDirect = "tailsyncer.dev/direct"

// AnnotationAcceptCredentials has, on a Tailnet or the Binder, the fingerprint of credentials that are to be used even
// though they lead to another tailnet than before.
const AnnotationAcceptCredentials = "tailsyncer.dev/accept-credentials" //nolint:gosec // A key, not a credential.

// DefaultTailnetRecord names the Secret, in the proxies' namespace, that says which tailnet the syncer's credentials must reach.
const DefaultTailnetRecord = "tailsyncer-default-tailnet"

// TailnetCopy names the Secret that has the working credentials of a Tailnet. A shortened name may have been cut at a dot.
func TailnetCopy(tailnet string) string {
	return "tailsyncer-tailnet-" + strings.Replace(LabelValue(tailnet), ".-", "--", 1)
}
