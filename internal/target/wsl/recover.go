package wsl

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/osdelta/osdelta/internal/wsl/exe"
	"github.com/osdelta/osdelta/internal/wsl/host"
	"github.com/osdelta/osdelta/internal/wsl/journal"
)

// Recover undoes what a killed osdelta left, and tells say about each thing that
// it did or could not do. It leaves living runs alone, and with nothing to undo
// it starts no program.
func Recover(ctx context.Context, stateDir string, say func(string)) {
	configPath := host.ConfigPath()
	if configPath == "" {
		return // only osdelta.exe changes WSL
	}
	r := recovery{configPath: configPath, stateDir: stateDir, sharedDir: findSharedDir(), findExe: exe.Find, say: say}
	r.run(ctx)
}

// A recovery says where to look for what a killed osdelta left.
type recovery struct {
	configPath string
	// stateDir and sharedDir may be empty.
	stateDir, sharedDir string
	findExe             func() (exe.WSL, error)
	say                 func(string)
}

func (r recovery) run(ctx context.Context) {
	leftover := r.restoreConfig()
	if leftover != nil {
		defer leftover.Close()
	}
	var abandoned []*journal.Scratch
	if r.stateDir != "" {
		abandoned = journal.Abandoned(r.stateDir)
	}
	// Staged files go last: a machine that still runs holds them open.
	if r.sharedDir != "" {
		defer r.clearStages(journal.Abandoned(r.sharedDir))
	}
	isStage := func(s *journal.Scratch) bool { return !s.Imported() }
	defer r.clearStages(slices.DeleteFunc(slices.Clone(abandoned), (*journal.Scratch).Imported))
	abandoned = slices.DeleteFunc(abandoned, isStage)
	dirty := leftover != nil && leftover.Dirty()
	if len(abandoned) == 0 && !dirty {
		return
	}
	wslExe, _ := r.findExe() // without it, each call below fails and is reported
	for _, scratch := range abandoned {
		if err := removeScratch(ctx, wslExe, scratch); err != nil {
			r.say(err.Error())
		} else {
			r.say(fmt.Sprintf("removed the scratch distro %s, which an interrupted run left", scratch.Name))
		}
	}
	if dirty {
		if !shutDownIfIdle(ctx, wslExe) {
			r.say("after an interrupted run, " + stillRunningNote)
		}
		_ = leftover.MarkClean()
	}
}

// clearStages removes claims that hold no distro. One that is still in use stays for the next command.
func (r recovery) clearStages(claims []*journal.Scratch) {
	for _, claim := range claims {
		_ = forgetStage(claim, r.sharedDir)
	}
}

// restoreConfig undoes a dead run's swap, and returns that run's journal, open.
// It returns nil if there is none.
func (r recovery) restoreConfig() *journal.File {
	if !journal.InUse(r.configPath) {
		return nil
	}
	leftover, err := journal.Open(r.configPath)
	if err != nil {
		if !errors.Is(err, journal.ErrBusy) {
			r.say(err.Error())
		}
		return nil
	}
	if changed, err := leftover.Restore(); err != nil {
		r.say(err.Error())
	} else if changed {
		r.say(fmt.Sprintf("put %s back as it was before an interrupted run", r.configPath))
	}
	return leftover
}

// shutDownIfIdle reports whether it shut WSL down. The user's consent to shutdowns
// ended with the killed run, so it does so only if that stops no distro.
func shutDownIfIdle(ctx context.Context, wslExe exe.WSL) bool {
	running, err := wslExe.Running(ctx)
	if err != nil || len(running) > 0 {
		return false
	}
	return wslExe.Shutdown(ctx) == nil
}
