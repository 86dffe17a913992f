//go:build !windows

package main

func sharesConsole() bool { return false }
