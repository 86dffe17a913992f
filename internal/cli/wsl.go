package cli

import (
	"context"

	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/target"
)

// recoverWSL runs before every command.
func (a *app) recoverWSL() {}

// keepKernel runs before `run --keep-kernel` measures t. What it returns is
// printed after the report.
func (a *app) keepKernel(context.Context, plan.Target) (string, error) {
	return "", usagef("--keep-kernel needs WSL")
}

// hostFacts adds what Windows knows to a local side inside WSL.
func (a *app) hostFacts(local target.Target, _ target.Host) target.Target { return local }
