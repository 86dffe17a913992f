package analysis

import "github.com/osdelta/osdelta/internal/facts"

// interpret fills in what follows from the rows.
func interpret(*Report, []facts.Set) {}
