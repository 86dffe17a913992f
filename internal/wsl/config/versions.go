package config

import (
	"fmt"

	"github.com/osdelta/osdelta/internal/wsl/exe"
)

// firstVersion returns the oldest WSL that takes a key, or "" where that is not known or long ago.
func (k key) firstVersion() string {
	switch k.name {
	case NetworkingMode, SparseVHD, "wsl2.dnsTunneling", "wsl2.firewall", "wsl2.autoProxy",
		"experimental.autoMemoryReclaim":
		return "2.0.0"
	case KernelModules:
		return "2.5.1"
	case "experimental.swiotlb":
		return "2.8.9"
	case "wsl2.isolateDistroCgroup", "experimental.virtioFsAggregateShares":
		return "2.9.5" // added after 2.9.4
	}
	return ""
}

// isTooNewFor is false where the version of WSL is unknown.
func (k key) isTooNewFor(limits Limits) bool {
	return limits.WSL != "" && !exe.AtLeast(limits.WSL, k.firstVersion())
}

func tooNewKey(k key, limits Limits) Mistake {
	return Mistake{
		Code:   CodeTooNew,
		Effect: fmt.Sprintf("WSL %s ignores %s, which needs %s or later.", limits.WSL, k.name, k.firstVersion()),
		Fix:    "Run `wsl --update`, or do without it.",
	}
}
