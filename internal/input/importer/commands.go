package importer

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"sync"

	"github.com/osdelta/osdelta/internal/facts/redact"
	"github.com/osdelta/osdelta/internal/record"
)

// Timed names a file's command where it has just one. Such files then compare
// whichever tool timed them, and however the command was spelled.
const Timed = record.CommandPrefix + "timed"

// Export is the instrument of results that osdelta itself wrote in another format.
const Export = "osdelta export"

var redactor = sync.OnceValue(func() *redact.Redactor { return redact.New(nil, nil) })

// redactCommand takes secrets and addresses out of a command, since reports are shared.
func redactCommand(command string) string { return redactor().Text(command) }

// commandName shortens a command for a report. Different ones stay different.
func commandName(command string) string {
	const (
		maxRunes  = 72
		keptRunes = maxRunes - 10 // leaves room for the checksum
	)
	command = redactCommand(command)
	runes := []rune(command)
	if len(runes) <= maxRunes {
		return command
	}
	checksum := crc32.ChecksumIEEE([]byte(command))
	return fmt.Sprintf("%s… %08x", string(runes[:keptRunes]), checksum)
}

// settleCommands returns the timed commands, once it is known which runs count for which.
func settleCommands(out *results) (commands []*series) {
	var unnamed []*series
	for _, s := range out.series {
		switch {
		case s.key.kind != commandSeries || s.dropped:
		case !s.listed && s.key.name == "":
			unnamed = append(unnamed, s)
		case !s.listed && s.goodRuns == 0:
			// Most often a typing slip, which must not rename the real command.
			s.dropped = true
			out.warn(record.WarnFailedCommand,
				"Every run of %s failed, so it is left out. Time it again once it succeeds.",
				quote(commandName(s.key.name)))
		default:
			commands = append(commands, s)
		}
	}
	return mergeUnnamed(out, commands, unnamed)
}

// nameCommands calls a command Timed if no side has another. Sides that each have their own are then compared.
func nameCommands(out *results, commands []*series) {
	only := map[*side]*series{}
	oneASide := true
	for _, run := range out.runs {
		if s := run.home(); s.key.kind == commandSeries && !s.dropped {
			oneASide = oneASide && cmp.Or(only[run.side], s) == s
			only[run.side] = s
		}
	}
	for _, s := range commands {
		s.spec.Name = Timed
		if name := commandName(s.key.name); name != "" && !oneASide {
			s.spec.Name = record.CommandPrefix + name
		}
	}
	if !oneASide || len(commands) == 0 {
		return
	}
	for side, s := range only {
		if name := commandName(s.key.name); name != "" {
			side.facts[timedCommandFact] = name
		}
	}
	commands[0].absorb(commands[1:])
}

// mergeUnnamed deals with the runs that show no command, and returns all commands. They count
// for the log's command if it has just one and they are like its runs, and otherwise as one more.
func mergeUnnamed(out *results, commands, unnamed []*series) []*series {
	const alike = 1.5
	if len(unnamed) == 0 {
		return commands
	}
	unnamed[0].absorb(unnamed[1:])
	if len(commands) != 1 || commands[0].listed ||
		unnamed[0].shortest > alike*commands[0].longest || alike*unnamed[0].longest < commands[0].shortest {
		return append(commands, unnamed[0])
	}
	out.warn(record.WarnMixedCommands,
		"Some results of time do not show their command, and count as runs of %s. If they are not, delete them.",
		quote(commandName(commands[0].key.name)))
	commands[0].absorb(unnamed)
	return commands
}

// absorb makes the runs of others count for s.
func (s *series) absorb(others []*series) {
	for _, other := range others {
		other.mergedInto = s
		for _, metric := range other.metrics {
			s.declare(metric)
		}
		if other.goodRuns == 0 {
			continue
		}
		if s.shortest == 0 || other.shortest < s.shortest {
			s.shortest = other.shortest
		}
		s.longest = max(s.longest, other.longest)
	}
}
