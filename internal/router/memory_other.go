//go:build !linux

package router

func unmapCode() {}
