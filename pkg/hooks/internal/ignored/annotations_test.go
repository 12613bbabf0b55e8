package ignored

import (
	"os"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
)

func TestAnnotations(t *testing.T) {
	const nginx = "nginx.ingress.kubernetes.io/"
	for _, test := range []struct {
		where                    place
		key, value, reason, says string
	}{
		{onIngress, "tailsyncer.dev/retian", "7d", reasons.UnknownAnnotation, "nearest is tailsyncer.dev/retain"},
		{onIngress, "tailscale.com/tag", "tag:a", reasons.UnknownAnnotation, "nearest is tailscale.com/tags"},
		{onIngress, "tailscale.com/retain", "7d", reasons.UnknownAnnotation, "nearest is tailsyncer.dev/retain"},
		{onIngress, "tailscale.io/Tags", "tag:a", reasons.UnknownAnnotation, "nearest is tailscale.com/tags"},
		{onExposed, "tailsyncer.dev/tcp-frward", "true", reasons.UnknownAnnotation, "nearest is tailsyncer.dev/tcp-forward"},
		{onGroup, "tailsyncer.dev/user-space", "true", reasons.UnknownAnnotation, "nearest is tailsyncer.dev/userspace"},
		{onIngress, "tailscale.com/hostname", "a", reasons.UnsupportedAnnotation, "spec.tls"},
		{onIngress, "tailscale.com/funnel", " True\n", reasons.UnsupportedAnnotation, "Funnel"},
		{onExposed, "tailscale.com/proxy-class", "a", reasons.UnsupportedAnnotation, "spec.proxyClass"},
		{onExposed, "tailsyncer.dev/http-only", "true", reasons.UnsupportedAnnotation, "an exposed Service"},
		{onEgress, "tailscale.com/tags", "tag:a", reasons.UnsupportedAnnotation, "spec.tags"},
		{onIngress, nginx + "rewrite-target", "/$2", reasons.ForeignAnnotation, "rewrite"},
		{onIngress, nginx + "proxy-ssl-verify", "on", reasons.ForeignAnnotation, "backend's certificate"},

		{where: onIngress, key: "tailscale.com/funnel", value: "false"},
		{where: onIngress, key: "tailsyncer.dev/status", value: "A: b"},
		{where: onIngress, key: nginx + "enable-global-auth", value: "false"},
		{where: onIngress, key: nginx + "proxy-body-size", value: "0"},
		{where: onIngress, key: nginx + "ssl-redirect", value: "true"},
		{where: onIngress, key: "argocd.argoproj.io/tracking-id", value: "auth"},
		{where: onIngress, key: "kustomize.toolkit.fluxcd.io/prune", value: "enabled"},
		{where: onIngress, key: "meta.helm.sh/release-name", value: "a"},
		{where: onIngress, key: "gethomepage.dev/widget.auth", value: "a"},
		{where: onIngress, key: "tailscale.example.com/owner", value: "a"},
		{where: onIngress, key: "author", value: "a"},
	} {
		switch got := inMetadata(&metav1.ObjectMeta{Annotations: map[string]string{test.key: test.value}}, test.where); {
		case test.reason == "" && len(got) == 0:
		case len(got) != 1 || got[0].Reason != test.reason || !strings.Contains(got[0].Message, test.says) ||
			!strings.Contains(got[0].Message, test.key):
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestAnAnnotationWrittenAsALabel(t *testing.T) {
	got := inMetadata(&metav1.ObjectMeta{Labels: map[string]string{"tailsyncer.dev/tcp-forward": "true", "app": "db"}}, onExposed)
	if len(got) != 1 || !strings.HasSuffix(got[0].Message, "make it an annotation") {
		t.Errorf("got %v", got)
	}
}

func TestNoAnnotationOfOursIsCalledUnknown(t *testing.T) {
	source, err := os.ReadFile("../../../../internal/api/names/keys.go")
	declared := regexp.MustCompile(`Annotation\w+ += "(tail[^"]+)"`).FindAllSubmatch(source, -1)
	if err != nil || len(declared) == 0 {
		t.Fatalf("found no annotations: %v", err)
	}
	for _, match := range declared {
		if problem := checkAnnotation(string(match[1]), "true", onIngress); problem != nil && problem.Reason == reasons.UnknownAnnotation {
			t.Errorf("add %s to annotations or to written", match[1])
		}
	}
}
