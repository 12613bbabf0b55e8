package identity_test

import (
	"cmp"
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
)

const driftInterval = 10 * time.Minute

// world is a set of one replica, its tailnet and a clock.
type world struct {
	*testing.T
	now     time.Time
	tailnet *embedded.Tailnet
	api     tailnet.API
	manager *identity.Manager
	set     identity.Observed
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{T: t, now: time.Unix(1e9, 0)}
	clock := func() time.Time { return w.now }
	w.tailnet = embedded.New(embedded.Options{Now: clock})
	w.api, w.manager = w.tailnet.Client(), identity.NewManager(driftInterval, clock, zerolog.Nop())
	w.set = identity.Observed{
		Name: "edge", Tags: []string{"tag:k8s"}, Replicas: make([]identity.Member, 1),
		Hostname: func(ordinal int) string { return replica.Name("edge", ordinal) },
	}
	w.setState()
	return w
}

// restart stands for a call that reaches another syncer, too.
func (w *world) restart() {
	w.manager = identity.NewManager(driftInterval, func() time.Time { return w.now }, zerolog.Nop())
}

// setState takes keys and values in turn.
func (w *world) setState(pairs ...string) {
	state := map[string][]byte{}
	for i := 0; i < len(pairs); i += 2 {
		state[pairs[i]] = []byte(pairs[i+1])
	}
	w.set.Replicas[0].Replica = replica.New("edge-0", 0, nil, state)
}

// ask leaves the set as it is, as a stale cache would.
func (w *world) ask() identity.Outcome { return w.manager.Reconcile(w.Context(), w.api, w.set) }

// sync stores the outcome, as Metacontroller would.
func (w *world) sync() identity.Outcome {
	outcome := w.ask()
	w.set.Replicas[0].Key = identity.ReadKey(outcome.Keys[0].Secret, outcome.Keys[0].Annotations())
	w.set.Recorded, w.set.Logins = outcome.Identities, outcome.Logins
	return outcome
}

func (w *world) logIn() string {
	device, err := w.tailnet.Login(string(w.sync().Keys[0].Secret), "edge-0")
	if err != nil {
		w.Fatal(err)
	}
	w.setState("device_id", device.NodeID)
	w.sync()
	w.sync()
	return device.NodeID
}

func TestAStaleRequestGetsTheSameKey(t *testing.T) {
	w := newWorld(t)
	first := w.ask().Keys[0]
	for range 3 {
		if w.ask().Keys[0].Secret != first.Secret {
			t.Error("the key changed")
		}
	}
	if minted := w.tailnet.KeysMinted(); minted != 1 {
		t.Errorf("%d keys were minted", minted)
	}
}

func TestASpentKeyIsNotOfferedAgain(t *testing.T) {
	w := newWorld(t)
	w.logIn()
	w.setState()
	if outcome := w.sync(); w.tailnet.KeysMinted() != 2 || len(outcome.Identities)+len(w.tailnet.Devices()) > 0 {
		t.Errorf("after losing its state, %d keys were minted and the record is %v", w.tailnet.KeysMinted(), outcome.Identities)
	}
}

func TestASettledSetMakesNoCallUntilItsDriftCheck(t *testing.T) {
	w := newWorld(t)
	w.logIn()
	calls := w.tailnet.Calls()
	if outcome := w.sync(); outcome.Keys[0].Secret != "" || outcome.Due.Sub(w.now) > driftInterval || w.tailnet.Calls() != calls {
		t.Errorf("got %+v and %d calls", outcome, w.tailnet.Calls()-calls)
	}
}

// A Pod that restarts clears its request, but not the ID of the deleted device.
func TestAReissuedKeyStaysUntilThereIsANewDevice(t *testing.T) {
	w := newWorld(t)
	old := w.logIn()
	w.setState("device_id", old, "reissue_authkey", "")
	key := w.sync().Keys[0].Secret
	w.setState("device_id", old)
	if outcome := w.sync(); key == "" || outcome.Keys[0].Secret != key || len(outcome.Identities)+len(w.tailnet.Devices()) > 0 {
		t.Errorf("got %+v, and devices %v", outcome, w.tailnet.Devices())
	}
}

// The status is written last, so a request may have the new key and the erased state beside the deleted device's record.
func TestAStaleStatusDoesNotWithdrawANewKey(t *testing.T) {
	for name, state := range map[string]func(old string) []string{
		"it asked":                    func(old string) []string { return []string{"device_id", old, "reissue_authkey", ""} },
		"it lost its state and asked": func(string) []string { return []string{"reissue_authkey", ""} },
		"it lost its state and Pod":   func(string) []string { return nil },
	} {
		w := newWorld(t)
		w.setState(state(w.logIn())...)
		stale := w.set.Recorded
		key := w.sync().Keys[0]

		w.restart()
		w.setState()
		w.set.Recorded, w.set.Replicas[0].Pod = stale, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: "pod"}}
		if outcome := w.sync(); key.Secret == "" || outcome.Keys[0].Secret != key.Secret || len(outcome.Identities) > 0 {
			t.Errorf("%s: after key %s, got %+v", name, key.ID, outcome)
		}
	}
}

func TestADeviceIsKeptUntilItsReplacementHasAKey(t *testing.T) {
	w := newWorld(t)
	w.setState("device_id", w.logIn(), "reissue_authkey", "")
	w.tailnet.SetAllowedTags([]string{"tag:other"})
	if outcome := w.sync(); outcome.KeyProblem.Reason != reasons.APIRefused || len(w.tailnet.Devices()) != 1 {
		t.Errorf("got %+v, and devices %v", outcome, w.tailnet.Devices())
	}
}

