package vipservice

import (
	"bytes"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// writeGrace is how long a Secret may take to appear.
const writeGrace = 30 * time.Second

// awaitSecret reports a Secret that has been asked for since a time, and is still
// not there as asked. Metacontroller never tells a hook that a child was refused. It does
// call again, so the first wait needs no timer.
func (c controller) awaitSecret(request *request, wanted *corev1.Secret, since *metav1.Time) *v1alpha1.Problem {
	if wanted == nil || since == nil || c.now().Sub(since.Time) < writeGrace || isWritten(request, wanted) {
		return nil
	}
	return v1alpha1.Problemf(reasons.SecretNotWritten,
		"Secret %s/%s has not been written; a quota or an admission policy may be refusing it, as the SyncError Events of VIPService %s would say",
		wanted.Namespace, wanted.Name, request.Parent.Name)
}

func isWritten(request *request, wanted *corev1.Secret) bool {
	observed := request.Children.Secrets.Get(wanted.Namespace, wanted.Name)
	return observed != nil && (wanted.Data == nil || bytes.Equal(observed.Data[corev1.TLSCertKey], wanted.Data[corev1.TLSCertKey]))
}
