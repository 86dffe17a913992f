package record

// A Warning says what something means for the results, and what to try.
type Warning struct {
	Code    WarningCode `json:"code"`
	Message string      `json:"message"`
}

// A WarningCode names a kind of warning. Scripts rely on it, so it never changes.
type WarningCode string

// About the comparison, found when a report is made.
const (
	WarnClockSkew           WarningCode = "clock-skew"
	WarnCarryOver           WarningCode = "carry-over"
	WarnClocksourceDiffers  WarningCode = "clocksource-differs"
	WarnShortHistory        WarningCode = "short-history"
	WarnHostsDropped        WarningCode = "hosts-dropped"
	WarnHostsUnpaired       WarningCode = "hosts-unpaired"
	WarnHostsChanged        WarningCode = "hosts-changed"
	WarnNoRatio             WarningCode = "no-ratio"
	WarnGradualChange       WarningCode = "gradual-change"
	WarnHostsDiffer         WarningCode = "hosts-differ"
	WarnHostsShareMachine   WarningCode = "hosts-share-machine"
	WarnSideDropped         WarningCode = "side-dropped"
	WarnFixedTime           WarningCode = "fixed-time"
	WarnOtherLoad           WarningCode = "other-load"
	WarnThrottled           WarningCode = "throttled"
	WarnUnevenRounds        WarningCode = "uneven-rounds"
	WarnCPUCountDiffers     WarningCode = "cpu-count-differs"
	WarnCPUModelDiffers     WarningCode = "cpu-model-differs"
	WarnDuplicateRecording  WarningCode = "duplicate-recording"
	WarnEmulated            WarningCode = "emulated"
	WarnIdentityDiffers     WarningCode = "identity-differs"
	WarnInstrumentsDiffer   WarningCode = "instruments-differ"
	WarnInterrupted         WarningCode = "interrupted"
	WarnMachineSpeedDiffers WarningCode = "machine-speed-differs"
	WarnMemoryDiffers       WarningCode = "memory-differs"
	WarnNotInterleaved      WarningCode = "not-interleaved"
	WarnPooledDiffer        WarningCode = "pooled-differ"
	WarnRepeatsDiffer       WarningCode = "repeats-differ"
	WarnRetried             WarningCode = "retried"
	WarnRoundsFailed        WarningCode = "rounds-failed"
	WarnSingleRun           WarningCode = "single-run"
	WarnSteal               WarningCode = "steal"
	WarnToolDiffers         WarningCode = "tool-differs"
)

// About how a run went.
const (
	WarnClocksourceChanged WarningCode = "clocksource-changed"
	WarnDirectoryDiffers   WarningCode = "directory-differs"
	WarnGuestsDoNotFit     WarningCode = "guests-do-not-fit"
	WarnNoProfile          WarningCode = "no-profile"
	WarnOverBudget         WarningCode = "over-budget"
	WarnUntestable         WarningCode = "untestable"
)

// About a target.
const (
	WarnNoScratchDisk       WarningCode = "no-scratch-disk"
	WarnTooFewHostCPUs      WarningCode = "too-few-host-cpus"
	WarnWSLClockUnchecked   WarningCode = "wsl-clock-unchecked"
	WarnWSLKernelUnchecked  WarningCode = "wsl-kernel-unchecked"
	WarnWSLNoInterop        WarningCode = "wsl-no-interop"
	WarnWSLNoLoginPath      WarningCode = "wsl-no-login-path"
	WarnWSLNoModules        WarningCode = "wsl-no-modules"
	WarnWSLRoot             WarningCode = "wsl-root"
	WarnWSLUnsettled        WarningCode = "wsl-unsettled"
	WarnWSLWarning          WarningCode = "wsl-warning"
	WarnWSLConfigMistake    WarningCode = "wslconfig-mistake"
	WarnWSLConfigNotApplied WarningCode = "wslconfig-not-applied"
	WarnWSLConfigSwapped    WarningCode = "wslconfig-swapped"
)

// About another tool's output.
const (
	WarnAssumedDirection   WarningCode = "assumed-direction"
	WarnAssumedParameters  WarningCode = "assumed-parameters"
	WarnDifferentCommands  WarningCode = "different-commands"
	WarnFailedCommand      WarningCode = "failed-command"
	WarnIdenticalFiles     WarningCode = "identical-files"
	WarnIncompleteResult   WarningCode = "incomplete-result"
	WarnMatchesAsRuns      WarningCode = "matches-as-runs"
	WarnMeanOnly           WarningCode = "mean-only"
	WarnMixedCommands      WarningCode = "mixed-commands"
	WarnMixedEnvironments  WarningCode = "mixed-environments"
	WarnNotUTF8            WarningCode = "not-utf8"
	WarnPerfPipeExchange   WarningCode = "perf-pipe-exchange"
	WarnShortRun           WarningCode = "short-run"
	WarnUnitConflict       WarningCode = "unit-conflict"
	WarnUnknownMemcpy      WarningCode = "unknown-memcpy"
	WarnUnknownPerfVersion WarningCode = "unknown-perf-version"
	WarnUnsupportedResult  WarningCode = "unsupported-result"
)