func TestATakeoverLeavesADeviceAlone(t *testing.T) {
	w := newWorld(t)
	w.setState("device_id", w.logIn(), "reissue_authkey", "")
	w.set.TakingOver, w.set.Tags = true, []string{"tag:new"}
	calls := w.tailnet.Calls()
	if w.sync(); w.tailnet.Calls() != calls {
		t.Errorf("%d calls were made", w.tailnet.Calls()-calls)
	}
}

func TestARefusalIsRepeatedOnlyAfterAnEdit(t *testing.T) {
	w := newWorld(t)
	w.tailnet.SetAllowedTags([]string{"tag:good"})
	w.sync()
	if outcome := w.sync(); outcome.KeyProblem == nil || w.tailnet.Calls() != 1 {
		t.Errorf("got %+v after %d calls", outcome, w.tailnet.Calls())
	}
	w.set.Tags = []string{"tag:good"}
	if outcome := w.sync(); outcome.Keys[0].Secret == "" {
		t.Errorf("got %+v", outcome)
	}
}

func TestADeviceIsRetaggedIfItsKeyPredatesAnEdit(t *testing.T) {
	w := newWorld(t)
	w.sync()
	w.set.Tags = []string{"tag:new"}
	id := w.logIn()
	w.sync()
	if device, _ := w.tailnet.Device(id); len(device.Tags) != 1 || device.Tags[0] != "tag:new" {
		t.Errorf("its tags are %v", device.Tags)
	}
}

func TestADeviceIsStillOursAfterARetagWhoseReplyWasLost(t *testing.T) {
	w := newWorld(t)
	w.logIn()
	w.tailnet.Inject(embedded.Always(embedded.LostReply, tailnet.OpSetDeviceTags))
	w.set.Tags = []string{"tag:second"}
	w.sync()
	w.now = w.ask().Due // The answer is lost too.
	w.restart()
	w.set.Tags, w.set.Replicas[0].Stage = []string{"tag:third"}, identity.Gone
	if w.sync(); len(w.tailnet.Devices()) > 0 {
		t.Errorf("%v is left", w.tailnet.Devices())
	}
}

func TestOthersDevicesAreNeitherRetaggedNorDeleted(t *testing.T) {
	for name, theirs := range map[string]tailnet.Device{
		"another name": {Hostname: "laptop", Tags: []string{"tag:k8s"}},
		"other tags":   {Hostname: "edge-0", Tags: []string{"tag:prod"}},
		"a person's":   {Hostname: "edge-0"},
	} {
		w := newWorld(t)
		w.setState("device_id", w.tailnet.AddDevice(theirs).NodeID)
		w.sync()
		w.set.Tags = []string{"tag:new"}
		w.sync()
		if problem := w.sync().TagProblem; problem == nil || problem.Reason != reasons.ForeignDevice {
			t.Errorf("%s: got %v", name, problem)
		}
		w.set.Replicas[0].Stage = identity.Gone
		if outcome := w.sync(); len(outcome.Identities) > 0 || w.tailnet.Writes() > 0 {
			t.Errorf("%s: got %+v after %d writes", name, outcome, w.tailnet.Writes())
		}
	}
}

func TestTheRecordOutlastsAFailedDeletion(t *testing.T) {
	w := newWorld(t)
	w.logIn()
	w.setState()
	w.set.Replicas[0].Stage = identity.Gone
	w.tailnet.Inject(embedded.Once(embedded.ServerError, tailnet.OpDeleteDevice))
	outcome := w.sync()
	if outcome.DeleteProblem == nil || len(outcome.Identities) != 1 {
		t.Fatalf("got %+v", outcome)
	}
	w.now = outcome.Due
	if outcome := w.sync(); len(outcome.Identities)+len(w.tailnet.Devices()) > 0 {
		t.Errorf("got %+v, and devices %v", outcome, w.tailnet.Devices())
	}
}

// silentAPI never answers.
type silentAPI struct{ tailnet.API }

func (silentAPI) CreateAuthKey(context.Context, tailnet.KeyRequest) (tailnet.AuthKey, error) {
	time.Sleep(10 * time.Second)
	return tailnet.AuthKey{}, context.DeadlineExceeded
}

func TestASilentAPIDelaysOneSyncOnly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.api, w.manager = silentAPI{}, identity.NewManager(driftInterval, time.Now, zerolog.Nop())
		start := time.Now()
		for range 5 {
			if problem := w.sync().KeyProblem; problem == nil || problem.Reason != reasons.APIUnavailable {
				t.Errorf("got %v", problem)
			}
		}
		if waited := time.Since(start); waited != 10*time.Second {
			t.Errorf("five syncs waited %s on the virtual clock", waited)
		}
	})
}

// slowAPI answers after three and a half seconds, unless the caller has left.
type slowAPI struct{ tailnet.API }

func (s slowAPI) CreateAuthKey(ctx context.Context, request tailnet.KeyRequest) (tailnet.AuthKey, error) {
	key, err := s.API.CreateAuthKey(ctx, request)
	time.Sleep(3500 * time.Millisecond)
	return key, cmp.Or(ctx.Err(), err)
}

func TestASlowAPIGivesOneKeyASync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.api, w.manager = slowAPI{w.api}, identity.NewManager(driftInterval, time.Now, zerolog.Nop())
		w.set.Replicas = append(w.set.Replicas, identity.Member{Replica: replica.New("edge-1", 1, nil, nil)})
		if first := w.sync(); first.Keys[0].Secret == "" || first.Keys[1].Secret != "" || first.Due.After(time.Now()) {
			t.Errorf("the first sync gave %+v", first)
		}
		if second := w.sync(); second.Keys[1].Secret == "" || second.KeyProblem != nil || w.tailnet.KeysMinted() != 2 {
			t.Errorf("the second sync gave %+v, and %d keys were minted", second, w.tailnet.KeysMinted())
		}
	})
}
