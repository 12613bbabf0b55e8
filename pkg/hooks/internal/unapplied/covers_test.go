package unapplied_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/unapplied"
)

func TestASpecIsCoveredWhateverTheOrderOfItsObjects(t *testing.T) {
	running := func(containers string) *corev1.PodSpec {
		spec := new(corev1.PodSpec)
		if err := yaml.UnmarshalStrict([]byte("["+containers+"]"), &spec.Containers); err != nil {
			t.Fatal(err)
		}
		return spec
	}
	const proxy = `{name: proxy, args: [a, b], env: [{name: A, value: one}, {name: B, value: two}]}`
	for observed, want := range map[string]bool{
		proxy:                       true,
		`{name: sidecar}, ` + proxy: true,
		`{name: proxy, args: [a, b], env: [{name: B, value: two}, {name: C}, {name: A, value: one}]}`: true,
		`{name: proxy, args: [a, b], env: [{name: A, value: two}, {name: B, value: one}]}`:            false,
		`{name: proxy, args: [a, b], env: [{name: B, value: two}]}`:                                   false,
		`{name: proxy, args: [b, a], env: [{name: A, value: one}, {name: B, value: two}]}`:            false,
		`{name: proxy, args: [a, b]}`: false,
	} {
		if got := unapplied.Covers(running(observed), running(proxy)); got != want {
			t.Errorf("%s covers it: %t, want %t", observed, got, want)
		}
	}
}
