package advice

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/testrig"
)

func TestManualHasTheTablesOfTheCode(t *testing.T) {
	const path = "../../../docs/advice.md"
	manual, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for name, rows := range map[string][][]string{"work": workTable(), "mechanisms": mechanismTable()} {
		start := "<!-- generated: " + name + " -->\n"
		old := regexp.MustCompile(`(?s)` + start + `.*?<!-- end -->`)
		if !old.Match(manual) {
			t.Fatalf("the manual has no place for the table of %s", name)
		}
		manual = old.ReplaceAllLiteral(manual, []byte(start+markdownTable(rows)+"<!-- end -->"))
	}
	testrig.Golden(t, path, manual)
}

func markdownTable(rows [][]string) string {
	var table strings.Builder
	for i, row := range rows {
		table.WriteString("| " + strings.ReplaceAll(strings.Join(row, " | "), "*", `\*`) + " |\n")
		if i == 0 {
			table.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return table.String()
}

// benchmarksWith lists those that match, with a whole family as NAME/*.
func benchmarksWith(match func(bench.Traits) bool) (names []string) {
	familyOf := func(b bench.Benchmark) string { return strings.Split(b.Name, "/")[0] }
	matches := func(b bench.Benchmark) bool { return match(bench.TraitsOf(record.Spec{Name: b.Name})) }
	for _, b := range bench.All() {
		family := slices.DeleteFunc(
			bench.All(),
			func(other bench.Benchmark) bool { return familyOf(other) != familyOf(b) },
		)
		switch {
		case len(family) > 1 && len(slices.DeleteFunc(family, matches)) == 0:
			names = append(names, familyOf(b)+"/*")
		case matches(b):
			names = append(names, b.Name)
		}
	}
	return slices.Compact(names)
}

func workTable() [][]string {
	rows := [][]string{{"work", "measured by", "leaning from"}}
	for _, work := range bench.Works() {
		var workloads []string
		for _, spec := range work.Workloads() {
			workloads = append(workloads, bench.Label(spec))
		}
		suggesting := benchmarksWith(func(t bench.Traits) bool { return slices.Contains(t.Suggests, work) })
		rows = append(rows, []string{string(work), strings.Join(workloads, ", "), strings.Join(suggesting, ", ")})
	}
	return rows
}

func mechanismTable() [][]string {
	const mostFacts = 4
	rows := [][]string{{"mechanism", "facts", "can reach", "source"}}
	for _, m := range mechanisms() {
		reaches := func(t bench.Traits) bool { return m.reach.Overlaps(t.LeansOn) }
		reached := benchmarksWith(reaches)
		missed := benchmarksWith(func(t bench.Traits) bool { return !reaches(t) })
		if reaches(bench.TraitsOf(bench.Command("any", "true", ""))) {
			reached = append(reached, "cmd/*")
		} else {
			missed = append(missed, "cmd/*")
		}
		reach := strings.Join(reached, ", ")
		if len(missed) == 0 {
			reach = "everything"
		} else if len(missed) < len(reached) {
			reach = "all but " + strings.Join(missed, ", ")
		}
		keys := []string(m.facts)
		if len(keys) > mostFacts {
			keys = []string{keys[0] + " and others"}
		}
		rows = append(rows, []string{m.name, strings.Join(keys, ", "), reach, m.source})
	}
	return rows
}
