//go:build unix

package exe

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/osdelta/osdelta/internal/facts/proc"
)

const throughInterop = true

// SystemProgram finds a Windows program on the PATH or, since a distro can turn
// off the Windows part of that, at its place under System32 on a Windows drive.
func SystemProgram(name string) (string, error) {
	candidates := []string{filepath.Base(name)}
	for _, mount := range proc.System().Mounts() {
		if mount.Type == "drvfs" || mount.Type == "virtiofs" || strings.Contains(mount.Options, "aname=drvfs") {
			candidates = append(candidates, filepath.Join(mount.Point, "Windows/System32", name))
		}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not on the PATH or on a mounted Windows drive", filepath.Base(name))
}

// Detached keeps a Windows program from the terminal's Ctrl-C.
func Detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
