package service

import (
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
)

// This file is about Services that the admission webhook has missed.

const (
	// readmitGrace is how long the webhook has before the user is told to act.
	readmitGrace = 5 * time.Second
	// The time between two writes doubles, from the first of these to the second.
	readmitSoonest, readmitLatest = time.Second, 2 * time.Minute
)

// pointAt returns the response for an egress Service, with the target that its spec.externalName
// needs. The webhook copies that into the spec when the Service is written. It may be down just
// then, so while there is a mismatch the Service is written again, ever more rarely.
func (o object) pointAt(target string, now time.Time, mismatch *v1alpha1.Problem, result *claim.Result) webhook.Response {
	retries := target != "" && mismatch != nil && o.settings.AdmissionPort != 0
	attempts := readAttempts(o.service, now)
	if !retries || attempts.last.Sub(attempts.first) >= readmitGrace {
		result.Warn(mismatch)
	}
	response := result.Response()
	if target != "" {
		response.Annotations[names.AnnotationExternalName] = &target
	}
	if retries {
		response.Annotations[names.AnnotationReadmit] = new(attempts.String())
		response.ResyncWithin(attempts.next().Sub(now))
	}
	return response
}

// attempts are the times of the first and the latest write for the webhook.
type attempts struct{ first, last time.Time }

// readAttempts counts an attempt that is due as made now.
func readAttempts(service *corev1.Service, now time.Time) attempts {
	first, last, _ := strings.Cut(service.Annotations[names.AnnotationReadmit], " ")
	var made attempts
	now = now.Truncate(time.Second)
	if made.first.UnmarshalText([]byte(first)) != nil || made.last.UnmarshalText([]byte(last)) != nil || made.last.Sub(now) > readmitLatest {
		return attempts{now, now}
	}
	if !now.Before(made.next()) {
		made.last = now
	}
	return made
}

func (a attempts) next() time.Time {
	return a.last.Add(min(max(a.last.Sub(a.first), readmitSoonest), readmitLatest))
}

func (a attempts) String() string {
	return a.first.UTC().Format(time.RFC3339) + " " + a.last.UTC().Format(time.RFC3339)
}

// openNodePorts warns of a load balancer of ours that is also open on every Node.
func (o object) openNodePorts() *v1alpha1.Problem {
	service := o.service
	var open []string
	for _, port := range service.Spec.Ports {
		if port.NodePort != 0 {
			open = append(open, strconv.Itoa(int(port.NodePort)))
		}
	}
	if open == nil || !asks.LoadBalancer(service, o.settings) {
		return nil
	}
	return v1alpha1.Problemf(reasons.NodePortsOpen,
		"spec.ports.nodePort: the Service is also open outside the tailnet, on every Node at port %.100s; "+
			"set spec.allocateLoadBalancerNodePorts to false, and remove each nodePort", strings.Join(open, ", "))
}
