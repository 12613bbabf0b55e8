package apiserver

// Load stores an object that another server has admitted, with its UID, age and
// generation, in place of any that has its name.
func (s *Server) Load(object *Object) {
	if old := s.Get(object.Key()); old != nil {
		s.commit(Change{Old: old})
	}
	object.ManagedFields = nil
	s.commit(Change{New: object})
}
