package host

import (
	"encoding/json"
	"errors"
	"regexp"

	"github.com/osdelta/osdelta/internal/wsl/exe"
)

// newestIn reads GitHub's description of one release, or of a list of them. Like WSL, it goes by their names.
func newestIn(answer []byte) (newest string, err error) {
	type release struct{ Name string }
	var releases []release
	var one release
	if json.Unmarshal(answer, &one) == nil {
		releases = append(releases, one)
	} else if err := json.Unmarshal(answer, &releases); err != nil {
		return "", errors.New("the answer is not a list of releases")
	}
	number := regexp.MustCompile(`^\d{1,9}\.\d{1,9}\.\d{1,9}`)
	for _, r := range releases {
		if version := number.FindString(r.Name); version != "" && exe.AtLeast(version, newest) {
			newest = version
		}
	}
	if newest == "" {
		return "", errors.New("the answer names no release")
	}
	return newest, nil
}
