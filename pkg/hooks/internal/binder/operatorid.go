package binder

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// idRecord is the operator ID that one Binder used when the syncer was given none.
// It is stored as a ConfigMap named after that Binder. A restore skips objects
// that exist already, but no later Binder makes one of this name, so the record
// arrives whatever the order.
type idRecord struct {
	name       string
	operatorID string
	// since is when the Binder was created, in RFC 3339. A restore resets the ConfigMap's own age.
	since string
}

// chooseOperatorID returns the ID to use, and the ConfigMaps that record it.
func (f *facts) chooseOperatorID(binder *v1alpha1.Binder, stored webhook.Set[corev1.ConfigMap], all tallies) (string, []metav1.Object) {
	own := idRecord{name: idRecordName(f.owner.id), since: binder.CreationTimestamp.UTC().Format(time.RFC3339)}
	records := f.earlierRecords(stored, own.name)

	chosen, inherited := strings.TrimSpace(binder.Spec.OperatorID), ""
	if len(records) == 0 && chosen == "" && f.settings.OperatorID == "" {
		records = recordFromVIPServices(all)
	}
	if len(records) > 0 {
		inherited = records[len(records)-1].operatorID
	}
	own.operatorID = cmp.Or(chosen, inherited, string(f.owner.clusterID), binder.Status.OperatorID)
	hasNames := slices.ContainsFunc(slices.Collect(maps.Values(all)), func(t *tally) bool { return t.Records })
	if hasNames || len(f.records.EgressRoutes) > 0 || !all.complete() && stored.Get(f.settings.Namespace, own.name) != nil {
		records = append(records, own)
	}

	var configMaps []metav1.Object
	for _, record := range records {
		configMaps = append(configMaps, f.configMap(record.name, map[string]string{"operatorID": record.operatorID, "since": record.since}))
	}
	return cmp.Or(f.settings.OperatorID, own.operatorID), configMaps
}

// earlierRecords returns what other Binders recorded, the newest last. It leaves
// out those that only say what this cluster would use anyway.
func (f *facts) earlierRecords(stored webhook.Set[corev1.ConfigMap], ownName string) []idRecord {
	var records []idRecord
	for _, configMap := range stored.Sorted() {
		record := idRecord{configMap.Name, strings.TrimSpace(configMap.Data["operatorID"]), configMap.Data["since"]}
		if record.name != ownName && f.isInherited(record.operatorID) {
			records = append(records, record)
		}
	}
	slices.SortStableFunc(records, func(a, b idRecord) int { return strings.Compare(a.since, b.since) })
	return records
}

// recordFromVIPServices makes up for a backup that has no record.
func recordFromVIPServices(all tallies) []idRecord {
	found := ""
	for _, t := range all {
		found = max(found, t.RestoredID)
	}
	if found == "" {
		return nil
	}
	return []idRecord{{name: idRecordName(names.Digest(8, found)), operatorID: found}}
}

func (f *facts) isInherited(operatorID string) bool {
	return operatorID != "" && operatorID != string(f.owner.clusterID)
}

func idRecordName(id string) string { return names.OperatorIDPrefix + id }

func (f *facts) configMap(name string, data map[string]string) *corev1.ConfigMap {
	configMap := &corev1.ConfigMap{TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "ConfigMap"), ObjectMeta: f.owner.recordMeta(name)}
	configMap.Namespace, configMap.Data = f.settings.Namespace, data
	return configMap
}
