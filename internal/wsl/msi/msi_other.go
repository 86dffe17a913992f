//go:build !windows

package msi

import "errors"

var errNeedsWindows = errors.New("only osdelta.exe can read an installer")

// Open fails: it needs Windows.
func Open(string) (*Package, error) { return nil, errNeedsWindows }

// Extract fails: it needs Windows.
func (*Package) Extract(_, _ string) error { return errNeedsWindows }
