package names

import (
	"fmt"
	"hash/crc32"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

// ShardCount is how many Shards the hostnames are divided among. Stored objects carry their Shard's name, so it must not change.
const ShardCount = 32

// BinderShard stands for the Binder where a Shard's name is expected. The Binder decides on devices and egress itself.
const BinderShard = "binder"

// A subject is what a claim is about: a hostname, or one of these.
const (
	SubjectDevice = "/device"
	SubjectEgress = "/egress"
)

// Labels that route objects between controllers.
const (
	// LabelShard names the Shard that an object belongs to. It is each Shard's selector.
	LabelShard = "tailsyncer.dev/shard"
	// LabelMarked is on each Ingress and Service that is ours, and their controllers select by it. Its value is [Marked].
	LabelMarked = "tailsyncer.dev/marked"
)

// Shard returns the name of the i-th Shard.
func Shard(i int) string { return fmt.Sprintf("%02d", i) }

// ShardOf returns the Shard that decides on a subject.
func ShardOf(subject string) string {
	if subject == "" || strings.HasPrefix(subject, "/") {
		return BinderShard
	}
	return Shard(int(crc32.ChecksumIEEE([]byte(subject)) % ShardCount))
}

// SeenBy is the label key that has an object sent to a Shard. An object may have several.
func SeenBy(shard string) string { return "shard.tailsyncer.dev/" + shard }

// Marked is the value of [LabelMarked]. It tells the marker's own label from one that came with a copy or a backup.
func Marked(source types.UID) string { return Digest(8, string(source)) }

// Answer names the Answer that an object gets on a subject.
func Answer(owner string, uid types.UID, subject string) string { return Exposure(owner, uid, subject) }

// ListForGroup names the NameList in which a Shard tells a group what to serve.
func ListForGroup(shard, group string) string { return shard + ".to." + listSuffix(group) }

// ListForShard names the NameList in which a group tells a Shard what its replicas advertise.
func ListForShard(shard, group string) string { return shard + ".from." + listSuffix(group) }

// listSuffix mends a long name that was cut at a dot: no part of an object's name may start with a dash.
func listSuffix(group string) string { return strings.Replace(LabelValue(group), ".-", "-", 1) }
