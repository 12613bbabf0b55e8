package doctor_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestTheAuthoritysLimitIsToldBeforeAndWhenItIsMet(t *testing.T) {
	for _, test := range []struct {
		issued, waiting int
		want            string
	}{
		{39, 0, ""},
		{45, 0, "allows 50 new certificates under example.ts.net in a week; 45 were ordered and 0 are wanted, which leaves room for 5 more now"},
		{50, 3, "50 were ordered and 3 are wanted, so 3 must wait, the last until about 2030-01-01T10:04:48Z"},
	} {
		manifest := shipped(t)
		for i := range test.issued + test.waiting {
			status := "certificate: {issuedAt: %s}"
			if i >= test.issued {
				status = "certificateWantedSince: %s"
			}
			manifest += fmt.Sprintf("\n---\n{apiVersion: tailsyncer.dev/v1alpha1, kind: VIPService, metadata: {name: n%d}, "+
				"spec: {fqdn: n%[1]d.example.ts.net}, status: {"+status+"}}", i, now.Format(time.RFC3339))
		}
		var got string
		for _, fault := range examine(t, newCluster(t, manifest), newTailnet()) {
			if strings.HasPrefix(fault, "! Certificates") {
				got += fault
			}
		}
		if !strings.Contains(got, test.want) || (got == "") != (test.want == "") {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
