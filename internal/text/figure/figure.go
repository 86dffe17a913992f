// Package figure reads the figures that programs print. docs/workloads.md has the rules.
//
// A Scanner reduces output to the lines that a terminal would show, and finds
// in them the matches of some Rules. A Run collects one process's matches, and
// settles on a Figure for each rule. Neither grows with the output.
//
// A Recogniser needs no rules: it knows the programs in programs.go, and Go's benchmark format.
//
// Whatever could be read in two ways is an error that says how to decide it.
package figure

import "fmt"

// A Rule says how to find one figure.
type Rule struct {
	// Name is the figure's, for messages.
	Name string
	// Pattern is a regular expression for one line. Its first group is the number.
	Pattern string
	// Unit is that of a number printed without one. It is empty for a plain count.
	Unit    string
	Take    Take
	Decimal Decimal
}

// Take says which of a run's matches counts. If it is empty, all must agree.
type Take string

const (
	First Take = "first"
	Last  Take = "last"
)

// Decimal names the mark before a fraction. If it is empty, each number must show which it has.
type Decimal string

const (
	DecimalPoint Decimal = "decimal-point"
	DecimalComma Decimal = "decimal-comma"
)

// Check says what, if anything, keeps a Scanner from using the rule.
func (r Rule) Check() error {
	_, err := compile(r)
	return err
}

// A Figure is a number in the base unit of its rule.
type Figure struct {
	Value float64
	// Step is the size of the last printed digit, or 0 if that says nothing of the precision.
	Step float64
}

// CheckPrimary refuses a figure that cannot get a verdict, since verdicts rest on ratios.
func (f Figure) CheckPrimary(name string) error {
	if f.Value > 0 {
		return nil
	}
	return fmt.Errorf("metric %s is %g, and the first metric must be above zero to have a ratio: "+
		"if that is no fault, give another metric first", name, f.Value)
}

// A Match is one place where a rule's pattern fits.
type Match struct {
	// Rule is an index into the Scanner's rules.
	Rule int
	// Text is the line, or the part of a long one that is around the match.
	Text string
	// Figure is valid unless Err says why the number cannot be read.
	Figure
	Err error

	// source tells a process's two streams apart.
	source *Scanner
}
