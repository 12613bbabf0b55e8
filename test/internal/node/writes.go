//go:build linux

package node

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

const auditLog = "audit.log"

// Only ServiceAccounts are recorded: the node's own programs act as the administrator.
const auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - {level: None, resources: [{group: coordination.k8s.io}, {group: authorization.k8s.io}]}
  - {level: Metadata, userGroups: ["system:serviceaccounts"], verbs: [create, update, patch, delete]}
`

// Write is a request by a Pod to change something, even if it changed nothing.
type Write struct {
	At             time.Time `json:"stageTimestamp"`
	Verb           string
	User           struct{ Username string }
	ObjectRef      struct{ Resource, Name, Subresource string }
	ResponseStatus struct{ Code int }
}

func (w Write) String() string {
	object := path.Join(w.ObjectRef.Resource, w.ObjectRef.Name, w.ObjectRef.Subresource)
	return fmt.Sprintf("%s %s: %d, by %s", w.Verb, object, w.ResponseStatus.Code, w.User.Username)
}

// Writes returns what Pods have written to the cluster since a time, leases aside.
func (n *Node) Writes(t testing.TB, since time.Time) (writes []Write) {
	t.Helper()
	log, err := os.ReadFile(filepath.Join(n.Dir, auditLog))
	world.Must(t, err)
	// The last line may be half written.
	for line := range bytes.Lines(log[:bytes.LastIndexByte(log, '\n')+1]) {
		var write Write
		world.Must(t, json.Unmarshal(line, &write))
		if write.At.After(since) {
			writes = append(writes, write)
		}
	}
	return writes
}

// AwaitRest waits until no Pod has written to the cluster for the quiet period.
func (n *Node) AwaitRest(t testing.TB, quiet time.Duration) {
	t.Helper()
	world.Eventually(t, "the cluster is at rest", func() error {
		if writes := n.Writes(t, time.Now().Add(-quiet)); len(writes) > 0 {
			return fmt.Errorf("its last writes are %v", writes)
		}
		return nil
	})
}
