package host

import (
	"strings"
	"testing"
)

var releaseAnswers = map[string]string{
	`{"name": "2.7.11", "assets": []}`:                             "2.7.11",
	`[{"name": "2.9.4"}, {"name": "2.10.1 (beta)"}, {"name": ""}]`: "2.10.1",
	`{"message": "API rate limit exceeded"}`:                       "",
	`<html>Sign in to the network</html>`:                          "",
}

func TestNewestIn(t *testing.T) {
	for answer, want := range releaseAnswers {
		if got, err := newestIn([]byte(answer)); got != want || (err == nil) == (want == "") {
			t.Errorf("%s: got %q, %v", answer, got, err)
		}
	}
}

func FuzzNewestIn(f *testing.F) {
	for answer := range releaseAnswers {
		f.Add(answer)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		got, err := newestIn([]byte(answer))
		if (err == nil) != (strings.Count(got, ".") == 2) || strings.Trim(got, "0123456789.") != "" {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
