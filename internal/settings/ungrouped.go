package settings

// The values of Settings.Ungrouped, which say what becomes of the Ingresses and
// Services that name no ProxyGroup.
const (
	UngroupedIgnore    = "ignore"
	UngroupedDedicated = "dedicated"
	UngroupedGroup     = "group"
)

// ServesUngrouped reports whether the objects that name no ProxyGroup are ours.
func (s Settings) ServesUngrouped() bool {
	return s.Ungrouped == UngroupedDedicated || s.Ungrouped == UngroupedGroup
}
