// Command record rewrites examples/hooks with requests that a real Metacontroller
// sends while the objects of story.yaml are created and deleted.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

const patience = 3 * time.Minute

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	tape := &tape{}
	options := cluster.Options{Syncer: cluster.SyncerOptions{Tap: tape.record}}
	options.ControlPlane.Controllers = cluster.DeploymentControllers
	stack, err := cluster.Start(ctx, options)
	if err != nil {
		return err
	}
	defer stack.Close()
	if err := play(ctx, stack, tape); err != nil {
		return fmt.Errorf("%w\n%s", err, stack.Logs())
	}
	return tape.save(cluster.RepoPath("examples", "hooks"), stack.Syncer.Address)
}

func play(ctx context.Context, stack *cluster.Stack, tape *tape) error {
	story, err := os.ReadFile(cluster.RepoPath("test", "tools", "record", "story.yaml"))
	if err != nil {
		return err
	}
	objects, err := cluster.Decode(story)
	if err != nil {
		return err
	}
	if err := stack.ApplyObjects(ctx, objects...); err != nil {
		return err
	}
	if err := cluster.Eventually(ctx, patience, func() error { return tape.missing("customize", "sync") }); err != nil {
		return err
	}
	for _, object := range slices.Backward(objects) {
		if err := remove(ctx, stack, object); err != nil {
			return err
		}
	}
	return cluster.Eventually(ctx, patience, func() error { return tape.missing("finalize") })
}

func remove(ctx context.Context, stack *cluster.Stack, object *unstructured.Unstructured) error {
	client, err := stack.ClientFor(ctx, object)
	if err != nil {
		return err
	}
	if err := client.Delete(ctx, object.GetName(), metav1.DeleteOptions{}); err != nil {
		return err
	}
	return cluster.Eventually(ctx, patience, func() error {
		if _, err := client.Get(ctx, object.GetName(), metav1.GetOptions{}); err == nil {
			return errors.New(object.GetKind() + " " + object.GetName() + " is still there")
		}
		return nil
	})
}
