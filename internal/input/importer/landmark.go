package importer

// A landmark ends a stretch of a program's output. It is a prompt, or a result of time.
type landmark struct {
	// line is its last line.
	line int
	// command is what was typed at the prompt.
	command seriesKey
	// timed is the run that time reported, and is zero for a prompt.
	timed run
}

// notePrompt adds a landmark, unless the line may as well be a program's output.
func (r *results) notePrompt(p prompt) {
	if p.sign == "$" || p.certain && p.dir != "" {
		command := seriesKey{kind: commandSeries, name: p.command.text}
		r.landmarks = append(r.landmarks, landmark{line: r.line, command: command})
	}
}

// noteTimed adds a landmark for the latest run, which is one of time.
func (r *results) noteTimed(lastLine int) {
	timed := r.runs[len(r.runs)-1]
	r.landmarks = append(r.landmarks, landmark{line: lastLine, timed: timed})
}
