package v1alpha1

// KeptFor says who may have a retained name.
func (s *VIPServiceSpec) KeptFor() string {
	if s.KeepSeconds > 0 {
		return s.Holder.String()
	}
	return "namespace " + s.Holder.Namespace
}
