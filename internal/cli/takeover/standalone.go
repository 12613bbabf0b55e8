package takeover

import "github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"

func (s *survey) standaloneObstacle(stockoperator.Held, []string) string {
	return "tailsyncer does not serve an object that names no ProxyGroup"
}
