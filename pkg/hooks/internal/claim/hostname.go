package claim

// Has reports whether the source claims or holds a hostname now.
func (s *Source) Has(hostname string) bool {
	service := s.VIPServices[hostname]
	return (service != nil && service.Spec.Holder.UID == s.Object.UID) ||
		s.Exposures.Get(s.Object.Namespace, s.exposureName(hostname)) != nil
}
