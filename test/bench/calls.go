//go:build linux

package main

import (
	"sync"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
)

// callLog counts API calls by the name that they are about. That tells the calls
// for one new name from the drift checks of a thousand others.
type callLog struct {
	mutex  sync.Mutex
	byName map[string]int
}

func (l *callLog) note(call embedded.Call) embedded.Fault {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.byName[call.Name]++
	return embedded.NoFault
}

func (l *callLog) about(name string) int {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.byName[name]
}
