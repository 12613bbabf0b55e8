package apiserver

// Load stores an object that another server has admitted, with its UID, age and generation,
// in place of any that has its name. Its spec counts as applied by a field manager.
func (s *Server) Load(object *Object, manager string) {
	if old := s.Get(object.Key()); old != nil {
		s.commit(Change{Old: old})
	}
	object.ManagedFields, object.applied = nil, map[string]Fields{manager: {"spec": object.Body["spec"]}}
	s.commit(Change{New: object})
}
