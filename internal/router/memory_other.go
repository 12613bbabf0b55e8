//go:build !linux

package router

func unmapStartupCode() {}
