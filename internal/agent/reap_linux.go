package agent

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// adoptOrphans keeps descendants in this process's tree even when they leave
// their session, as daemons do, so that sweep can find them.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// sweep kills and reaps every descendant, apart from the tree under spared. It
// gives up on one that a SIGKILL cannot end within a few seconds.
func sweep(spared int) {
	for end := time.Now().Add(3 * time.Second); time.Now().Before(end); {
		pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG|syscall.WALL, nil)
		if errors.Is(err, syscall.ECHILD) {
			return
		}
		if pid > 0 {
			continue
		}
		if killDescendants(spared) == 0 {
			return
		}
		time.Sleep(time.Millisecond)
	}
}

// killDescendants returns how many it signalled.
func killDescendants(spared int) int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, e := range entries {
		pid, err := strconv.Atoi(e.Name())
		if err != nil || pid == spared {
			continue
		}
		// The parent follows the state, which follows the last parenthesis.
		stat, _ := os.ReadFile("/proc/" + e.Name() + "/stat")
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 {
			parent, _ := strconv.Atoi(string(fields[1]))
			children[parent] = append(children[parent], pid)
		}
	}
	killed := 0
	for queue := children[os.Getpid()]; len(queue) > 0; queue = queue[1:] {
		if syscall.Kill(queue[0], syscall.SIGKILL) == nil {
			killed++
		}
		queue = append(queue, children[queue[0]]...)
		delete(children, queue[0])
	}
	return killed
}
