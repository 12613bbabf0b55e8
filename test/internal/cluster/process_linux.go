package cluster

import "syscall"

// dieWithParent leaves nothing running after a test that times out or is killed.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
