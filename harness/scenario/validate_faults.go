package scenario

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chaoslock/chaoslock/faults"
)

func (s Scenario) validateFaults() error {
	for i, f := range s.Faults {
		path := fmt.Sprintf("faults.%d", i)
		if err := oneOf(s, path+".do", "fault", f.Do, faults.KindNames()...); err != nil {
			return err
		}
		kind, _ := f.Kind()
		client, onClient := ClientTarget(f.On)
		switch {
		case f.Name != "" && slices.IndexFunc(s.Faults, func(g faults.Fault) bool { return g.Name == f.Name }) < i:
			return s.errorf(path+".name", "two faults are named %q", f.Name)
		case onClient && client >= s.Workload.Clients:
			return s.ErrorAt(path+".on", s.noClient(client))
		case kind.TakesBy && f.By == 0:
			return s.errorf(path+".by", "a %s needs `by`, as in by: 5s", f.Do)
		case !kind.TakesBy && f.By != 0:
			return s.errorf(path+".by", "a %s takes no `by`", f.Do)
		case !kind.TakesDirection && f.Direction != "":
			return s.errorf(path+".direction", "a %s takes no `direction`", f.Do)
		case f.For > 0 && f.Until != nil:
			return s.errorf(path+".until", "a fault heals by one of `for` and `until`, not both")
		case f.Heals() && kind.HealNeeds == 0:
			return s.errorf(path, "a %s is over at once, so it takes no `for` or `until`", f.Do)
		}
		err := cmp.Or(
			oneOf(s, path+".direction", "direction", cmp.Or(f.Direction, faults.Both), faults.Both, faults.Requests, faults.Replies),
			s.validateTrigger(path+".when", f.When),
			s.validateTrigger(path+".until", f.Until),
		)
		if err != nil {
			return err
		}
	}
	return nil
}

func (s Scenario) validateTrigger(path string, t *faults.Trigger) error {
	if t == nil {
		return nil
	}
	given := slices.DeleteFunc([]string{t.Before, t.After, t.Fault, t.Healed}, func(name string) bool { return name == "" })
	switch {
	case len(given) != 1:
		return s.errorf(path, "a trigger needs one of `before`, `after`, `fault` and `healed`, as in {client: 0, after: acquire}")
	case t.Nth < 0:
		return s.errorf(path+".nth", "nth counts from 1")
	case t.Fault != "" || t.Healed != "":
		return s.validateFaultTrigger(path, *t, given[0])
	case t.Client != nil && (*t.Client < 0 || *t.Client >= s.Workload.Clients):
		return s.ErrorAt(path+".client", s.noClient(*t.Client))
	}
	field := path + ".after"
	if t.Before != "" {
		field = path + ".before"
	}
	if err := oneOf(s, field, "step", given[0], append(stepNames(), Try)...); err != nil {
		return err
	}
	for client := range s.Workload.Clients {
		takes := func(step Step) bool { return step.Do == given[0] || step.Do == Acquire && given[0] == Try }
		if (t.Client == nil || *t.Client == client) && slices.ContainsFunc(s.Workload.StepsFor(client), takes) {
			return nil
		}
	}
	return s.errorf(field, "%s never comes: there is no such step", t)
}

func (s Scenario) validateFaultTrigger(path string, t faults.Trigger, name string) error {
	if t.Client != nil || t.Nth > 1 {
		return s.errorf(path, "a trigger on a fault takes no `client` or `nth`")
	}
	var names []string
	for _, f := range s.Faults {
		if f.Name == t.Healed && f.Name != "" && !f.Heals() {
			return s.errorf(path+".healed", "the fault %q never heals; give it `for` or `until`", name)
		}
		if f.Name != "" {
			names = append(names, f.Name)
		}
	}
	return oneOf(s, path, "fault named", name, names...)
}
