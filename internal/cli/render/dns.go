package render

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

// Record is a name that a DNSConfig's nameserver answers for.
type Record struct {
	FQDN      string   `json:"fqdn"`
	Addresses []string `json:"addresses"`
	// Owner is the object that the addresses lead to.
	Owner string `json:"owner"`
}

// records reads the nameserver's own file, so that it shows what a Pod would be told.
func (c *cluster) records() (found []Record, _ error) {
	configMap := c.server.Get(c.resource(kinds.ConfigMap.Name).Key(c.options.Settings.Namespace, names.RecordsConfigMap))
	if configMap == nil {
		return nil, nil
	}
	recordsText, _ := configMap.Field("data", names.RecordsFile).(string)
	holdersText, _ := configMap.Field("data", names.HoldersFile).(string)
	if recordsText == "" {
		return nil, nil // The ConfigMap is a namesake from the input.
	}
	var file struct {
		IP4 map[string][]string `json:"ip4"`
		IP6 map[string][]string `json:"ip6"`
	}
	var holders map[string]string
	if err := errors.Join(json.Unmarshal([]byte(recordsText), &file), json.Unmarshal([]byte(holdersText), &holders)); err != nil {
		return nil, err
	}
	for _, fqdn := range slices.Sorted(maps.Keys(holders)) {
		if addresses := slices.Concat(file.IP4[fqdn], file.IP6[fqdn]); len(addresses) > 0 {
			found = append(found, Record{fqdn, addresses, holders[fqdn]})
		}
	}
	return found, nil
}
