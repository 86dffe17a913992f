package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/osdelta/osdelta/internal/input"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/stats"
)

// quotaInit is a guest's init. It runs osdelta in a cgroup, and sends the record to the second serial port.
// The kernel passes quota, in microseconds of each 100 ms, from its command line.
const quotaInit = `#!/bin/sh
set -e
export PATH=/bin
/bin/busybox --install -s /bin
mkdir -p /proc /sys /dev /tmp
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t cgroup2 cgroup2 /sys/fs/cgroup
seq 30000 >text

echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/side
echo "$quota 100000" >/sys/fs/cgroup/side/cpu.max
echo $$ >/sys/fs/cgroup/side/cgroup.procs
osdelta run -o run.jsonl --time 30s --bench ` + guestBenches + ` --cmd 'gzip=gzip -c text'

stty -F /dev/ttyS1 raw
cat run.jsonl >/dev/ttyS1
poweroff -f
`

// quota compares saved runs of a guest with and without a CPU quota. The reference
// routines are too short to be throttled, so adjusting must not make such sides the same.
func (c *calibration) quota() {
	kernel, found := guestKernel()
	if !found {
		return
	}
	initramfs := c.quotaInitramfs()
	percents := []int{50, 90}
	var free []*record.Recording
	limited := map[int][]*record.Recording{}
	for range c.times(3) {
		free = append(free, c.runUnderQuota(kernel, initramfs, "max"))
		for _, p := range percents {
			limited[p] = append(limited[p], c.runUnderQuota(kernel, initramfs, strconv.Itoa(1000*p)))
		}
	}

	for _, p := range percents {
		var reports [][]report.Row
		for _, before := range free {
			for _, after := range limited[p] {
				reports = append(reports, primaryRows(renamed(before, "before"), renamed(after, "after")))
			}
		}
		verdictTable(fmt.Sprintf("A quota of %d%% of a CPU, which costs steady work %s", p, change(100/float64(p)-1)))
		for _, r := range reports[0] {
			verdictRow(r.Label, reports, stats.Same, stats.Better)
		}
	}
}

func (c *calibration) quotaInitramfs() string {
	root := c.shellRoot()
	check(os.Link(filepath.Join(root, "bin", "sh"), filepath.Join(root, "bin", "busybox")))
	check(os.WriteFile(filepath.Join(root, "bin", "osdelta"), must(os.ReadFile(c.osdelta)), 0o755))
	check(os.WriteFile(filepath.Join(root, "init"), []byte(quotaInit), 0o755))
	archive := c.output("sh", "-c", `cd "$1" && find . | busybox cpio -o -H newc`, "sh", root)
	path := filepath.Join(c.dir, "quota.cpio")
	check(os.WriteFile(path, archive, 0o644))
	return path
}

func (c *calibration) runUnderQuota(kernel, initramfs, quota string) *record.Recording {
	path := filepath.Join(c.dir, "quota.jsonl")
	console := c.output("qemu-system-x86_64", "-accel", "tcg", "-m", "512", "-nodefaults", "-display", "none",
		"-no-reboot", "-kernel", kernel, "-initrd", initramfs, "-append", "console=ttyS0 quiet panic=-1 quota="+quota,
		"-serial", "stdio", "-serial", "file:"+path)
	recordings, err := input.Read(path)
	if err != nil {
		check(fmt.Errorf("%w\nThe guest printed:\n%s", err, console))
	}
	return recordings[0]
}
