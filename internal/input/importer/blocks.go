package importer

import (
	"math"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// A clue is something in a log that says under what conditions a result was measured.
// Results are repeats only where all clues agree.
type clue string

// Besides these, each fact and each configuration line of Go's is a clue.
const (
	sideClue      clue = "side" // a table's column
	titleClue     clue = "title"
	headingClue   clue = "heading"
	remarkClue    clue = "remark"
	hostClue      clue = "host"
	promptClue    clue = "prompt"
	directoryClue clue = "directory"
	redirectClue  clue = "redirection"
	fileClue      clue = "file" // shown by cat
	precedingClue clue = "preceding command"
)

// A mark sets a clue's value, from its line on.
type mark struct {
	line  int
	value string
}

// blocks cuts a log into labelled blocks. A block runs from one mark of any clue to the next.
type blocks struct {
	marks map[clue][]mark
	// order lists the clues as they first appear.
	order []clue

	// headings holds the lines that may be one, and an empty mark for each stretch of results between them.
	headings []mark
	// directory is followed through cd, for prompts that do not show it.
	directory string
	// gaps holds the other commands before each measurement, and typed those since the last.
	gaps  []gap
	typed []string
}

type gap struct {
	line     int
	commands []string
}

// maxClues bounds them, since any "word: text" looks like a configuration line.
const maxClues = 40

func (b *blocks) set(c clue, line int, value string) {
	marks, known := b.marks[c]
	if b.at(c, math.MaxInt) == value || !known && len(b.order) >= maxClues {
		return
	}
	if !known {
		b.order = append(b.order, c)
	}
	b.marks[c] = append(marks, mark{line, value})
}

// at returns a clue's value on a line.
func (b *blocks) at(c clue, line int) string {
	marks := b.marks[c]
	if after := sort.Search(len(marks), func(i int) bool { return marks[i].line > line }); after > 0 {
		return marks[after-1].value
	}
	return ""
}

// promptDirectory finds the directory in the upper line of a prompt of two.
var promptDirectory = lazyRegexp(`(?:^|[ :\[])(~[^\s\]]*|/[^\s\]]+)`)

// noteUpperPrompt reports whether the line above a bare prompt shows its directory.
func (b *blocks) noteUpperPrompt(text string) bool {
	found := promptDirectory().FindStringSubmatch(text)
	isPrompt := found != nil && (strings.HasPrefix(text, found[1]) || strings.Contains(text, "@"))
	if isPrompt {
		b.directory = found[1]
	}
	return isPrompt
}

func (b *blocks) notePrompt(line int, p prompt) {
	if p.dir != "" {
		b.directory = p.dir
	}
	for _, words := range p.command.others {
		if words[0] == "cd" || words[0] == "pushd" {
			b.changeDirectory(words[len(words)-1])
		} else if !onlyLooks(words) {
			b.typed = append(b.typed, strings.Join(words, " "))
		}
	}
	b.set(hostClue, line, p.host)
	b.set(promptClue, line, p.context)
	b.set(directoryClue, line, b.directory)
	b.set(redirectClue, line, p.command.outputPlace)
	b.set(fileClue, line, fileShown(p.command.others))
}

// fileShown returns the one file that a command line prints, unless its name only numbers a run.
func fileShown(commands [][]string) string {
	if len(commands) != 1 || len(commands[0]) != 2 || commands[0][0] != "cat" {
		return ""
	}
	file := commands[0][1]
	if countsRepeats().MatchString(strings.TrimSuffix(path.Base(file), path.Ext(file))) {
		return ""
	}
	return file
}

func (b *blocks) changeDirectory(to string) {
	switch {
	case to == "cd":
		b.directory = "~"
	case strings.HasPrefix(to, "/") || strings.HasPrefix(to, "~"):
		b.directory = to
	default:
		b.directory = path.Join(b.directory, to)
	}
}

// onlyLooks reports whether a command cannot have changed what follows it.
func onlyLooks(words []string) bool {
	writes := slices.ContainsFunc(words, func(word string) bool { return isOneOf(word, ">", "tee") })
	return !writes && (slices.Contains(words, "--version") || isOneOf(words[0],
		"ls", "ll", "cat", "echo", "printf", "pwd", "date", "uname", "clear", "df", "du", "free", "nproc", "lscpu",
		"uptime", "head", "tail", "less", "grep", "wc", "which", "man", "history", "sleep", "sync", "exit", "true",
		"whoami"))
}

// noteMeasurement closes the gap before the prompt of a result. That prompt's own command is none of those in it.
func (b *blocks) noteMeasurement(promptLine int, p prompt) {
	if n := len(b.gaps); n > 0 && b.gaps[n-1].line == promptLine {
		return
	}
	if n := len(
		b.typed,
	); n > 0 && p.command.measurements() == 0 &&
		strings.Contains(p.command.text, strings.Fields(b.typed[n-1])[0]) {
		// Its results come from wherever it ran a command that the log does not take apart.
		if program := strings.Fields(b.typed[n-1])[0]; program == "ssh" {
			b.set(hostClue, promptLine, b.typed[n-1])
		} else if isOneOf(program, "docker", "podman", "wsl", "wsl.exe") {
			b.set(promptClue, promptLine, b.typed[n-1])
		}
		b.typed = b.typed[:n-1]
	}
	b.gaps = append(b.gaps, gap{promptLine, b.typed})
	b.typed = nil
}

// markPrecedingCommands passes over those that come between all repeats, as `make clean` does.
func (b *blocks) markPrecedingCommands() {
	between, gapsWith := 0, map[string]int{}
	for i, g := range b.gaps {
		if i == 0 || b.at(headingClue, g.line) != b.at(headingClue, b.gaps[i-1].line) {
			continue
		}
		between++
		for _, command := range slices.Compact(slices.Sorted(slices.Values(g.commands))) {
			gapsWith[command]++
		}
	}
	for _, g := range b.gaps {
		telling := slices.DeleteFunc(slices.Clone(g.commands), func(command string) bool {
			return gapsWith[command] == between && (between > 1 || slices.Contains(b.gaps[0].commands, command))
		})
		if len(telling) > 0 {
			b.set(precedingClue, g.line, strings.Join(telling, "; "))
		}
	}
}

// describe words a clue's value for a side's name. Hosts are only numbered, since reports are shared.
func (b *blocks) describe(c clue, value string) string {
	switch {
	case value == "":
		return ""
	case c == hostClue:
		var hosts []string
		for _, m := range b.marks[c] {
			if m.value != "" && !slices.Contains(hosts, m.value) {
				hosts = append(hosts, m.value)
			}
		}
		return "host " + strconv.Itoa(1+slices.Index(hosts, value))
	case c == directoryClue:
		return "in " + value
	case c == redirectClue && value == ".":
		return "to a file"
	case c == redirectClue:
		return "to " + value
	case c == precedingClue:
		return "after " + value
	}
	return value
}

// describeAbsent names a side that has a value for no clue, where the other sides differ in c.
func describeAbsent(c clue) string {
	switch c {
	case redirectClue:
		return "not redirected"
	case directoryClue:
		return "in the first directory"
	case precedingClue:
		return "at first"
	default:
		return "unlabelled"
	}
}
