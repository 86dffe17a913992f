package figure

// Read reads the figure that text starts with. unit is that of
// a number without one, and the result is in its base unit.
func Read(text, unit string, decimal Decimal) (Figure, error) {
	rules := []Rule{{Pattern: `^-?([0-9][0-9.,']*)`, Unit: unit, Decimal: decimal}}
	run := NewRun(rules)
	scanner, err := NewScanner(rules, run.Add)
	if err != nil {
		return Figure{}, err
	}
	_, _ = scanner.Write([]byte(text))
	scanner.Flush()
	figures, err := run.Figures()
	if err != nil {
		return Figure{}, err
	}
	return figures[0], nil
}

// IsUnit reports whether a word is certainly a unit.
func IsUnit(word string) bool {
	u := parseUnit(word)
	return (u.known || u.per == "s") && !u.isMultiplier()
}

// InBaseUnit returns how many of its base unit a unit is.
func InBaseUnit(unit string) float64 { return parseUnit(unit).inBase().scale(Figure{Value: 1}).Value }
