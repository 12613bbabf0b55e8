package doctor

import (
	"context"
	"fmt"

	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/render"
)

// TailnetPolicy returns what the installation in a namespace needs of the tailnet's policy. It reads no Secret, and calls no API.
func TailnetPolicy(ctx context.Context, client dynamic.Interface, namespace string) (string, error) {
	r := kube.NewReader(ctx, client)
	s := findSyncer(r, namespace)
	if r.Err() == nil && s.deployment == nil {
		return "", fmt.Errorf("there is no Deployment %s/tailsyncer to take the default tags from; give its namespace with -n", namespace)
	}
	policy := render.TailnetPolicy(r, s.Settings)
	if r.Err() != nil {
		return "", r.Err()
	}
	return policy, nil
}
