package process

import (
	"os/exec"
	"syscall"
)

// DieWithParent has the kernel kill cmd when this process ends, however it
// ends. It suits only programs that have nothing to clean up.
func DieWithParent(cmd *exec.Cmd) { attr(cmd).Pdeathsig = syscall.SIGKILL }
