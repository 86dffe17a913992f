//go:build unix

package host

// KeepAwake does nothing: only a Windows program can ask that of Windows.
func KeepAwake() (release func()) { return func() {} }
