package label

import (
	"cmp"
	"slices"
	"strings"

	"beamloom/scenarios"
	"beamloom/schema/dataset"
)

// Changes returns each KEY=VALUE with which label makes one of the dataset's label sets.
func Changes(data *dataset.Dataset, name string) (sets []string, err error) {
	set, err := data.OpenLabelSet(name)
	if err != nil {
		return nil, err
	}
	traced, tracedErr := scenarios.FromResolved(data.Scenario, nil, nil)
	wanted, err := withSettings(data.Scenario, set.Settings)
	if err := cmp.Or(tracedErr, err); err != nil {
		return nil, err
	}
	for _, d := range scenarios.Differences(traced.Resolved(), wanted.Resolved()) {
		sets = append(sets, d.Key+"="+d.After)
	}
	// What is removed goes first, since a key may take another's place.
	slices.SortStableFunc(sets, func(a, b string) int { return strings.Count(b, "=null") - strings.Count(a, "=null") })
	return sets, nil
}
