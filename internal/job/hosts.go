package job

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/osdelta/osdelta/internal/facts"
	"github.com/osdelta/osdelta/internal/plan"
	"github.com/osdelta/osdelta/internal/record"
)

// pseudonym stands for a host's name in records. It is the same in all of one user's, and tells others nothing.
func (j *job) pseudonym(name string) string {
	if j.salt == "" {
		j.salt = j.State.Salt()
	}
	digest := sha256.Sum256([]byte(j.salt + name))
	return fmt.Sprintf("%x", digest[:6])
}

// recordedSides describes the live sides for the record.
func (j *job) recordedSides() (sides []record.Side) {
	privacy, fleet := j.privacy(), plan.IsFleet(j.Plan.Sides)
	for _, s := range j.Plan.Live() {
		side := record.Side{Name: s.Name, Target: privacy.target(*s.Target), Boots: s.Target.Boots(), Member: s.Member}
		side.Template = privacy.argument(s.Template)
		if address := s.Target.Address(); fleet && address != "" {
			side.Address = j.pseudonym(address)
		}
		sides = append(sides, side)
	}
	return sides
}

// introduceSides says which side is which, where a made-up name hides the host.
func (j *job) introduceSides() {
	for _, s := range j.Plan.Live() {
		if (!s.Named || s.Host > 0) && namesAHost(*s.Target) && len(j.Plan.Sides) > 1 {
			j.User.Say("%s is %s", s.Name, s.Target)
		}
	}
}

// introduceNode says which node a side has landed on, and returns the name that the record has for that.
func (j *job) introduceNode(side, node string) string {
	if _, known := j.rec.Facts[side]; !known {
		j.User.Say("%s is on node %s", side, node)
	}
	if j.NoRedact {
		return node
	}
	public := j.pseudonym(node)
	j.State.RememberNode(public, node)
	return public
}

// returnToNodes sends the pods of a resumed run to the nodes that they were on.
func (j *job) returnToNodes() {
	for _, s := range j.Plan.Live() {
		if s.Target.Node = j.rec.Facts[s.Name][facts.K8sNode]; !j.NoRedact {
			s.Target.Node = j.State.Node(s.Target.Node)
		}
	}
}

// sideArguments spells one side as a command line takes it, with its hosts and its sweeps.
func sideArguments(p plan.Plan) (args []string) {
	live := p.Live()
	for _, s := range live {
		arg := cmp.Or(s.Template, s.Target.String())
		if s.Host > 0 {
			arg = "after=" + arg
		}
		if s.At == live[0].At && s.Target.Replica == 0 {
			args = append(args, arg)
		}
	}
	for _, s := range p.SideSweeps() {
		args = append(args, "--sweep", s.String())
	}
	return args
}
