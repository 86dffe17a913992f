package render

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/osdelta/osdelta/internal/record"
	"github.com/osdelta/osdelta/internal/report"
	"github.com/osdelta/osdelta/internal/text/term"
)

// writeCSV writes a line for each good sample and metric, of one side or of all.
func writeCSV(w *bufio.Writer, r *report.Report, onlySide string) error {
	out := csv.NewWriter(w)
	heads := []string{
		"side", "bench", "metric", "unit", "sample", "round", "value", "recording", "host", "date", "better",
	}
	if err := out.Write(heads); err != nil {
		return err
	}
	for _, row := range r.Rows {
		for i, side := range row.Sides {
			if onlySide != "" && side.Name != onlySide {
				continue
			}
			if err := writeCSVSamples(out, row, side, r.Sides[i].Origins); err != nil {
				return err
			}
		}
	}
	out.Flush()
	return out.Error()
}

// writeCSVSamples writes one side's values of one metric.
func writeCSVSamples(
	out *csv.Writer,
	row report.Row,
	side report.Cell,
	origins map[*record.Sample]report.Origin,
) error {
	labels := []string{side.Name, row.Label, row.Metric, row.Unit}
	for i, label := range labels {
		labels[i] = escapeFormulas(label)
	}
	better := []string{string(row.Better)}
	if row.DirectionUnknown {
		better[0] = ""
	}
	for i, sample := range side.Samples {
		value, ok := sample.Values.Get(row.Metric)
		if !ok {
			continue
		}
		numbers := []string{strconv.Itoa(i + 1), strconv.Itoa(sample.Round), exactNumber(value)}
		from := origins[sample]
		labels[0] = escapeFormulas(cmp.Or(from.Side, side.Name))
		origin := []string{strconv.Itoa(from.Recording), escapeFormulas(from.Host), ""}
		if !from.Date.IsZero() {
			origin[2] = from.Date.UTC().Format(time.RFC3339)
		}
		if err := out.Write(slices.Concat(labels, numbers, origin, better)); err != nil {
			return err
		}
	}
	return nil
}

// exactNumber is the shortest text that reads back as the same number.
func exactNumber(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }

// formulaSigns are the characters that make a spreadsheet read a cell as a formula.
const formulaSigns = "=+-@＝＋－＠"

// escapeFormulas puts an apostrophe wherever a spreadsheet could find a formula:
// at the start, and after a semicolon, which is the separator in many locales.
func escapeFormulas(text string) string {
	isQuoteOrSpace := func(r rune) bool { return r == '"' || unicode.IsSpace(r) }
	parts := strings.Split(term.OneLine(text), ";")
	for i, part := range parts {
		content := strings.TrimLeftFunc(part, isQuoteOrSpace)
		if strings.IndexAny(content, formulaSigns) == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
