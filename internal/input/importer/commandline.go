package importer

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A commandLine is what one line typed at a prompt ran, as far as that can be
// told without running it.
type commandLine struct {
	text string
	// timed holds the commands given to time, in order.
	timed     []string
	perfCalls []perfCall
	// stages counts the parts of each one's pipeline, for which zsh prints a line each.
	stages []int
	// statCommand is what perf stat was given to run.
	statCommand string
	// others holds the words of the statements that measure nothing. A ">" among them says that one writes a file.
	others [][]string
	// outputPlace is the directory, or the device, to which a measurement's output is redirected.
	outputPlace string
	// script is the command, where it is one that may call time itself.
	script  string
	hasLoop bool
	// unfinished says that the command goes on in the next line.
	unfinished bool
	// unknownOrder says that its measurements are in different loops, which
	// leaves the order of their results unknown.
	unknownOrder bool
}

// A perfCall is one `perf bench` of a command line.
type perfCall struct {
	// before holds the words ahead of perf, such as a taskset.
	before []string
	// args holds the words after bench.
	args []string
}

// measurements counts the calls of time and perf bench.
func (c *commandLine) measurements() int { return len(c.timed) + len(c.perfCalls) }

// measured is the command that a program's own figures are of, as far as one stands out.
func (c *commandLine) measured() string {
	switch {
	case len(c.timed) == 1:
		return c.timed[0]
	case len(c.others) > 0:
		return strings.Join(c.others[len(c.others)-1], " ")
	}
	return ""
}

