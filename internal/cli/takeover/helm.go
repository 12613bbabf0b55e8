package takeover

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

// helmRelease is the latest record of the Helm release that installed the stock operator.
type helmRelease struct {
	secret *corev1.Secret
	// fields are the record's, which are written back as they were but for the manifest.
	fields              map[string]json.RawMessage
	Namespace, Manifest string
}

// readRelease looks in every namespace, as Flux may store a release outside its own.
func (s *survey) readRelease(ctx context.Context, client dynamic.Interface, _ Options) error {
	deployment := s.stock.Deployment
	if deployment == nil || deployment.Annotations["meta.helm.sh/release-name"] == "" {
		return nil
	}
	secrets, err := kube.List[corev1.Secret](ctx, client, kube.Secrets, "", "owner=helm,name="+deployment.Annotations["meta.helm.sh/release-name"])
	if err != nil {
		return err
	}
	revision := func(secret *corev1.Secret) int { number, _ := strconv.Atoi(secret.Labels["version"]); return number }
	slices.SortFunc(secrets, func(a, b *corev1.Secret) int { return revision(b) - revision(a) })
	for _, secret := range secrets {
		found, err := decodeRelease(secret)
		if err != nil {
			return fmt.Errorf("reading the Helm release in %s: %w", kube.Describe("Secret", secret), err)
		}
		if found.Namespace == deployment.Annotations["meta.helm.sh/release-namespace"] {
			s.release = found
			return nil
		}
	}
	s.warnings = append(s.warnings, "Helm installed the stock operator, but no Secret holds the release. Do not `helm uninstall` it: that deletes its CRDs, and all their objects.")
	return nil
}

func decodeRelease(secret *corev1.Secret) (*helmRelease, error) {
	packed, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(secret.Data["release"])))
	if err != nil {
		return nil, err
	}
	found := &helmRelease{secret: secret}
	if err := json.NewDecoder(packed).Decode(&found.fields); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(found.fields["namespace"], &found.Namespace); err != nil {
		return nil, err
	}
	return found, json.Unmarshal(found.fields["manifest"], &found.Manifest)
}

// withManifest returns the value of the Secret's key. No step can fail: all
// was decoded from JSON, and goes to memory.
func (r *helmRelease) withManifest(manifest string) []byte {
	r.fields["manifest"], _ = json.Marshal(manifest)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_ = json.NewEncoder(packer).Encode(r.fields)
	_ = packer.Close()
	return base64.StdEncoding.AppendEncode(nil, packed.Bytes())
}

// keepInRelease edits the record, because `helm uninstall` looks for its annotation
// in the manifest that it stored, and not on the objects.
func (s *survey) keepInRelease() []step {
	if s.release == nil {
		return nil
	}
	manifest := withKept(s.release.Manifest, s.shared)
	if manifest == s.release.Manifest {
		return nil
	}
	return []step{{
		description: "mark those objects to be kept in the Helm release, " + kube.Describe("Secret", s.release.secret),
		change:      change{resource: kube.Secrets, object: s.release.secret, patch: &patch{Data: map[string][]byte{"release": s.release.withManifest(manifest)}}},
	}}
}

var documentStart = regexp.MustCompile(`(?m)^---\s*\n`)

func withKept(manifest string, kept []managedObject) string {
	documents, changed := documentStart.Split(manifest, -1), false
	for i, document := range documents {
		var object unstructured.Unstructured
		if yaml.Unmarshal([]byte(document), &object) != nil {
			continue // Only a comment.
		}
		annotations := object.GetAnnotations()
		isKept := func(k managedObject) bool { return k.GetKind() == object.GetKind() && k.GetName() == object.GetName() }
		if annotations[annotationHelmPolicy] != "keep" && slices.ContainsFunc(kept, isKept) {
			mak.Set(&annotations, annotationHelmPolicy, "keep")
			object.SetAnnotations(annotations)
			text, _ := yaml.Marshal(&object) // It was decoded from YAML.
			documents[i], changed = string(text), true
		}
	}
	if !changed {
		return manifest
	}
	return strings.Join(documents, "---\n")
}
