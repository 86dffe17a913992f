package plan

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// numberHosts makes the targets that share a name the hosts of one side: NAME#1, NAME#2 and so on.
func numberHosts(given []Side) (sides []Side, err error) {
	for _, name := range Groups(given) {
		hosts := slices.DeleteFunc(slices.Clone(given), func(s Side) bool { return s.Name != name })
		if err := checkDistinct(hosts); err != nil {
			return nil, err
		}
		hosts = withReplicas(hosts)
		for i, host := range hosts {
			if len(hosts) > 1 {
				host.Of, host.Host = name, i+1
				host.Name += "#" + strconv.Itoa(i+1)
			}
			sides = append(sides, host)
		}
	}
	for i, s := range sides {
		if slices.ContainsFunc(sides[:i], func(earlier Side) bool { return earlier.Name == s.Name }) {
			return nil, fmt.Errorf("%q names both a side and another side's host: rename the side", s.Name)
		}
	}
	return sides, nil
}

// withReplicas repeats each target for its nodes=.
func withReplicas(given []Side) (hosts []Side) {
	for _, host := range given {
		hosts = append(hosts, host)
		for replica := 1; host.Target != nil && replica < host.Target.Nodes; replica++ {
			host.Target = new(*host.Target)
			host.Target.Replica = replica
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// checkDistinct passes over command prefixes, each of which may reach a new place every time.
func checkDistinct(hosts []Side) error {
	for i, s := range hosts {
		isEqual := func(earlier Side) bool { return reflect.DeepEqual(earlier.Target, s.Target) }
		if i > 0 && s.Target.Kind != Exec && slices.ContainsFunc(hosts[:i], isEqual) {
			return fmt.Errorf("two sides are named %q and are both %s, which is one host: rename one", s.Name, s.Target)
		}
	}
	return nil
}

// Address is equal for two targets that name one host. It is empty for those that name none.
func (t Target) Address() string {
	if t.Kind == Exec {
		return strings.Join(t.Prefix, " ")
	}
	if t.Host == "" {
		return ""
	}
	return t.Host[strings.LastIndex(t.Host, "@")+1:] + " " + t.Config
}
