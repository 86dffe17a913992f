//go:build unix

package host

import (
	"context"
	"errors"
)

// NewestRelease fails: only osdelta.exe updates WSL.
func NewestRelease(context.Context, bool) (string, error) { return "", errors.ErrUnsupported }

// AwaitsRestart is false, since it cannot be told from here.
func (Windows) AwaitsRestart() bool { return false }
