package learn

import (
	"math"
	"slices"
	"testing"

	"beamloom/internal/must"
	"github.com/google/go-cmp/cmp"

	"beamloom/schema"
)

func encode(name string, o *Observation) []float32 {
	feature := must.Get(must.Get(NewDesign(name, nil)).Feature(paperSite(0, 3)))
	row := make([]float32, feature.Size)
	feature.Encode(o, row)
	return row
}

func TestBoxVoteFindsTheMirrorPathOffABusEnd(t *testing.T) {
	// The bus's rear is the plane x = 10, so the receiver's image is at (20, -20) and both legs run at 45 degrees.
	bus := schema.Vehicle{CenterM: schema.V(10+busM.X/2, -10, -1), SizeM: busM, YawRad: math.Pi}
	van := schema.Vehicle{CenterM: schema.V(5, -15, -1), SizeM: vanM}
	o := &Observation{PositionM: schema.V(0, -20, 0), Vehicles: []schema.Vehicle{bus}}
	const voters, leg = 10, 2 + 2*angleOctaves
	mirror := func(voter int) []float32 {
		end := rowOf(encode("boxvote", o)[ownSize+voters:], voter, boxSize)[boxSize-2*mirrorSize:]
		return []float32{end[0], end[1], end[4], end[5], end[4+leg], end[5+leg], end[mirrorSize]}
	}
	want := []float32{1, float32(squash(busM.Y)), 1, 0.5, 1, 0.5, 0}
	if diff := cmp.Diff(want, mirror(0), nearly); diff != "" {
		t.Error(diff)
	}
	o.Vehicles, want[4] = append(o.Vehicles, van), -1
	if diff := cmp.Diff(want, mirror(1), nearly); diff != "" {
		t.Errorf("the nearer van must vote first, and cut the receiver's leg: %s", diff)
	}
}

func TestTheOrderOfVehiclesChangesNoFeature(t *testing.T) {
	vehicles := []schema.Vehicle{
		{CenterM: schema.V(-3, -13.5, -1.8), SizeM: vanM}, {CenterM: schema.V(-9, -13.5, -2.2), SizeM: carM},
		{CenterM: schema.V(-22, -13.5, -1.3), SizeM: busM},
	}
	for _, name := range designNames() {
		o := &Observation{PositionM: schema.V(-10, -17, -1.4), Vehicles: slices.Clone(vehicles)}
		want := encode(name, o)
		slices.Reverse(o.Vehicles)
		if diff := cmp.Diff(want, encode(name, o), nearly); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestSABAListsTheNearestOfEachLaneAndHeight(t *testing.T) {
	halfM := span(paperSite(0, 0).AlongM) / 2
	o := &Observation{PositionM: schema.V(-10, -17, -1.4)}
	for _, aheadM := range []float64{30, -6, 12, -20} {
		o.Vehicles = append(o.Vehicles, schema.Vehicle{CenterM: o.PositionM.Add(schema.V(aheadM, 3.5, 0)), SizeM: vanM})
	}
	want := slices.Repeat([]float32{1, 0}, 14*3)
	put(want[9*6:], -2/halfM, 3.5/3/halfM, 4/halfM, 3.5/3/halfM, -20/3.0/halfM, 3.5/3/halfM)
	if diff := cmp.Diff(want, encode("saba", o)[2:], nearly); diff != "" {
		t.Error(diff)
	}
}
