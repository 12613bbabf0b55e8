package settings

// The values of Settings.Ungrouped, which say what becomes of the Ingresses and
// Services that name no ProxyGroup.
const (
	UngroupedIgnore    = "ignore"
	UngroupedDedicated = "dedicated"
	UngroupedGroup     = "group"
)

// ServesUngrouped reports whether the objects that name no ProxyGroup are ours. Beside
// the stock operator they never are, since it gives them their dedicated proxies.
func (s Settings) ServesUngrouped() bool {
	return !s.BesideStock() && (s.Ungrouped == UngroupedDedicated || s.Ungrouped == UngroupedGroup)
}
