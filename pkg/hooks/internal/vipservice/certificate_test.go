package vipservice

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

func TestOnlyALostOrExpiringCertificateGoesStale(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	issued := func(hoursLeft int) *v1alpha1.Certificate {
		return &v1alpha1.Certificate{State: v1alpha1.CertificateIssued,
			NotAfter: new(metav1.NewTime(now.Add(time.Duration(hoursLeft) * time.Hour)))}
	}
	for name, test := range map[string]struct {
		last, next *v1alpha1.Certificate
		stale      bool
	}{
		"the first":             {&v1alpha1.Certificate{State: v1alpha1.CertificatePending}, issued(2000), false},
		"a routine renewal":     {issued(700), issued(2000), false},
		"expiring, not renewed": {issued(1), issued(1), false},
		"renewed late":          {issued(23), issued(2000), true},
		"renewed after expiry":  {issued(-1), issued(2000), true},
		"lost":                  {issued(700), &v1alpha1.Certificate{State: v1alpha1.CertificateRestarting}, true},
	} {
		noted := withStaleBefore(test.next, test.last, now)
		later := withStaleBefore(test.next, noted, now.Add(time.Minute))
		if (noted.StaleBefore != nil) != test.stale || !later.StaleBefore.Equal(noted.StaleBefore) {
			t.Errorf("%s: stale before %v, and a minute later %v", name, noted.StaleBefore, later.StaleBefore)
		}
	}
}
