package scenarios

import (
	"testing"

	"beamloom/internal/must"
	"beamloom/schema"
)

func TestAGroupInheritsWhatItDoesNotStateAndATypeWinsOverItsClass(t *testing.T) {
	s := must.Get(Load("junction", []string{
		"receivers.groups={vehicle: {array: {spacing: 0.7}, tilt: null}, bus: {array: {elements: [2, 1, 1]}}}", "receivers.tilt=10",
	}, nil))
	for _, c := range []struct {
		vehicle schema.Vehicle
		array   Array
		tiltDeg float64
	}{
		{schema.Vehicle{Type: "Bus"}, Array{[3]int{2, 1, 1}, 0.5}, 10},
		{schema.Vehicle{Type: "unlisted"}, Array{[3]int{4, 4, 1}, 0.7}, 0},
		{schema.Vehicle{Type: "walker", Class: schema.Pedestrian}, Array{[3]int{4, 4, 1}, 0.5}, 10},
	} {
		for _, read := range []*Scenario{s, must.Get(FromResolved(s.Resolved(), nil, nil))} {
			if got := read.Receivers.DeviceOf(read.Receivers.GroupOf(c.vehicle)); got.Array != c.array || got.TiltDeg != c.tiltDeg {
				t.Errorf("a %s has the array %v, tilted by %g", c.vehicle.Type, got.Array, got.TiltDeg)
			}
		}
	}
}
