package sim

import (
	"encoding/json"
	"fmt"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

func (p *pod) isNameserver() bool {
	return p.Labels[names.LabelParentType] == names.ParentTypeNameserver
}

// loadRecords is all that the nameserver does here: it dies of a file that it cannot read.
func (p *pod) loadRecords() error {
	var file struct{ Version string }
	text := p.volumes[names.RecordsConfigMap][names.RecordsFile]
	wasResolving := p.resolving
	if p.resolving = len(text) == 0 || (json.Unmarshal(text, &file) == nil && file.Version == "v1alpha1"); p.resolving {
		return nil
	}
	err := fmt.Errorf("nameserver %s crashed on %s", p.Name, names.RecordsFile)
	if wasResolving || p.Status.PodIP == "" {
		p.sim.crashes = append(p.sim.crashes, err)
	}
	return wait{err}
}
