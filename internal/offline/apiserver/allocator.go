package apiserver

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	servicesName = "services"
	// The real server too keeps the lowest node ports for those who ask for one.
	firstNodePort = 30086
	// firstHost leaves 10.96.0.x to manifests that choose an address.
	firstHost = 256
)

// allocator hands out cluster IPs and node ports, and never the same one twice.
type allocator struct {
	holders      map[string]Key
	hosts, ports int
}

func (a *allocator) clusterIP(family corev1.IPFamily) string {
	for {
		a.hosts++
		host := firstHost + a.hosts
		address := fmt.Sprintf("10.%d.%d.%d", 96+host>>16, byte(host>>8), byte(host))
		if family == corev1.IPv6Protocol {
			address = fmt.Sprintf("fd00:10:96::%x:%x", 1+host>>16, uint16(host))
		}
		if _, taken := a.holders[address]; !taken {
			return address
		}
	}
}

func (a *allocator) nodePort() int32 {
	for {
		port := int32(firstNodePort + a.ports)
		a.ports++
		if _, taken := a.holders[fmt.Sprint(port)]; !taken {
			return port
		}
	}
}

func (a *allocator) record(change Change) {
	if change.Latest().Resource.Resource != servicesName {
		return
	}
	for _, value := range allocations(change.Old) {
		delete(a.holders, value)
	}
	for _, value := range allocations(change.New) {
		a.holders[value] = change.New.Key()
	}
}

func allocations(service *Object) (values []string) {
	if service == nil {
		return nil
	}
	addresses, _ := service.Field("spec", "clusterIPs").([]any)
	for _, address := range addresses {
		values = append(values, address.(string))
	}
	ports, _ := service.Field("spec", "ports").([]any)
	for _, port := range ports {
		if number := port.(Fields)["nodePort"]; number != nil {
			values = append(values, fmt.Sprint(number))
		}
	}
	return values
}

// reserve refuses a cluster IP or node port that another Service has.
func (w *write) reserve(path *field.Path, value any) {
	if holder, taken := w.addresses.holders[fmt.Sprint(value)]; taken && holder != w.draft.Key() {
		w.refuse(field.Invalid(path, value, "is already allocated to "+holder.String()))
	}
}
