package dataset

import (
	"maps"
	"math"
	"reflect"
	"slices"
)

// SameBeams reports whether every pair's number means the same beams in both recipes.
func (r *Recipe) SameBeams(other *Recipe) bool {
	return sameCodebook(r.Receiver, other.Receiver) && maps.EqualFunc(r.Stations, other.Stations, sameCodebook)
}

// sameCodebook allows for the last digits, which differ between classes of CPU.
func sameCodebook(a, b Codebook) bool {
	near := func(x, y [2]float64) bool { return math.Hypot(x[0]-y[0], x[1]-y[1]) < 1e-9 }
	return a.Elements == b.Elements && a.SpacingWavelengths == b.SpacingWavelengths && reflect.DeepEqual(a.Measured, b.Measured) &&
		near([2]float64{a.YawOffsetRad, a.TiltRad}, [2]float64{b.YawOffsetRad, b.TiltRad}) &&
		slices.EqualFunc(a.Weights, b.Weights, func(v, w [][2]float64) bool { return slices.EqualFunc(v, w, near) })
}
