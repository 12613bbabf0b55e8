package router

import (
	"syscall"

	"github.com/prometheus/procfs"
)

// unmapCode takes the program's code out of the resident set, and the kernel maps back what runs from then on.
// Starting the syncer runs some code of every package that the hooks use, and a router never runs it again.
// If this fails, those pages only stay mapped.
func unmapCode() {
	self, err := procfs.Self()
	if err != nil {
		return
	}
	program, _ := self.Executable()
	mappings, _ := self.ProcMaps()
	for _, m := range mappings {
		if m.Pathname == program && m.Inode != 0 && m.Perms.Execute && !m.Perms.Write {
			_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, m.StartAddr, m.EndAddr-m.StartAddr, syscall.MADV_DONTNEED)
		}
	}
}
