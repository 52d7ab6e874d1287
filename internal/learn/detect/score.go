package detect

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"beamloom/schema"
)

const (
	// MatchM is how near, over the ground, a box's centre must be to a vehicle's to count as finding it.
	MatchM = 2
	// NearM bounds the vehicles that matter most to the radio.
	NearM = 35
	// ClearPixels is how much of a vehicle the cameras must show, all together, for it to count as clearly seen.
	ClearPixels = 100
)

var bandEdgesM = []float64{0, 10, 20, NearM, RangeM}

// Scores compare merged detections with the vehicles of which any camera shows at least one pixel.
type Scores struct {
	Snapshots int `json:"snapshots"`
	// All covers the vehicles within RangeM of the carrier, and Near those within NearM.
	All        Quality   `json:"all"`
	Near       Quality   `json:"near"`
	ByDistance []Quality `json:"by_distance"`
	// ByType divides Near.
	ByType []Quality `json:"by_type"`
}

// Quality is the score of a group of vehicles. A box that finds a vehicle is in that vehicle's group. The errors are
// those of such boxes, and a share of nothing is 0.
type Quality struct {
	Name      string  `json:"name"`
	Vehicles  int     `json:"vehicles"`
	Boxes     int     `json:"boxes"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	// ClearRecall is the recall of the vehicles that show ClearPixels or more.
	ClearRecall float64 `json:"clear_recall"`
	// RightType is the share of the vehicles found whose type is right.
	RightType float64 `json:"right_type"`
	// PositionM is the distance between the centres, and AcrossM its part across the vehicle.
	PositionM Errors `json:"position_error_m"`
	AcrossM   Errors `json:"across_error_m"`
	// SizeM is the largest error of length, width and height.
	SizeM Errors `json:"size_error_m"`
	// YawDeg is the angle between the long axes, since a box is the same from both ends.
	YawDeg Errors `json:"yaw_error_deg"`
}

// Errors sums up absolute errors.
type Errors struct {
	Median float64 `json:"median"`
	Mean   float64 `json:"mean"`
}

// outcome is a vehicle, a box, or a vehicle with its box.
type outcome struct {
	kind                           string
	rangeM                         float32
	vehicle, box, clear, rightType bool
	errors                         [4]float32
}

// Scorer gathers snapshots. Its zero value is ready.
type Scorer struct {
	snapshots int
	outcomes  []outcome
}

// Add takes one snapshot: each camera's true boxes, and what Merge returned. The nearest pairs are matched first.
func (s *Scorer) Add(cameras []schema.Sensor, truths [][]schema.Box, found []Found) {
	var vehicles, boxes []schema.Box
	for camera, seen := range truths {
		l := newLens(cameras[camera])
		for _, box := range seen {
			if at := slices.IndexFunc(vehicles, func(v schema.Box) bool { return v.ID == box.ID }); at >= 0 {
				vehicles[at].VisiblePixels += box.VisiblePixels
			} else {
				vehicles = append(vehicles, l.toRoof(box))
			}
		}
	}
	for _, f := range found {
		if !f.Duplicate {
			boxes = append(boxes, f.OnRoof(cameras))
		}
	}
	s.snapshots++
	partners := match(vehicles, boxes)
	rangeM := func(box *schema.Box) float32 { return float32(groundDistanceM(box.CenterM, schema.Vec3{})) }
	for i := range vehicles {
		v := &vehicles[i]
		o := outcome{kind: v.Type, rangeM: rangeM(v), vehicle: true, clear: v.VisiblePixels >= ClearPixels}
		if partners[i] >= 0 {
			box := &boxes[partners[i]]
			offsetM, growthM := frameOf(v).LocalPoint(box.CenterM), box.SizeM.Sub(v.SizeM)
			o.box, o.rightType, o.errors = true, box.Type == v.Type, [4]float32{
				float32(offsetM.Length()), float32(math.Abs(offsetM.Y)),
				float32(max(math.Abs(growthM.X), math.Abs(growthM.Y), math.Abs(growthM.Z))),
				float32(math.Abs(math.Remainder(box.YawRad-v.YawRad, math.Pi)) * 180 / math.Pi),
			}
		}
		s.outcomes = append(s.outcomes, o)
	}
	for i := range boxes {
		if !slices.Contains(partners, i) {
			s.outcomes = append(s.outcomes, outcome{kind: boxes[i].Type, rangeM: rangeM(&boxes[i]), box: true})
		}
	}
}

// match returns the index of each vehicle's box, or -1.
func match(vehicles, boxes []schema.Box) []int {
	type pair struct {
		vehicle, box int
		apartM       float64
	}
	var pairs []pair
	for i := range vehicles {
		for j := range boxes {
			if apartM := groundDistanceM(vehicles[i].CenterM, boxes[j].CenterM); apartM <= MatchM {
				pairs = append(pairs, pair{i, j, apartM})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.apartM, b.apartM) })
	partners := slices.Repeat([]int{-1}, len(vehicles))
	for _, p := range pairs {
		if partners[p.vehicle] < 0 && !slices.Contains(partners, p.box) {
			partners[p.vehicle] = p.box
		}
	}
	return partners
}

// Scores sums up the snapshots so far.
func (s *Scorer) Scores() *Scores {
	band := func(fromM, toM float64) Quality {
		return s.quality(fmt.Sprintf("%g to %g m", fromM, toM), func(o *outcome) bool {
			return float64(o.rangeM) >= fromM && float64(o.rangeM) < toM
		})
	}
	scores := &Scores{Snapshots: s.snapshots, All: band(0, RangeM), Near: band(0, NearM)}
	for i, toM := range bandEdgesM[1:] {
		scores.ByDistance = append(scores.ByDistance, band(bandEdgesM[i], toM))
	}
	kinds := map[string]bool{}
	for _, o := range s.outcomes {
		kinds[o.kind] = true
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		scores.ByType = append(scores.ByType,
			s.quality(kind, func(o *outcome) bool { return o.kind == kind && o.rangeM < NearM }))
	}
	return scores
}

func (s *Scorer) quality(name string, includes func(*outcome) bool) Quality {
	q := Quality{Name: name}
	var found, clearly, foundClearly, rightType int
	var errors [4][]float32
	count := func(counter *int, counts bool) {
		if counts {
			*counter++
		}
	}
	for i := range s.outcomes {
		if o := &s.outcomes[i]; includes(o) {
			count(&q.Vehicles, o.vehicle)
			count(&q.Boxes, o.box)
			count(&found, o.vehicle && o.box)
			count(&clearly, o.clear)
			count(&foundClearly, o.clear && o.box)
			count(&rightType, o.rightType)
			for j := 0; j < len(errors) && o.vehicle && o.box; j++ {
				errors[j] = append(errors[j], o.errors[j])
			}
		}
	}
	share := func(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
	q.Precision, q.Recall = share(found, q.Boxes), share(found, q.Vehicles)
	q.ClearRecall, q.RightType = share(foundClearly, clearly), share(rightType, found)
	q.PositionM, q.AcrossM, q.SizeM, q.YawDeg = sumUp(errors[0]), sumUp(errors[1]), sumUp(errors[2]), sumUp(errors[3])
	return q
}

func sumUp(errors []float32) (e Errors) {
	if len(errors) == 0 {
		return e
	}
	slices.Sort(errors)
	for _, value := range errors {
		e.Mean += float64(value) / float64(len(errors))
	}
	e.Median = float64(errors[(len(errors)-1)/2]+errors[len(errors)/2]) / 2
	return e
}
