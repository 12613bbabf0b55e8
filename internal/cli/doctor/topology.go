package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/status"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// The checks here are of the Shards, and of the controllers that went when the Shards came.

// isSharded is false for an earlier release, which has no Shards and still needs the retired controllers.
func isSharded(r *kube.Reader) bool {
	return kube.One[kube.Controller](r, kube.CompositeControllers, "", kinds.Shard.Controllers[0].Name()) != nil
}

func checkShards(r *kube.Reader) (found findings) {
	if !isSharded(r) {
		return nil
	}
	var missing, silent []string
	shards := kube.ByName(kube.All[v1alpha1.Shard](r, v1alpha1.Shards))
	for i := range names.ShardCount {
		switch shard := shards[names.Shard(i)]; {
		case shard == nil:
			missing = append(missing, names.Shard(i))
		case shard.Status.Tally == "" || shard.Status.ObservedGeneration != shard.Generation:
			silent = append(silent, shard.Name)
		}
	}
	lookIn := func(object string) string {
		return "Look for " + reasons.SyncError + " in `kubectl describe " + object + "`, and read Metacontroller's log."
	}
	if len(missing) > 0 {
		found.fail("The Binder makes them. "+lookIn("binder"), "%d of %d are missing, so nothing decides on their hostnames: %s",
			len(missing), names.ShardCount, some(missing))
	}
	if len(silent) > 0 {
		found.fail("In a burst of changes this passes within seconds. "+lookIn("shards.tailsyncer.dev "+silent[0]),
			"%d of %d have not answered what the Binder last told them: %s", len(silent), names.ShardCount, some(silent))
	}
	return found.otherwise("all %d have answered", names.ShardCount)
}

// checkRetired lists the controllers before the finalizers, since a controller that has a finalize hook puts its finalizer back.
func checkRetired(r *kube.Reader, config settings.Settings) (found findings) {
	if !isSharded(r) {
		return nil
	}
	for _, retired := range kinds.Retired {
		installed := kube.One[kube.Controller](r, kube.Controllers(retired.Style), "", retired.Name())
		if installed == nil {
			continue
		}
		advice := "Run `kubectl delete " + strings.ToLower(string(retired.Style)) + " " + retired.Name() + "`."
		if _, finalizes := installed.Spec.Hooks["finalize"]; finalizes {
			found.fail(advice, "%s has a finalize hook that the syncer no longer serves, so its finalizer stays on", retired.Name())
		} else if !retired.Finalizes {
			found.fail(advice, "%s calls a hook that the syncer no longer serves, for every Ingress and Service", retired.Name())
		}
	}

	type batch struct{ namespace, kind, finalizer string }
	held := map[batch][]string{}
	for _, source := range status.Sources(r, config, "") {
		if i := slices.IndexFunc(source.Finalizers, kinds.IsRetiredFinalizer); i >= 0 {
			key := batch{source.Namespace, source.Kind.Name, source.Finalizers[i]}
			held[key] = append(held[key], source.Name)
		}
	}
	inOrder := func(a, b batch) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) }
	for _, key := range slices.SortedFunc(maps.Keys(held), inOrder) {
		command := fmt.Sprintf(`kubectl -n %s patch %s %s -p '{"metadata":{"$deleteFromPrimitiveList/finalizers":[%q]}}'`,
			key.namespace, strings.ToLower(key.kind), strings.Join(held[key], " "), key.finalizer)
		found.fail("Run `"+command+"`.", "a retired finalizer would block the deletion of %s %s in namespace %s",
			key.kind, some(held[key]), key.namespace)
	}
	return found.otherwise("none is at work, and none has left a finalizer")
}
