package doctor

import (
	"cmp"
	"fmt"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/text/units"
	"github.com/osdelta/osdelta/internal/wsl/config"
	"github.com/osdelta/osdelta/internal/wsl/exe"
)

// What Tony Metzidis's study of the upgrade measured on its newer side.
const (
	studyWSL    = "3.0.2.0"
	studyKernel = "6.18"
)

const upgradeAdvice = "`osdelta.exe upgrade` updates WSL, and measures what that changes."

// checkUpgrade compares WSL with the study's: its versions, and pinned resources.
func (r *Report) checkUpgrade(s System) {
	r.currentGroup = "WSL upgrade checklist"
	switch {
	case !s.onWindowsOrInWSL():
		r.ok("wsl", "This is not WSL, so there is no version to check.")
	case s.Linux[facts.WSLGeneration] == "1":
		r.warn("wsl-generation",
			"This distro runs on WSL 1, which has no Linux kernel and ignores .wslconfig.",
			"Convert it with `wsl --set-version NAME 2`.")
	case s.NoWSL:
		r.warn("wsl-version",
			"WSL is not installed.",
			"Run `wsl --install`, unless you only measure through ssh:, exec: or qemu:.")
	default:
		r.checkWSLVersion(cmp.Or(s.Windows.Versions.WSL, s.Linux[facts.WSLVersion]))
		r.checkKernelVersion(s)
	}
	if s.Config != nil {
		r.checkProcessorsPinned()
		r.checkMemoryPinned()
	}
}

func (r *Report) checkWSLVersion(version string) {
	switch {
	case version == "":
		r.warn("wsl-version",
			"WSL does not tell its version, so it is missing or is the old one built into Windows.",
			"Run `wsl --update`.")
	case exe.AtLeast(version, studyWSL):
		r.ok("wsl-version", fmt.Sprintf("WSL is %s (the reference study measured %s).", version, studyWSL))
	default:
		message := fmt.Sprintf("WSL is %s, older than the %s that the reference study measured.", version, studyWSL)
		r.warn("wsl-version", message, upgradeAdvice)
	}
}

func (r *Report) checkKernelVersion(s System) {
	release := s.Linux[facts.KernelRelease]
	which := "running"
	fix := upgradeAdvice
	switch {
	case s.OwnConfig && r.settings.Text(config.Kernel) != "":
		release = cmp.Or(release, s.CustomKernel)
		which = "custom"
		fix = "`wsl --update` does not replace it: remove kernel= from .wslconfig."
	case release == "":
		release = s.Windows.Versions.Kernel
		which = "bundled"
	}
	switch {
	case release == "":
		r.warn("wsl-kernel", "The kernel's version cannot be told from here.", "Run `osdelta doctor` inside WSL.")
	case exe.AtLeast(release, studyKernel):
		r.ok("wsl-kernel", fmt.Sprintf("The %s kernel is %s (the study measured %s).", which, release, studyKernel))
	default:
		message := fmt.Sprintf("The %s kernel is %s, older than the study's %s.", which, release, studyKernel)
		r.warn("wsl-kernel", message, fix)
	}
}

func (r *Report) checkProcessorsPinned() {
	processors := r.settings.Number(config.Processors)
	if processors == 0 {
		r.warn("processors-pinned",
			"Processors are not pinned, so WSL takes all that the machine has.",
			"To compare with other machines, set `processors=2`, or another number, under [wsl2].")
		return
	}
	r.ok("processors-pinned", fmt.Sprintf("Processors are pinned at %d.", processors))
}

func (r *Report) checkMemoryPinned() {
	memory := r.settings.Number(config.Memory)
	if memory == 0 {
		r.warn("memory-pinned",
			"Memory is not pinned, so WSL takes half of the machine's.",
			"To compare with other machines, set `memory=4GB`, or another size, under [wsl2].")
		return
	}
	message := "Memory is pinned at " + units.Size(float64(memory))
	if _, swapIsSet := r.settings.Get(config.Swap); !swapIsSet {
		message += ", so swap defaults to " + units.Size(float64(config.DefaultSwap(memory)))
	}
	r.ok("memory-pinned", message+".")
}
