package record

import (
	"github.com/osdelta/osdelta/internal/facts"
)

// Machines says which environments are on one machine: those that share a boot, a
// Kubernetes node or an address, directly or through others.
type Machines struct {
	// sameAs leads from a clue towards the one that stands for its machine.
	sameAs map[string]string
}

// MachinesOf goes by the facts that the recordings have so far.
func MachinesOf(recordings ...*Recording) Machines {
	m := Machines{sameAs: map[string]string{}}
	for _, rec := range recordings {
		for _, side := range rec.Sides {
			clues := cluesTo(rec, side)
			for _, clue := range clues[1:] {
				if from, to := m.root(clue), m.root(clues[0]); from != to {
					m.sameAs[from] = to
				}
			}
		}
	}
	return m
}

// Of names the machine of one of the recordings' sides.
func (m Machines) Of(rec *Recording, side Side) string { return m.root(cluesTo(rec, side)[0]) }

func (m Machines) root(clue string) string {
	for m.sameAs[clue] != "" {
		clue = m.sameAs[clue]
	}
	return clue
}

// HostOf names a side's host as the user knows it. Several hosts can be on one machine, as containers are.
func (r *Recording) HostOf(side Side) string {
	switch node := r.Facts[side.Name][facts.K8sNode]; {
	case node != "":
		return "node " + node
	case side.Address != "":
		return "address " + side.Address
	}
	return "side " + side.Name
}

func cluesTo(rec *Recording, side Side) []string {
	clues := []string{rec.HostOf(side)}
	if boot := rec.Facts[side.Name][facts.BootID]; boot != "" {
		clues = append(clues, "boot "+boot)
	}
	return clues
}
