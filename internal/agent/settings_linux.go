package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// pin moves every thread of this process, and so all later children, to cpus.
func pin(cpus []int) error {
	if len(cpus) == 0 {
		return nil
	}
	var want, got unix.CPUSet
	for _, cpu := range cpus {
		want.Set(cpu)
	}
	// A second pass catches a thread that an unpinned one started during the first.
	for range 2 {
		tasks, err := os.ReadDir("/proc/self/task")
		if err != nil {
			return err
		}
		for _, task := range tasks {
			tid, _ := strconv.Atoi(task.Name())
			_ = unix.SchedSetaffinity(tid, &want) // the result is read back below
		}
	}
	if err := unix.SchedGetaffinity(0, &got); err != nil {
		return err
	}
	for _, cpu := range cpus {
		if !got.IsSet(cpu) {
			return fmt.Errorf("cpus=: CPU %d is not available here; `taskset -cp $$` lists those that are", cpu)
		}
	}
	return nil
}

// chosen finds the value in effect in a list such as "always [madvise] never".
var chosen = regexp.MustCompile(`\[([^\]]+)\]`)

// setKernelValue writes a sysctl (vm.swappiness), a module parameter
// (page_reporting.page_reporting_order) or a file under /sys or /proc/sys, and
// returns the value then in effect.
func setKernelValue(root, key, value string) (string, error) {
	paths := []string{key}
	if !strings.HasPrefix(key, "/") {
		module, param, _ := strings.Cut(key, ".")
		paths = []string{"/proc/sys/" + strings.ReplaceAll(key, ".", "/"), "/sys/module/" + module + "/parameters/" + param}
	}
	for _, path := range paths {
		path = filepath.Join(root, path)
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_TRUNC, 0)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return "", err
		}
		_, err = f.WriteString(value + "\n")
		if err := errors.Join(err, f.Close()); err != nil {
			return "", fmt.Errorf("the kernel refused the value: %w", err)
		}
		return readBack(path, value)
	}
	return "", fmt.Errorf("this kernel has no %s", strings.Join(paths, " or "))
}

func readBack(path, asked string) (string, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrPermission) {
		return asked, nil // write-only, as vm.drop_caches
	} else if err != nil {
		return "", err
	}
	effective := strings.Join(strings.Fields(string(data)), " ")
	if m := chosen.FindStringSubmatch(effective); m != nil {
		effective = m[1]
	}
	// Kernels spell booleans and lists their own way, so only numbers can be compared.
	want, errWant := strconv.ParseInt(asked, 0, 64)
	got, errGot := strconv.ParseInt(effective, 0, 64)
	if errWant == nil && errGot == nil && want != got {
		return "", fmt.Errorf("it reads back as %s", effective)
	}
	return effective, nil
}
