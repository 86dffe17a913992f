package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/job"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/text/suggest"
)

// A checkedFlag is a flag that is checked as it is parsed.
type checkedFlag struct {
	kind, shown string
	set         func(string) error
}

func (f checkedFlag) Set(text string) error { return f.set(text) }
func (f checkedFlag) String() string        { return f.shown }
func (f checkedFlag) Type() string          { return f.kind }

// choiceFlag adds a flag that takes one of choices. Its default is *value.
func choiceFlag(cmd *cobra.Command, value *string, name, usage string, choices ...string) {
	cmd.Flags().Var(checkedFlag{"word", *value, func(text string) error {
		*value = text
		if !slices.Contains(choices, text) {
			return fmt.Errorf("%s Use one of %s", suggest.Hint(text, choices), strings.Join(choices, ", "))
		}
		return nil
	}}, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

func durationFlag(value *time.Duration) checkedFlag {
	return checkedFlag{kind: "duration", set: func(text string) (err error) {
		if *value, err = time.ParseDuration(text); err != nil || *value <= 0 {
			return errors.New("write a positive duration such as 30s or 5m")
		}
		return nil
	}}
}

func roundsFlag(value *int) checkedFlag {
	return checkedFlag{kind: "int", set: func(text string) (err error) {
		if *value, err = strconv.Atoi(text); err != nil {
			return errors.New("write a whole number")
		}
		if *value == 0 {
			return plan.TooFewRounds(0)
		}
		return plan.Settings{Rounds: *value}.Check()
	}}
}

func metricFlag(cmd *cobra.Command, args *[]string) {
	cmd.Flags().StringArrayVar(args, "metric", nil, "a `figure`: auto, or NAME:higher|lower[:UNIT]=REGEX")
}

// reachFlags are for commands that start agents.
type reachFlags struct{ job.Access }

func (f *reachFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Agent, "agent", "", "static Linux osdelta `file` to run in the sides")
	cmd.Flags().BoolVarP(&f.Yes, "yes", "y", false, "answer every question with yes")
	cmd.Flags().BoolVar(&f.NoRedact, "no-redact", false, "keep host names, user names and secrets")
}

// measureFlags are for commands that make a record.
type measureFlags struct {
	reachFlags
	bench, commands, prepares, metrics []string
	plan.Settings
	job.Output
}

func (f *measureFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&f.bench, "bench", nil, "comma-separated `list` of names, globs or suites")
	flags.StringArrayVar(&f.commands, "cmd", nil, "time your own command: `NAME=SHELL`")
	flags.StringArrayVar(&f.prepares, "prepare", nil, "`shell` command run untimed before each --cmd sample")
	metricFlag(cmd, &f.metrics)
	flags.Var(durationFlag(&f.Timeout), "timeout", "limit for one sample")
	flags.Var(checkedFlag{kind: "int", set: func(text string) error {
		seed, err := strconv.ParseUint(text, 10, 64)
		f.Seed = &seed
		if err != nil {
			return errors.New("write a whole number, 0 or more")
		}
		return nil
	}}, "seed", "seed of the random order")
	flags.StringVarP(&f.Path, "output", "o", "", "record `file` (default: in the state directory)")
	flags.BoolVar(&f.Force, "force", false, "overwrite the record")
	f.reachFlags.register(cmd)
	_ = cmd.RegisterFlagCompletionFunc("bench", completeBench)
}

// registerLength adds the flags that say how long a run or comparison is.
func (f *measureFlags) registerLength(cmd *cobra.Command) {
	cmd.Flags().Var(roundsFlag(&f.Rounds), "rounds", "run exactly this many rounds")
	cmd.Flags().Var(durationFlag(&f.Time), "time", "plan the rounds from this budget, as 2m")
}

// withoutOutput leaves out the flags that say where a record goes.
func withoutOutput(args []string) (kept []string) {
	for i := 0; i < len(args); i++ {
		name, _, _ := strings.Cut(args[i], "=")
		switch {
		case args[i] == "-o" || args[i] == "--output":
			i++
		case name == "--output" || name == "--force" || name == "--append" || strings.HasPrefix(name, "-o"):
		default:
			kept = append(kept, args[i])
		}
	}
	return kept
}

func completeBench(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	earlier := typed[:strings.LastIndex(typed, ",")+1]
	var all []cobra.Completion
	for _, s := range bench.Suites() {
		all = append(all, cobra.CompletionWithDesc(earlier+s.Name, s.Summary))
	}
	for _, b := range bench.All() {
		all = append(all, cobra.CompletionWithDesc(earlier+b.Name, b.Summary))
	}
	return all, cobra.ShellCompDirectiveNoFileComp
}
