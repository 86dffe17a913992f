package analysis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
)

// partOf returns the part that a call stack belongs to, and the frames beneath that part's root.
// The innermost root wins, so a fault inside read is a page fault. Of system calls the outermost
// does, since one may be written in terms of another.
func partOf(frames []string) (part string, beneath []string) {
	switch frames[0] {
	case record.UserFrame:
		return report.UserSpace, nil
	case record.ReturnFrame:
		return report.EntryAndExit, nil
	}
	call := ""
	for i, frame := range frames {
		root := rootNamed(frame)
		if root == "" && call == "" {
			call = systemCallOf(frame)
			root = call
		}
		if root != "" && root != part {
			part, beneath = root, frames[i:]
		}
	}
	if part != "" {
		return part, beneath
	}
	first := slices.IndexFunc(frames, func(frame string) bool { return !isEntry(frame) })
	switch {
	case first < 0:
		return report.EntryAndExit, nil
	case slices.ContainsFunc(frames[:first], isExitWork):
		return report.EntryAndExit, frames[first:]
	case slices.ContainsFunc(frames[:first], isDispatcher):
		return report.OtherCalls, frames[first:]
	}
	return report.OtherKernel, frames[first:]
}

func hasAnyPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// rootNamed returns the part that starts at a function, if that is no system call. It knows x86-64 and arm64.
func rootNamed(function string) string {
	switch function {
	case "asm_exc_page_fault", "exc_page_fault", "page_fault", "do_page_fault", "do_user_addr_fault",
		"handle_mm_fault", "do_mem_abort", "el0_da", "el0_ia":
		return report.PageFaults
	case "schedule", "__schedule", "schedule_tail", "finish_task_switch", "try_to_wake_up", "wake_up_new_task",
		"preempt_schedule", "preempt_schedule_irq", "__switch_to", "__switch_to_asm":
		return report.Scheduler
	case "asm_common_interrupt", "el0_interrupt", "el1_interrupt":
		return report.Interrupts
	case "alloc_debug_processing", "free_debug_processing", "free_to_partial_list", "check_object", "check_slab",
		"set_track_prepare", "set_track_update", "set_track", "alloc_single_from_partial":
		return report.SlabChecks // these run only for caches that are being debugged
	}
	if strings.HasPrefix(function, "asm_sysvec_") {
		return report.Interrupts
	}
	return ""
}

// systemCallOf names the system call that a function implements, or returns "". A wrapper that
// ends in a jump leaves no frame, so the functions that the usual ones jump to count as well.
func systemCallOf(function string) string {
	name := ""
	prefixes := []string{"__x64_sys_", "__arm64_sys_", "__ia32_sys_", "__se_sys_", "__do_sys_", "__sys_", "ksys_"}
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(function, prefix); ok {
			name = rest
		}
	}
	switch cmp.Or(name, function) {
	case "mmap_pgoff":
		return "mmap"
	case "newstat", "newlstat", "newfstat", "newfstatat", "newuname":
		return strings.TrimPrefix(name, "new")
	case "__vm_munmap":
		return "munmap"
	case "do_mprotect_pkey":
		return "mprotect"
	case "do_execveat_common":
		return "execve"
	case "do_sys_openat2":
		return "openat"
	case "do_faccessat", "do_readlinkat", "do_unlinkat", "do_mkdirat", "do_renameat2", "do_madvise",
		"do_futex", "do_epoll_ctl", "do_readv", "do_writev", "do_fsync":
		return strings.TrimPrefix(function, "do_")
	case "do_epoll_wait", "do_epoll_pwait", "epoll_pwait":
		return "epoll_wait"
	case "do_exit", "exit_group":
		return "exit"
	case "kernel_clone", "clone3", "fork", "vfork":
		return "clone"
	}
	return name
}

// isEntry reports whether a function only leads into or out of the kernel. It is never blamed by
// name, since it gets the ticks that fell due while interrupts were off.
func isEntry(function string) bool {
	return isDispatcher(function) || isExitWork(function) ||
		hasAnyPrefix(function, "entry_", "syscall_enter_", "syscall_return_", "el0t_", "ret_from_", "error_entry",
			"srso_", "__x86_", "its_", "clear_bhb_loop", "_raw_")
}

func isDispatcher(function string) bool {
	return hasAnyPrefix(function, "do_syscall_", "x64_sys_call", "el0_svc", "do_el0_svc", "invoke_syscall")
}

func isExitWork(function string) bool {
	return hasAnyPrefix(function, "syscall_exit_", "exit_to_user_mode", "irqentry_exit", "do_notify_resume")
}

// isBlameless reports whether the ticks in a function are its caller's: it turns interrupts
// back on, or is a thunk or has no name.
func isBlameless(function string) bool {
	return isEntry(function) || function == "finish_task_switch" || function == record.UnknownFrame
}

// stableName undoes a renaming that whole families of functions have had.
func stableName(function string) string { return strings.TrimSuffix(function, "_noprof") }
