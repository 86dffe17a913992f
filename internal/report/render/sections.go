package render

import (
	"slices"

	"github.com/osdelta/osdelta/internal/report"
)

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
		return document{
			answerSection(r, m), stepsSection(r), newestSection(r), historySection(r, m), warningsSection(r),
		}
	}
	// First the answer, then why, then the detail. A short table of results is part of the answer.
	d := document{answerSection(r, m), causesSection(r), bisectionSection(r), rankingSection(r)}
	why := document{
		upgradeSection(r),
		curvesSection(r),
		environmentSection(r, o.AllFacts, m),
		splitSection(r, m),
		profileSection(r, m),
		candidatesSection(r),
	}
	if isLong(r) {
		d = slices.Concat(d, document{ownWorkSection(r, m)}, adviceSections(r), document{largestChangesSection(r, m)},
			why, document{resultsSection(r, m)})
	} else {
		d = slices.Concat(d, document{resultsSection(r, m)}, adviceSections(r), why)
	}
	d = append(d, hostsSection(r, m), rerunSection(r, o), warningsSection(r))
	if m == onPage {
		d = append(d, roundsSection(r), sideBySide(r), commandSection(r, o))
	}
	return d
}

// answerSection is empty on a page, which has it in its header.
func answerSection(r *report.Report, m medium) section {
	s := section{Title: r.Title}
	if r.Headline != "" && m == inText {
		s.add(block{Text: r.Headline, Tone: strong})
	}
	if r.Caveats != "" && m == inText {
		s.add(block{Text: r.Caveats})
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
