package render

import "github.com/osdelta/osdelta/internal/report"

// A medium is what a document will be shown on.
type medium int

const (
	// inText is a terminal or Markdown.
	inText medium = iota
	// onPage is HTML, which has plots, and room for an appendix.
	onPage
)

// reportDocument is the one list of a report's sections, for every format that people read.
func reportDocument(r *report.Report, o Options, m medium) document {
	if r.IsTrend() {
		return document{answerSection(r, m), stepsSection(r), newestSection(r), historySection(r, m), warningsSection(r)}
	}
	d := document{
		answerSection(r, m),
		environmentSection(r, o.AllFacts, m),
		rankingSection(r),
		resultsSection(r, m),
		curvesSection(r),
		hostsSection(r, m),
		causesSection(r),
		splitSection(r, m),
		candidatesSection(r),
	}
	d = append(d, adviceSections(r, o)...)
	d = append(d, warningsSection(r))
	if m == onPage {
		d = append(d, roundsSection(r), sideBySide(r), commandSection(r, o))
	}
	return d
}

// answerSection is empty on a page, whose heading is the answer.
func answerSection(r *report.Report, m medium) (s section) {
	if r.Answer != "" && m == inText {
		s.add(block{Text: r.Answer, Tone: strong})
	}
	return s
}

func roundsSection(r *report.Report) section {
	s := section{Title: "Round by round"}
	if plots := roundsPlots(r); len(plots) > 0 && !r.HasFleet() {
		s.add(block{Rounds: &roundsGallery{Sides: sideCards(r), Plots: plots}})
	}
	return s
}

// A roundsGallery is every benchmark's rounds, under one legend.
type roundsGallery struct {
	Sides []sideCard
	Plots []roundsPlot
}
