package doctor

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// The hooks notice only at a drift check that something has gone from the tailnet. The functions here
// ask the API at once. They list after the cluster was read, so that nothing new is taken for missing.

func (e *examination) noteMissingServices(ctx context.Context, records []*v1alpha1.VIPService, found *notes) error {
	services, err := e.api.Services(ctx)
	if err != nil && !errors.Is(err, tailnet.ErrNoServices) {
		return err
	}
	listed := map[string]bool{}
	for _, service := range services {
		listed[names.Hostname(service.Name)] = true
	}
	var missing []string
	for _, record := range records {
		if record.Spec.Phase == v1alpha1.PhaseBound && record.Spec.Tailnet == "" && len(record.Status.Addresses) > 0 && !listed[record.Name] {
			missing = append(missing, names.TailscaleService(record.Name))
		}
	}
	if len(missing) > 0 {
		found.add(Problem, "The next drift check makes it again.", "the tailnet no longer has %s", some(missing))
	}
	return nil
}

func (e *examination) noteInvalidDevices(ctx context.Context, states []*corev1.Secret, found *notes) error {
	inUse := map[string]bool{}
	for _, state := range states {
		inUse[replica.New(state.Name, 0, nil, state.Data).DeviceID()] = true
	}
	var wanted []recordedDevice
	for _, kind := range append(kinds.Summarized(e.syncer.APIGroup), kinds.DedicatedProxy) {
		parents, err := kube.List[kinds.Object](ctx, e.client, kind.Resource(e.syncer.APIGroup), "", "")
		if err != nil {
			return err
		}
		for _, parent := range parents {
			for _, identity := range parent.Status.Identities {
				if parent.Spec.Tailnet == "" && parent.DeletionTimestamp == nil && inUse[identity.DeviceID] {
					wanted = append(wanted, recordedDevice{identity.DeviceID, identity.Hostname, kube.Describe(kind.Name, parent)})
				}
			}
		}
	}

	devices, err := e.api.Devices(ctx)
	if err != nil {
		return err
	}
	for _, want := range wanted {
		i := slices.IndexFunc(devices, func(device tailnet.Device) bool { return device.NodeID == want.id })
		if i < 0 || expired(devices[i], e.options.Now) {
			found.add(Problem, "It logs in again after the next drift check.",
				"%s: %s: device %s (%s) was deleted, or its key has expired", want.parent, reasons.DeviceInvalid, want.hostname, want.id)
		}
	}
	return nil
}

func expired(device tailnet.Device, now time.Time) bool {
	return !device.KeyExpiryDisabled && !device.Expires.IsZero() && !now.Before(device.Expires.Time)
}

// recordedDevice is a device in the status of a parent.
type recordedDevice struct{ id, hostname, parent string }
