package plan

import (
	"slices"
	"strings"
)

// Out stands, in a side, for the directory that --build has filled. Its commands have that in OutVariable.
const (
	Out         = "{out}"
	OutVariable = "OSDELTA_OUT"
)

// A Recipe is what --build makes a side from: a commit, or a kernel config.
type Recipe struct {
	Commit string `json:"commit,omitempty"`
	// Config is the text of the config to ask for. Built is what that became, where it is known.
	Config string `json:"config,omitempty"`
	Built  string `json:"built,omitempty"`
}

// A Build says how sides that have a Recipe are made.
type Build struct {
	Shell string `json:"shell"`
	// Repository is the absolute path of the git directory that has the commits.
	Repository string `json:"repository,omitempty"`
	// Cache names the directory that holds its results.
	Cache string `json:"cache"`
}

// A Commit is one entry of a git range.
type Commit struct {
	Hash    string `json:"hash"`
	Subject string `json:"subject,omitempty"`
	IsMerge bool   `json:"is_merge,omitempty"`
}

// A Series is the ordered list that bisect searches: ready-made Sides, or one target built from each of Commits.
type Series struct {
	Sides   []Side   `json:"sides,omitempty"`
	Commits []Commit `json:"commits,omitempty"`
	Target  *Target  `json:"target,omitempty"`
	// Forked says that the first commit is no parent of the second, which is where their lines part.
	Forked bool `json:"forked,omitempty"`
	// MaxBuilds bounds the commits that are tried.
	MaxBuilds int `json:"max_builds,omitempty"`
}

// Len is the number of candidates, with both ends.
func (s *Series) Len() int { return len(s.Sides) + len(s.Commits) }

// Name returns the name of a candidate's side.
func (s *Series) Name(i int) string {
	if len(s.Sides) > 0 {
		return s.Sides[i].Name
	}
	const shortHash = 12
	hash := s.Commits[i].Hash
	return hash[:min(len(hash), shortHash)]
}

// Side returns a candidate.
func (s *Series) Side(i int) Side {
	if len(s.Sides) > 0 {
		return s.Sides[i]
	}
	return Side{Name: s.Name(i), Target: new(*s.Target), Recipe: &Recipe{Commit: s.Commits[i].Hash}}
}

// Mentions reports whether one of the target's settings holds the text.
func (t Target) Mentions(text string) bool { return strings.Contains(t.String()+"\n"+t.Setup, text) }

// WithOut returns the target with a directory in place of Out. A local one also gets OutVariable.
func (t Target) WithOut(dir string) Target {
	fill := func(values []string) []string {
		values = slices.Clone(values)
		for i, value := range values {
			values[i] = strings.ReplaceAll(value, Out, dir)
		}
		return values
	}
	for _, o := range options() {
		if values := o.get(t); !slices.Equal(values, fill(values)) {
			o.replace(&t, fill(values)...)
		}
	}
	t.Prefix = fill(t.Prefix)
	if t.Kind == Local {
		t.Env = append(slices.Clone(t.Env), Setting{OutVariable, dir})
	}
	return t
}

// A Default is a fact in which two kernels differ though neither side names it.
type Default struct {
	// Name is how a factor shows it.
	Name string `json:"name"`
	// Fact is its key, and First and Second are how to give each side's value to the other's kernel.
	Fact   string  `json:"fact"`
	First  Forcing `json:"first"`
	Second Forcing `json:"second"`
}

// A Forcing is a fact's value, and the boot parameters that bring it about. There are none if nothing can.
type Forcing struct {
	Value  string `json:"value"`
	Append string `json:"append,omitempty"`
}

// Applied returns the target with the forcing's parameters.
func (f Forcing) Applied(t Target) Target {
	t.Append = strings.TrimSpace(t.Append + " " + f.Append)
	return t
}
