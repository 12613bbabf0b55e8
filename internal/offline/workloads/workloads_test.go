package workloads_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/workloads"
)

func TestPodsComeRollAndGoInOrder(t *testing.T) {
	server := apiserver.New("test", time.Now, nil)
	controller := workloads.New(server)
	must := func(_ *apiserver.Object, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(server.Apply(apiserver.Namespaces.Key("", "default"), "test", apiserver.Fields{}))

	var events []string
	server.Watch(func(change apiserver.Change) {
		switch pod := change.Latest(); {
		case pod.Resource != apiserver.Pods:
		case change.Old == nil:
			events = append(events, "+"+pod.Name)
		case change.New == nil:
			events = append(events, "-"+pod.Name)
		default:
			events = append(events, "ready")
		}
	})
	key := apiserver.StatefulSets.Key("default", "p")
	run := func(replicas int, image, want string) {
		t.Helper()
		events = nil
		fields, _ := apiserver.ParseFields(fmt.Appendf(nil, `{"spec": {"replicas": %d, "selector": {"matchLabels": {"a": "b"}},
			"template": {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "c", "image": %q}]}}}}`, replicas, image))
		must(server.Apply(key, "test", fields))
		for range 10 {
			controller.Step()
			controller.Step()
			for _, pod := range server.Find(apiserver.Pods.Any()) {
				draft := pod.Draft()
				draft.Body["status"] = apiserver.Fields{"conditions": []any{apiserver.Fields{"type": "Ready", "status": "True"}}}
				must(server.UpdateStatus(draft))
			}
		}
		set := server.Get(key)
		if got := strings.Join(events, " "); got != want || set.Field("status", "readyReplicas") != int64(replicas) ||
			set.Field("status", "currentRevision") != set.Field("status", "updateRevision") {
			t.Errorf("got %q, want %q; status %v", got, want, set.Field("status"))
		}
	}
	run(3, "old", "+p-0 ready +p-1 ready +p-2 ready")
	run(3, "new", "-p-2 +p-2 ready -p-1 +p-1 ready -p-0 +p-0 ready")
	run(1, "new", "-p-2 -p-1")
}
