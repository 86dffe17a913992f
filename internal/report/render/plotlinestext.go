package render

import (
	"math"
	"slices"
	"strings"

	"github.com/osdelta/osdelta/internal/text/term"
)

// The size of a plot's drawing area in text.
const (
	textPlotRows     = 9
	textPlotColumns  = 64
	textPlotMostSlot = 12
)

// A canvas is a plot's drawing area in characters.
type canvas [][]rune

// textMark is sideMark for text. Marks that fall on one place become an asterisk.
func textMark(series int) rune {
	marks := []rune("●◆■▲▼○◇□△▽")
	return marks[series%len(marks)]
}

// asText draws the plot in lines no wider than width, which are safe to print.
func (p *linePlot) asText(width int) []string {
	a := p.axis()
	labels := make([]string, textPlotRows)
	indent := 0
	for _, row := range []int{0, textPlotRows / 2, textPlotRows - 1} {
		labels[row] = term.OneLine(a.label(float64(row) / (textPlotRows - 1)))
		indent = max(indent, term.Width(labels[row]))
	}
	columns := max(min(width-indent-2, textPlotColumns, textPlotMostSlot*len(p.X)), 1)

	lines := term.Wrap(term.OneLine(p.Title+": "+p.caption()), width)
	for row, cells := range p.draw(a, columns) {
		edge := " │"
		if labels[row] != "" {
			edge = " ┤"
		}
		lines = append(lines, spaces(indent-term.Width(labels[row]))+labels[row]+edge+string(cells))
	}
	lines = append(lines, spaces(indent)+" └"+strings.Repeat("─", columns), spaces(indent+2)+p.textLabels(columns))
	if legend := p.textLegend(); legend != "" {
		lines = append(lines, term.Wrap(legend, width)...)
	}
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return lines
}

func (p *linePlot) draw(a valueAxis, columns int) canvas {
	c := make(canvas, textPlotRows)
	for row := range c {
		c[row] = slices.Repeat([]rune{' '}, columns)
	}
	rowOf := func(value float64) int { return int(math.Round(a.depth(value) * (textPlotRows - 1))) }
	// Where there is room, series stand side by side, so that their intervals can be told apart.
	columnOf := func(position, series int) int {
		column := int(p.across(float64(position)) * float64(columns))
		if columns/len(p.X) > len(p.Series) {
			column += series - len(p.Series)/2
		}
		return min(max(column, 0), columns-1)
	}
	each := func(visit func(series, position int, point plotPoint)) {
		for series, s := range p.Series {
			for position, point := range s.Points {
				if point != nil {
					visit(series, position, *point)
				}
			}
		}
	}

	each(func(series, position int, point plotPoint) {
		if points := p.Series[series].Points; position > 0 && points[position-1] != nil {
			c.join(columnOf(position-1, series), rowOf(points[position-1].Value),
				columnOf(position, series), rowOf(point.Value))
		}
	})
	for _, d := range p.Dividers {
		c.upright(min(int(p.across(float64(d.Before)-0.5)*float64(columns)), columns-1), 0, textPlotRows-1, '┊')
	}
	each(func(series, position int, point plotPoint) {
		if point.Low < point.High {
			c.upright(columnOf(position, series), rowOf(point.Low), rowOf(point.High), '│')
		}
	})
	each(func(series, position int, point plotPoint) {
		place := &c[rowOf(point.Value)][columnOf(position, series)]
		if strings.ContainsRune(" ·┊│"+string(textMark(series)), *place) {
			*place = textMark(series)
		} else {
			*place = '*'
		}
	})
	return c
}

// join draws a dotted line between two places.
func (c canvas) join(fromColumn, fromRow, toColumn, toRow int) {
	for column := fromColumn + 2; column < toColumn-1; column += 2 {
		share := float64(column-fromColumn) / float64(toColumn-fromColumn)
		c[fromRow+int(math.Round(share*float64(toRow-fromRow)))][column] = '·'
	}
}

func (c canvas) upright(column, fromRow, toRow int, stroke rune) {
	for row := min(fromRow, toRow); row <= max(fromRow, toRow); row++ {
		c[row][column] = stroke
	}
}

func (p *linePlot) textLabels(columns int) string {
	line := ""
	for _, position := range p.labelled(columns) {
		label := term.OneLine(p.X[position])
		start := max(int(p.across(float64(position))*float64(columns))-term.Width(label)/2, 0)
		if line != "" {
			start = max(start, term.Width(line)+1)
		}
		if start+term.Width(label) <= columns {
			line += spaces(start-term.Width(line)) + label
		}
	}
	return line
}

func (p *linePlot) textLegend() string {
	var keys []string
	for i, s := range p.Series {
		if len(p.Series) > 1 {
			keys = append(keys, string(textMark(i))+" "+s.Name)
		}
	}
	for _, d := range p.Dividers {
		if d.Label != "" {
			keys = append(keys, "┊ "+d.Label)
		}
	}
	return term.OneLine(strings.Join(keys, ", "))
}
