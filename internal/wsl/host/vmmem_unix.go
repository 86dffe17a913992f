//go:build unix

package host

import "errors"

// VMWorkingSet fails: only Windows can tell.
func VMWorkingSet() (int64, error) { return 0, errors.New("needs osdelta.exe, on Windows") }
