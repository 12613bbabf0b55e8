package names

import (
	"regexp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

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
