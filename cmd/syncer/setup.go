package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/hooksecret"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

// The chart and the manifests cannot hold what setup creates. The hook Secret is random. The Binder can be
// applied only once its CRD is served, and no uninstaller may prune it.
func newSetupCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "setup",
		Short: "Create the hook Secret and the Binder, if they are absent",
		Long: `Setup generates the token and the TLS certificate by which Metacontroller and the
syncer know each other, and creates the Binder. It never changes either once it
exists. The chart and the manifests run it as a Job.`,
		Example: "  syncer setup --namespace tailsyncer",
		Args:    cobra.NoArgs,
	}
	namespace := bindSyncerNamespace(command, new(""))
	report := func(name string, err error) error {
		outcome := "created"
		if apierrors.IsAlreadyExists(err) {
			outcome = "is already there"
		} else if err != nil {
			return fmt.Errorf("creating %s: %w", name, err)
		}
		_, err = fmt.Fprintln(command.OutOrStdout(), name, outcome)
		return err
	}
	runOnCluster(command, new(time.Minute), func(ctx context.Context, client dynamic.Interface) error {
		if err := report(hooksecret.Describe(*namespace), hooksecret.Create(ctx, client, *namespace)); err != nil {
			return err
		}
		return report("Binder", createBinder(ctx, client))
	})
	return command
}

// createBinder waits for the Binder's CRD until ctx ends.
func createBinder(ctx context.Context, client dynamic.Interface) error {
	binder := &v1alpha1.Binder{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "Binder"},
		ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.BinderName},
	}
	_, err := kube.Create(ctx, client, v1alpha1.Binders, binder)
	for apierrors.IsNotFound(err) {
		_ = kube.Sleep(ctx, 500*time.Millisecond) // The end of ctx is checked below.
		if _, err = kube.Create(ctx, client, v1alpha1.Binders, binder); err != nil && ctx.Err() != nil {
			return fmt.Errorf("the CRD %s is not installed", v1alpha1.Binders.GroupResource())
		}
	}
	return err
}

const (
	afterBegin = `%s holds the old and the new credentials.
Restart the syncer, then Metacontroller, then run "syncer rotate finish".
`
	afterFinish = `%s holds only the new credentials.
Restart the syncer, then Metacontroller, and neither accepts the old ones.
`
)

func newRotateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "rotate begin|finish",
		Short: "Replace the hook token and TLS certificate",
		Long: `Rotate replaces the credentials in the hook Secret in two steps, so that no hook
call fails. "begin" adds new ones beside the old, and "finish" drops the old.

After each step the syncer has to read the Secret, and then Metacontroller. The
syncer does so by itself, once the kubelet has refreshed its volume; a restart
saves guessing when. Metacontroller does so only when it starts.`,
		Example: `  for step in begin finish; do
    syncer rotate $step &&
    kubectl -n tailsyncer rollout restart deployment/tailsyncer &&
    kubectl -n tailsyncer rollout status deployment/tailsyncer &&
    kubectl -n tailsyncer rollout restart deployment/metacontroller &&
    kubectl -n tailsyncer rollout status deployment/metacontroller || break
  done`,
		ValidArgs: []string{"begin", "finish"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
	}
	namespace := bindSyncerNamespace(command, new(""))
	runOnCluster(command, nil, func(ctx context.Context, client dynamic.Interface) error {
		step, advice := hooksecret.Data.Finish, afterFinish
		if command.Flags().Arg(0) == "begin" {
			next, err := hooksecret.New(*namespace)
			if err != nil {
				return err
			}
			step, advice = func(current hooksecret.Data) (hooksecret.Data, error) { return current.Begin(next) }, afterBegin
		}
		if err := hooksecret.Change(ctx, client, *namespace, step); err != nil {
			return fmt.Errorf("%s: %w", hooksecret.Describe(*namespace), err)
		}
		_, err := fmt.Fprintf(command.OutOrStdout(), advice, hooksecret.Describe(*namespace))
		return err
	})
	return command
}
