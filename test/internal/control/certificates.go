package control

import (
	"net/http"
	"slices"
	"strings"

	"tailscale.com/tailcfg"
)

// Challenges returns the TXT records that nodes have set for a certificate
// authority to find. The name has no trailing dot.
func (s *Server) Challenges(name string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.challenges[name])
}

// certDomains lists the names that a node may get certificates for: its own,
// and those of the Tailscale Services that it is set up for, advertised or not.
func (s *Server) certDomains(self *node) []string {
	if !s.tailnet.HTTPS() {
		return nil
	}
	domains := []string{self.device.Name}
	for _, service := range s.offeredBy(self) {
		domains = append(domains, service.name.WithoutPrefix()+"."+s.tailnet.Suffix())
	}
	return domains
}

func (s *Server) setChallenge(w http.ResponseWriter, _ *http.Request, request *tailcfg.SetDNSRequest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	node := s.nodes[request.NodeKey]
	domain, isChallenge := strings.CutPrefix(request.Name, "_acme-challenge.")
	if node == nil || !isChallenge || !slices.Contains(s.certDomains(node), domain) {
		http.Error(w, "this node may not set "+request.Name, http.StatusForbidden)
		return
	}
	s.challenges[request.Name] = append(s.challenges[request.Name], request.Value)
	reply(w, tailcfg.SetDNSResponse{})
}
