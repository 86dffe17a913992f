// Package render writes reports, facts and the catalogue in every format.
//
// The formats that people read share their wording: report.go and its
// neighbours turn the model into a document of sections, and text.go,
// markdown.go and html.go each lay that out. Only those three escape, so a
// document holds users' text as it came.
package render

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/text/shellword"
	"github.com/osdelta/osdelta/internal/text/term"
)

// Formats lists what Write accepts.
var Formats = []string{"text", "md", "json", "html", "csv", "benchfmt"}

// IsForPeople reports whether a format is read by people, and not by programs.
func IsForPeople(format string) bool { return format == "text" || format == "md" || format == "html" }

// ListFormats lists what Facts and Catalogue accept.
var ListFormats = []string{"text", "md", "json"}

// Options are the choices that are not part of a report.
type Options struct {
	// Width is the terminal's, in columns. Zero means 80.
	Width int
	// Color allows colour in text.
	Color bool
	// AllFacts lists every fact, kernel config included, instead of a summary.
	AllFacts bool
	// Side limits csv and benchfmt to the named side's samples.
	Side string
	// Shell is the one that the reader will paste commands into.
	Shell shellword.Shell
	// OwnCommand vouches for the report's Command, which is otherwise not offered for pasting.
	OwnCommand bool
}

// CheckSide refuses an Options.Side that the format or the report does not allow.
func CheckSide(format string, r *report.Report, side string) error {
	if side == "" {
		return nil
	}
	if format != "csv" && format != "benchfmt" {
		return fmt.Errorf("only csv and benchfmt can be limited to one side, not %s: add --format csv", format)
	}
	if names := sideNames(r); !slices.Contains(names, side) {
		return fmt.Errorf("no side is named %q: use one of %s", side, term.OneLine(strings.Join(names, ", ")))
	}
	return nil
}

// Write renders a report.
func Write(w io.Writer, format string, r *report.Report, o Options) error {
	if err := CheckSide(format, r, o.Side); err != nil {
		return err
	}
	return buffered(w, func(w *bufio.Writer) error {
		switch format {
		case "text":
			writeText(w, reportDocument(r, o, inText), o)
		case "md":
			writeMarkdown(w, reportDocument(r, o, inText))
		case "json":
			return writeJSON(w, jsonReportOf(r, o))
		case "html":
			return writeHTML(w, r, o)
		case "csv":
			return writeCSV(w, r, o.Side)
		case Pprof:
			return writePprof(w, r)
		case "benchfmt":
			writeBenchfmt(w, r, o.Side)
		default:
			return unknownFormat(format, Formats)
		}
		return nil
	})
}

// writeList renders something that has a document and a JSON form.
func writeList(w io.Writer, format string, d document, data any, o Options) error {
	return buffered(w, func(w *bufio.Writer) error {
		switch format {
		case "text":
			writeText(w, d, o)
		case "md":
			writeMarkdown(w, d)
		case "json":
			return writeJSON(w, data)
		default:
			return unknownFormat(format, ListFormats)
		}
		return nil
	})
}

// buffered lets write ignore write errors, of which Flush returns the first.
func buffered(w io.Writer, write func(*bufio.Writer) error) error {
	b := bufio.NewWriterSize(w, 64<<10)
	if err := write(b); err != nil {
		return err
	}
	return b.Flush()
}

func unknownFormat(format string, known []string) error {
	return fmt.Errorf("unknown format %q: use %s", format, strings.Join(known, ", "))
}
