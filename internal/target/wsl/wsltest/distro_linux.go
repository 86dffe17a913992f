package wsltest

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// A Startup says how long a distro takes to come to rest, in seconds of its own clock.
// That clock moves only with `sleep 1`, which returns at once.
type Startup struct {
	// Starting is how long systemd starts services, and Busy how long they keep a CPU busy.
	Starting, Busy int
}

// tools take the place of the programs through which a script sees a booting system.
// They are first on the PATH that WSL gives a command, and not on a login shell's.
var tools = map[string]string{
	"sleep":     `[ "$1" = 1 ] || exec /bin/sleep "$@"; echo $((now + 1)) >"$clock"`,
	"systemctl": `if [ "$now" -lt "$WSLTEST_STARTING" ]; then echo starting; exit 1; fi; echo running`,
	"cat": `case $1 in
/proc/uptime) echo "$now.25 1.00" ;;
/proc/stat) echo "cpu  $((100 * (now < WSLTEST_BUSY ? now : WSLTEST_BUSY))) 0 0 $((100 * now)) 0 0 0 0 0 0" ;;
/lib/modules/*/modules.dep) "$WSLTEST_HAS_MODULES" ;;
*) exec /bin/cat "$@" ;;
esac`,
}

func writeTools(t testing.TB) (dir string) {
	const preamble = `#!/bin/sh
clock=${0%/*}/clock-$WSLTEST_BOOT now=0
[ ! -e "$clock" ] || read -r now <"$clock"
`
	dir = t.TempDir()
	for name, script := range tools {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(preamble+script+"\n"), 0o755))
	}
	return dir
}

// toolEnv tells the tools about a machine.
func (s *Server) toolEnv(machine *vm) []string {
	return []string{
		"WSLTEST_BOOT=" + machine.bootID,
		"WSLTEST_STARTING=" + strconv.Itoa(s.Startup.Starting),
		"WSLTEST_BUSY=" + strconv.Itoa(s.Startup.Busy),
		"WSLTEST_HAS_MODULES=" + strconv.FormatBool(machine.hasModules),
	}
}

// Uptime returns the seconds that have passed on the running machine's clock.
func (s *Server) Uptime() (seconds int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	text, _ := os.ReadFile(filepath.Join(s.tools, "clock-"+s.vm.bootID))
	_, _ = fmt.Sscan(string(text), &seconds)
	return seconds
}

// openTerminal returns the two ends of a terminal at which nobody types. WSL gives
// one to every command, even if all its streams are pipes.
func openTerminal() (master, slave *os.File, err error) {
	if master, err = os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0); err != nil {
		return nil, nil, err
	}
	fd := int(master.Fd())
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0)
	}
	if err == nil {
		slave, err = os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|syscall.O_NOCTTY, 0)
	}
	if err != nil {
		_ = master.Close()
	}
	return master, slave, err
}
