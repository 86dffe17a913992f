//go:build !windows

package msi

import "errors"

var errNeedsWindows = errors.New("only osdelta.exe can read an installer")

// A Package is what an installer holds.
type Package struct{ Platform string }

// Has is false, since no Package can be opened here.
func (*Package) Has(string) bool { return false }

// Open fails: it needs Windows.
func Open(string) (*Package, error) { return nil, errNeedsWindows }

// Extract fails: it needs Windows.
func (*Package) Extract(_, _ string) error { return errNeedsWindows }
