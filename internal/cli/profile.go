package cli

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/osdelta/osdelta/internal/job"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report/render"
	"github.com/osdelta/osdelta/internal/text/term"
)

// registerProfile adds --profile and --no-profile. The later of them wins.
func (f *measureFlags) registerProfile(cmd *cobra.Command) {
	add := func(name, usage string, turnsOn bool) {
		cmd.Flags().VarPF(checkedFlag{kind: "bool", shown: "false", set: func(text string) error {
			value, err := strconv.ParseBool(text)
			if err != nil {
				return errors.New("it takes no value")
			}
			f.Profile = record.ProfileOff
			if value == turnsOn {
				f.Profile = record.ProfileOn
			}
			return nil
		}}, name, "", usage).NoOptDefVal = "true"
	}
	add("profile", "find where the CPU time goes, in extra rounds", true)
	add("no-profile", "take no profile, not even a brief one", false)
}

// checkDestination keeps the one binary format off a terminal.
func (a *app) checkDestination(format string) error {
	if format == render.Pprof && term.ScreenOf(a.stdout).Width > 0 {
		return job.Usagef("pprof is a binary format: send it to a file, as in `--format pprof > profile.pb.gz`")
	}
	return nil
}
