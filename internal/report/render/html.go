package render

import (
	"bufio"
	"cmp"
	"embed"
	"html/template"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/text/term"

	"github.com/osdelta/osdelta/internal/bench"
	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/stats"
	"github.com/osdelta/osdelta/internal/text/units"
)

// pageFiles holds page.html and page.css, and the templates and styles of the plots.
//
//go:embed *.html *.css
var pageFiles embed.FS

func pageStyle() template.CSS {
	var style []byte
	names, _ := fs.Glob(pageFiles, "*.css") // the files are built in, so nothing can fail
	for _, name := range names {
		text, _ := pageFiles.ReadFile(name)
		style = append(style, text...)
	}
	return template.CSS(style)
}

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"plain":  term.OneLine,
		"spans":  term.Spans,
		"joints": joints,
		"table":  (*table).notesAsColumn,
		"lines":  (*linePlot).forPage,
		"lead":   func(item string) string { return term.PlainLines(item)[0] },
		"rest":   func(item string) string { return strings.Join(term.PlainLines(item)[1:], "\n") },
	}).ParseFS(pageFiles, "*.html"))
})

// joints splits a name where a line may break: after a dot or a colon that
// leads to a word.
func joints(name string) []string {
	var parts []string
	name = term.OneLine(name)
	for i := 1; i < len(name); i++ {
		if (name[i-1] == '.' || name[i-1] == ':') && name[i] >= 'a' && name[i] <= 'z' {
			parts, name, i = append(parts, name[:i]), name[i:], 0
		}
	}
	return append(parts, name)
}

// A page is all that page.html shows.
type page struct {
	Style template.CSS
	Title string
	// OwnTitle says that the user gave the Title, which then stands above the Headline.
	OwnTitle          bool
	Headline, Caveats string
	Sides             []sideCard
	Tally             []cell
	Sections          document
}

// A sideCard introduces a side and its mark.
type sideCard struct {
	Name     string
	Mark     mark
	Baseline bool
	Details  []string
}

func writeHTML(w *bufio.Writer, r *report.Report, o Options) error {
	return pageTemplate().Execute(w, page{
		Style:    pageStyle(),
		Title:    cmp.Or(r.Title, strings.Join(sideNames(r), " vs ")),
		OwnTitle: r.Title != "",
		Headline: r.Headline,
		Caveats:  r.Caveats,
		Sides:    sideCards(r),
		Tally:    tally(r),
		Sections: reportDocument(r, o, onPage),
	})
}

func sideCards(r *report.Report) []sideCard {
	var cards []sideCard
	for i, s := range r.Sides {
		details := []string{s.Target}
		if s.Hosts > 0 && !strings.HasPrefix(s.Target, "k8s:") { // the target is only the first host's
			details[0] = plural(s.Hosts, "host")
		}
		if release := s.Facts[facts.KernelRelease]; release != "" {
			details = append(details, "Linux "+release)
		}
		if s.Instrument != "" {
			details = append(details, "imported from "+s.Instrument)
		}
		if s.Recordings > 1 {
			details = append(details, plural(s.Recordings, "recording"))
		}
		if !s.Measured.IsZero() {
			details = append(details, s.Measured.UTC().Format("2 Jan 2006, 15:04 UTC"))
		}
		cards = append(cards, sideCard{
			Name: s.Name, Mark: sideMark(i), Baseline: i == 0 && len(r.Sides) > 1,
			Details: slices.DeleteFunc(details, func(d string) bool { return d == "" }),
		})
	}
	return cards
}

// tally counts the verdicts, leaving out the control as the answer does.
func tally(r *report.Report) []cell {
	counts := map[stats.Verdict]int{}
	for _, row := range r.Rows {
		for _, c := range row.Sides {
			if row.Bench != bench.Control && !r.IsTrend() {
				counts[c.Verdict]++
			}
		}
	}
	var out []cell
	for _, v := range []stats.Verdict{stats.Better, stats.Worse, stats.Same, stats.Inconclusive} {
		if counts[v] > 0 {
			out = append(out, cell{units.Count(counts[v]), string(v), verdictTone(v)})
		}
	}
	return out
}

// sideBySide shows every fact, with those that differ first.
func sideBySide(r *report.Report) section {
	env := environments{names: sideNames(r), sets: sideFacts(r)}
	keys, _ := env.keys()
	if len(r.Sides) == 1 {
		s := section{Title: "Environment"}
		if len(keys) > 0 {
			s.add(block{Table: env.table(env.lookUp(keys))})
		}
		env.noteUnknownConfig(&s)
		return s
	}
	var differing, config []facts.Difference
	listed := map[string]bool{}
	for _, d := range r.Differences {
		listed[d.Key] = true
		if isConfig(d.Key) {
			d.Key = strings.TrimPrefix(d.Key, facts.ConfigPrefix)
			config = append(config, d)
		} else {
			differing = append(differing, d)
		}
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return listed[key] })
	headline := slices.DeleteFunc(headlineFacts(), func(key string) bool { return !slices.Contains(keys, key) })
	others := slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(headline, key) })

	s := section{Title: "Environments"}
	if t := env.table(append(differing, env.lookUp(headline)...)); len(t.Rows) > 0 {
		for i, d := range differing {
			if d.NoEffect == "" {
				t.Rows[i].Cells[0] = cell{Text: d.Key + " ≠", Tone: strong}
			}
		}
		s.add(block{Table: t})
	}
	if len(others) > 0 {
		s.add(block{Table: env.table(env.lookUp(others)), Fold: plural(len(others), "other fact")})
	}
	if len(config) > 0 {
		s.add(block{Table: env.table(config), Fold: "Kernel config: " + plural(len(config), "difference")})
	}
	return s
}

func commandSection(r *report.Report, o Options) section {
	s := section{Title: "Repeat this run"}
	switch {
	case len(r.Command) == 0:
	case o.OwnCommand && r.Command[0] == "osdelta":
		s.add(block{Command: o.Shell.Line(r.Command...)})
	default:
		s.say(quiet, "The record's command is not known to have been run here, so it is not offered. "+
			"`--format json` shows it.")
	}
	return s
}
