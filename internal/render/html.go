package render

import (
	"bufio"
	"errors"

	"github.com/osdelta/osdelta/internal/analysis"
)

func writeHTML(*bufio.Writer, *analysis.Report) error {
	return errors.New("the HTML report is not built yet")
}