func parseCommandLine(text string) commandLine {
	c := commandLine{text: text}
	loopsStarted := 0
	loopDepth := 0
	// measuringLoops holds the number of each loop with a measurement in it, and 0 for one outside loops.
	measuringLoops := map[int]bool{}
	for _, statement := range statements(tokenize(text)) {
		name := statement[0].text
		if name == "do" && len(statement) > 1 {
			name = statement[1].text
		}
		switch {
		case isOneOf(name, "for", "while", "until"):
			loopDepth++
			loopsStarted++
		case name == "done":
			loopDepth--
		case isOneOf(name, "sh", "bash", "zsh", "make"), strings.Contains(name, "/"):
			c.script = commandText(statement)
		}

		earlier := c.measurements()
		if timed := timedCommand(statement); timed != "" {
			c.timed = append(c.timed, timed)
			c.stages = append(c.stages, 1+countPipes(statement))
		}
		if call, ok := findPerfCall(statement); ok {
			c.perfCalls = append(c.perfCalls, call)
		}
		if c.measurements() > earlier {
			loop := min(loopDepth, 1) * loopsStarted // 0 outside loops
			measuringLoops[loop] = true
			c.outputPlace = cmp.Or(placeOf(outputOf(statement)), c.outputPlace)
		} else if command := statCommand(wordsOf(statement)); command != "" {
			c.statCommand = command
		} else if words := otherCommand(statement); len(words) > 0 {
			c.others = append(c.others, words)
		}
	}
	c.hasLoop = loopsStarted > 0
	c.unknownOrder = len(measuringLoops) > 1
	c.unfinished = loopDepth > 0 || strings.HasSuffix(text, `\`)
	return c
}

// countPipes leaves out those in a subshell, which zsh times as one.
func countPipes(statement []token) (pipes int) {
	for _, t := range statement {
		if t.is("(", "{") {
			break
		}
		if t.is("|") {
			pipes++
		}
	}
	return pipes
}

func outputOf(statement []token) (file string) {
	for _, t := range statement {
		file = cmp.Or(t.output, file)
	}
	return file
}

// placeOf passes over a file's own name, since logs are often numbered.
func placeOf(file string) string {
	if file == "" || strings.HasPrefix(file, "/dev/") {
		return file
	}
	return path.Dir(file)
}

// otherCommand returns a statement's words, without those that only make a loop.
func otherCommand(statement []token) []string {
	words := slices.DeleteFunc(wordsOf(statement), func(word string) bool { return word == "" || isFiller(word) })
	if len(words) == 0 || isOneOf(words[0], "for", "while", "until", "done", "fi") {
		return nil
	}
	if file := outputOf(statement); strings.HasPrefix(file, "/") && file != "/dev/null" {
		words = append(words, ">", file)
	}
	return words
}

// statCommand returns the command that words give to perf stat, or "".
func statCommand(words []string) string {
	i := slices.Index(words, "stat")
	if i < 1 || !strings.HasPrefix(path.Base(words[i-1]), "perf") {
		return ""
	}
	for i++; i < len(words) && strings.HasPrefix(words[i], "-"); i++ {
		takesValue := !strings.HasPrefix(words[i], "--") &&
			strings.ContainsAny(words[i][len(words[i])-1:], "reCoxIptGDM")
		if takesValue || isOneOf(words[i], "--repeat", "--event", "--cpu", "--output", "--pid", "--pre", "--post") {
			i++
		}
	}
	return strings.Join(words[min(i, len(words)):], " ")
}

// statements splits tokens at ; && || and &. The brackets of a group are
// dropped, unless the group is given to time as a whole.
func statements(tokens []token) [][]token {
	var all [][]token
	var current []token
	depth := 0 // within a timed group
	for _, t := range tokens {
		switch {
		case t.is("(", "{") && (depth > 0 || timeIndex(current) >= 0):
			depth++
		case t.is(")", "}") && depth > 0:
			depth--
		case depth == 0 && t.operator && t.text != "|":
			all = append(all, current)
			current = nil
			continue
		}
		current = append(current, t)
	}
	all = append(all, current)
	return slices.DeleteFunc(all, func(statement []token) bool { return len(statement) == 0 })
}

// isFiller reports whether a word before time makes no difference to what is timed.
func isFiller(word string) bool { return isOneOf(word, "do", "then", "else", "command", "busybox") }

// isWrapper reports whether a program runs another that is named among its arguments.
func isWrapper(program string) bool {
	return isOneOf(program,
		"sudo", "doas", "env", "nice", "chrt", "taskset", "numactl", "wsl", "wsl.exe", "docker", "ssh", "repeat")
}

// timeIndex finds the time that a statement runs, or returns -1.
func timeIndex(statement []token) int {
	wrapped := false
	for i, t := range statement {
		program := path.Base(t.text)
		isAssignment := strings.Contains(t.text, "=")
		switch {
		case isOneOf(program, "time", "gtime"):
			return i
		case isWrapper(program):
			wrapped = true
		case !wrapped && !isAssignment && !isFiller(program):
			return -1
		}
	}
	return -1
}

// timedCommand returns the text of a statement without time and its options,
// or "" if it times no command.
func timedCommand(statement []token) string {
	i := timeIndex(statement)
	if i < 0 {
		return ""
	}
	before := slices.Clone(statement[:i])
	before = slices.DeleteFunc(before, func(t token) bool { return isFiller(t.text) })
	if len(before) > 1 && before[0].text == "repeat" { // zsh's repeat COUNT
		before = before[2:]
	}
	after := statement[i+1:]
	for len(after) > 0 && strings.HasPrefix(after[0].text, "-") {
		if len(after) > 1 && timeOptionTakesValue(after[0].text) {
			after = after[1:]
		}
		after = after[1:]
	}
	if len(after) == 0 {
		return ""
	}
	return commandText(slices.Concat(before, after))
}

// timeOptionTakesValue reports whether the next word belongs to an option of GNU time.
func timeOptionTakesValue(option string) bool {
	if strings.HasPrefix(option, "--") {
		return isOneOf(option, "--format", "--output")
	}
	return strings.HasSuffix(option, "f") || strings.HasSuffix(option, "o")
}

// findPerfCall returns the `perf bench` that a statement runs.
func findPerfCall(statement []token) (perfCall, bool) {
	words := wordsOf(statement)
	i := slices.Index(words, "bench")
	if i < 1 || !strings.HasPrefix(path.Base(words[i-1]), "perf") {
		return perfCall{}, false
	}
	args := statement[i+1:]
	if end := slices.IndexFunc(args, func(t token) bool { return t.operator }); end >= 0 {
		args = args[:end]
	}
	return perfCall{before: words[:i-1], args: wordsOf(args)}, true
}
