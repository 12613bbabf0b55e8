package binder

import (
	"cmp"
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
func (p *planner) chooseOperatorID(binder *v1alpha1.Binder) (string, []metav1.Object) {
	own := idRecord{name: idRecordName(p.owner.binderID), since: binder.CreationTimestamp.UTC().Format(time.RFC3339)}
	records := p.earlierRecords(own.name)

	chosen, inherited := strings.TrimSpace(binder.Spec.OperatorID), ""
	if len(records) == 0 && chosen == "" && p.settings.OperatorID == "" {
		records = p.recordFromVIPServices()
	}
	if len(records) > 0 {
		inherited = records[len(records)-1].operatorID
	}
	own.operatorID = cmp.Or(chosen, inherited, string(p.owner.clusterID), binder.Status.OperatorID)
	if len(p.observed.VIPServices)+len(p.observed.EgressRoutes) > 0 {
		records = append(records, own)
	}

	var configMaps []metav1.Object
	for _, record := range records {
		configMaps = append(configMaps, p.configMap(record.name, map[string]string{"operatorID": record.operatorID, "since": record.since}))
	}
	return cmp.Or(p.settings.OperatorID, own.operatorID), configMaps
}

// earlierRecords returns what other Binders recorded, the newest last. It leaves
// out those that only say what this cluster would use anyway.
func (p *planner) earlierRecords(ownName string) []idRecord {
	var records []idRecord
	for _, configMap := range p.observed.ConfigMaps.Sorted() {
		record := idRecord{configMap.Name, strings.TrimSpace(configMap.Data["operatorID"]), configMap.Data["since"]}
		if record.name != ownName && p.isInherited(record.operatorID) {
			records = append(records, record)
		}
	}
	slices.SortStableFunc(records, func(a, b idRecord) int { return strings.Compare(a.since, b.since) })
	return records
}

// recordFromVIPServices makes up for a backup that has no record.
func (p *planner) recordFromVIPServices() []idRecord {
	found := ""
	for _, service := range p.observed.VIPServices {
		if p.owner.restored(service) && p.isInherited(service.Spec.OperatorID) {
			found = max(found, service.Spec.OperatorID)
		}
	}
	if found == "" {
		return nil
	}
	return []idRecord{{name: idRecordName(names.Digest(8, found)), operatorID: found}}
}

func (p *planner) isInherited(operatorID string) bool {
	return operatorID != "" && operatorID != string(p.owner.clusterID)
}

func idRecordName(id string) string { return names.OperatorIDPrefix + id }

func (p *planner) configMap(name string, data map[string]string) *corev1.ConfigMap {
	configMap := &corev1.ConfigMap{TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "ConfigMap"), ObjectMeta: p.owner.childMeta(name), Data: data}
	configMap.Namespace = p.settings.Namespace
	return configMap
}
