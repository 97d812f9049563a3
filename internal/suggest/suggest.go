// Package suggest words the error for a name that does not exist.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Unknown returns an error such as: no fault "dely"; did you mean "delay"?
// If no known name is near, it lists them all.
func Unknown[S ~string](what string, name S, known []S) error {
	const longest = 64
	if len(name) > longest {
		name = name[:longest] + "…"
	}
	nearest, distance := "", len(name)/3+2
	names := make([]string, len(known))
	for i, k := range known {
		names[i] = string(k)
		if d := levenshtein.ComputeDistance(strings.ToLower(string(name)), names[i]); d < distance && d < len(name) {
			nearest, distance = names[i], d
		}
	}
	switch {
	case nearest != "":
		return fmt.Errorf("no %s %q; did you mean %q?", what, name, nearest) //nolint:staticcheck // it is a question
	case len(names) == 0:
		return fmt.Errorf("no %s %q", what, name)
	case name == "":
		return fmt.Errorf("the %s is missing; choose from %s", what, strings.Join(names, ", "))
	}
	return fmt.Errorf("no %s %q; choose from %s", what, name, strings.Join(names, ", "))
}
