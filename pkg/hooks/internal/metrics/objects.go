package metrics

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

var objectsMetric = prometheus.NewDesc("tailsyncer_objects",
	"Objects that this replica has lately synced, "+
		"by kind and readiness. ProxyGroups and hostnames have metrics of their own.", []string{"kind", "ready"}, nil)

// uninventoried are the kinds that say whether they work, and that the binder does not count.
var uninventoried = kinds.Where(func(kind *kinds.Kind) bool {
	composite := slices.ContainsFunc(kind.Controllers, func(c kinds.Controller) bool { return c.Style == kinds.Composite })
	return composite && kind.Summary != "" && kind != kinds.ProxyGroup && kind != kinds.VIPService
})

// objects counts parents by what their hooks last said of them.
type objects struct {
	now func() time.Time

	mutex sync.Mutex
	seen  map[types.UID]sighting
}

type sighting struct {
	class
	expires time.Time
}

// Counting returns a controller that also counts its parents, if their kind is counted so.
func (m *Metrics) Counting(controller webhook.Controller) webhook.Controller {
	for _, kind := range uninventoried {
		if slices.ContainsFunc(kind.Controllers,
			func(c kinds.Controller) bool { return c.Style == kinds.Composite && c.Route == controller.Route() }) {
			return counting{Controller: controller, kind: kind, objects: m.objects}
		}
	}
	return controller
}

type counting struct {
	webhook.Controller
	kind    *kinds.Kind
	objects *objects
}

func (c counting) Call(ctx context.Context, operation webhook.Operation, body []byte) ([]byte, error) {
	answer, err := c.Controller.Call(ctx, operation, body)
	if err == nil && operation != webhook.Customize {
		c.objects.observe(c.kind, body, answer)
	}
	return answer, err
}

func (o *objects) observe(kind *kinds.Kind, body, answer []byte) {
	var request struct {
		Controller struct {
			Spec struct{ ResyncPeriodSeconds int }
		}
		Parent struct{ Metadata struct{ UID types.UID } }
	}
	var response struct {
		Status    struct{ Conditions []metav1.Condition }
		Finalized bool
	}
	if json.Unmarshal(body, &request) != nil || json.Unmarshal(answer, &response) != nil {
		return
	}
	now, uid := o.now(), request.Parent.Metadata.UID
	resync := time.Duration(request.Controller.Spec.ResyncPeriodSeconds) * time.Second

	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.seen[uid] = sighting{class{kind.Name, meta.IsStatusConditionTrue(response.Status.Conditions, kind.Summary)},
		now.Add(max(staleAfter, 3*resync))}
	if response.Finalized {
		delete(o.seen, uid)
	}
}

func (o *objects) Describe(out chan<- *prometheus.Desc) { out <- objectsMetric }

func (o *objects) Collect(out chan<- prometheus.Metric) {
	counts := tally{}
	for _, kind := range uninventoried {
		counts.start(kind.Name)
	}
	o.mutex.Lock()
	maps.DeleteFunc(o.seen, func(_ types.UID, s sighting) bool { return o.now().After(s.expires) })
	for _, s := range o.seen {
		counts.add(s.kind, s.ready)
	}
	o.mutex.Unlock()
	for class, count := range counts {
		out <- prometheus.MustNewConstMetric(objectsMetric, prometheus.GaugeValue, float64(count), class.kind, strconv.FormatBool(class.ready))
	}
}
