package importer

import "strings"

// A session follows the prompts of a terminal log, to tell which command
// printed a result.
type session struct {
	// prompt is the latest one, if prompted says that there was any.
	prompt     prompt
	prompted   bool
	promptLine int
	// sawResult says that a reader has taken a line since the prompt.
	sawResult bool
	// statCalls holds the perf bench of each heading of perf stat that is yet to come.
	statCalls []statCall
	// timeResults counts the results of time since the prompt.
	timeResults int
	// perfResults counts the results of each perf benchmark since the prompt.
	perfResults map[string]int
}

type statCall struct {
	line int
	perfCall
}

// unknownOrderReason is why a result is left out if it cannot be matched to its command.
const unknownOrderReason = "the command line has several commands in different loops, " +
	"so its results cannot be told apart: run one loop a line"

func newSession() *session { return &session{perfResults: map[string]int{}} }

// recognisePrompt reports whether line is a prompt that starts a new command.
// One that is not certain must fit the lines before it.
func (s *session) recognisePrompt(line string) (prompt, bool) {
	previous := &s.prompt
	p := *previous
	if line != previous.line { // a repeated command need not be parsed again
		var ok bool
		p, ok = parsePrompt(line)
		if !ok {
			return p, false
		}
	}
	sameSign := p.sign == previous.sign
	// A result is counted only once it is known to be whole, which a lone "real" line is not.
	due := len(previous.command.timed)
	resultsDue := s.timeResults < due && (due > 1 || !s.sawResult)
	switch {
	case p.certain:
		return p, true
	case p.command.measurements() > 0:
		return p, sameSign || !resultsDue
	case !s.prompted:
		mayBeCommentOrDiff := line[0] == '#' || line[0] == '+'
		return p, !mayBeCommentOrDiff || p.command.unfinished
	case previous.certain || !sameSign || resultsDue:
		return p, false
	}
	// After a loop, the line may be the output of its next pass.
	return p, !previous.command.hasLoop || p.command.unfinished
}

// startCommand makes p the prompt that later results belong to.
func (s *session) startCommand(line int, p prompt) {
	s.prompt, s.promptLine = p, line
	s.prompted = true
	s.timeResults, s.sawResult = 0, false
	clear(s.perfResults)
}

// continueCommand takes the next line of an unfinished command, and reports whether it was one.
func (s *session) continueCommand(line string) bool {
	command := &s.prompt.command
	if !command.unfinished {
		return false
	}
	start, endsInBackslash := strings.CutSuffix(command.text, `\`)
	sign, more, _ := strings.Cut(line, " ")
	hasSecondaryPrompt := strings.HasSuffix(sign, ">") // bash's ">" and zsh's "for>"
	if !hasSecondaryPrompt {
		more = line
	}
	continues := hasSecondaryPrompt || endsInBackslash
	if !continues || len(start)+len(more) > maxPrompt {
		command.unfinished = false
		return false
	}
	if !endsInBackslash {
		start += ";"
	}
	s.prompt.line = ""
	s.prompt.command = parseCommandLine(start + " " + more)
	return true
}

// nextTimed counts a result of time and returns the command that it is about,
// or "" if the log does not show it. known is false where it may be any of several.
func (s *session) nextTimed() (timed string, known bool) {
	command := &s.prompt.command
	earlier := s.timeResults
	s.timeResults++
	switch count := len(command.timed); {
	case count > 0:
		return command.timed[earlier%count], count == 1 || !command.unknownOrder
	case len(command.perfCalls) > 0:
		return "", true
	}
	return command.script, true
}

// askedForLatestTime reports whether the prompt accounts for the latest result of time.
func (s *session) askedForLatestTime() bool {
	command := &s.prompt.command
	if command.hasLoop && len(command.timed) > 0 {
		return true
	}
	return s.timeResults <= len(command.timed)
}

// nextPerf counts a result of a perf benchmark and returns the options that it
// was run with. known is false where they may be those of any of several calls.
func (s *session) nextPerf(line int, name string) (options perfOptions, known bool) {
	command := &s.prompt.command
	var calls []perfOptions
	for _, call := range command.perfCalls {
		if options, runsIt := call.optionsFor(name); runsIt {
			calls = append(calls, options)
		}
	}
	for len(s.statCalls) > 0 && s.statCalls[0].line < line {
		s.statCalls = s.statCalls[1:]
	}
	if len(calls) == 0 && len(s.statCalls) > 0 {
		if options, runsIt := s.statCalls[0].optionsFor(name); runsIt {
			return options, true
		}
	}
	if len(calls) == 0 {
		return perfOptions{}, true
	}
	earlier := s.perfResults[name]
	s.perfResults[name]++
	return calls[earlier%len(calls)], len(calls) == 1 || !command.unknownOrder
}

// stagesDue is how many lines zsh prints for the next result, or 0 if the prompt does not say.
func (s *session) stagesDue() int {
	if stages := s.prompt.command.stages; len(stages) > 0 {
		return stages[s.timeResults%len(stages)]
	}
	return 0
}

var statOfBench = lazyRegexp(`Performance counter stats for '(.{1,400} bench .{1,400})'`)

// findStatCalls looks ahead, since perf stat names a benchmark's options only below its output.
func (s *session) findStatCalls(text string) {
	line, counted := 1, 0
	for _, at := range statOfBench().FindAllStringSubmatchIndex(text, -1) {
		line, counted = line+strings.Count(text[counted:at[0]], "\n"), at[0]
		for _, call := range parseCommandLine(text[at[2]:at[3]]).perfCalls {
			s.statCalls = append(s.statCalls, statCall{line, call})
		}
	}
}

// awaitsFirstResult reports whether a command that is no loop has been typed, and has printed no result yet.
func (s *session) awaitsFirstResult() bool {
	c := &s.prompt.command
	return s.prompted && !c.hasLoop && !s.sawResult
}
