package propagation

import (
	"context"
	"slices"
)

// walker takes one way at a time from cell to cell, on one goroutine.
type walker struct {
	mapper *mapper
	search *search
	way    *way
	ends   [2]tube
	// solvedAt has each cell's place in solved, where a ray without power means that there is no path worth having.
	visited, solvedAt numberTable
	solved            []Ray
	waiting           []step
}

// step is a cell to try, with the power that the way has beside it.
type step struct {
	cell  int32
	power float32
}

// arrival is a way's path to a cell.
type arrival struct {
	Ray
	cell int32
}

// walk tries a way where it was sighted, and round each cell to which it has a path that is strong enough.
func (w *walker) walk(ctx context.Context, sightings []*sighting) (arrivals []arrival) {
	m, name := w.mapper, sightings[0].name
	w.way, w.solved, w.waiting = &sightings[0].way, w.solved[:0], w.waiting[:0]
	w.visited.clear(m.cells.Cells())
	w.solvedAt.clear(m.cells.Cells())
	wait := func(cell int32, power float32) {
		if w.visited.get(cell) < 0 && m.open[cell] && !slices.Contains(m.spreadTo[cell], name) {
			w.waiting = append(w.waiting, step{cell, power})
		}
		w.visited.set(cell, 0)
	}
	for _, seen := range sightings {
		if seen.shot == nil || seen.power >= leastSightedShare*m.gainOf(int(seen.cell)) {
			wait(seen.cell, float32(seen.power))
		}
	}
	for next := 0; next < len(w.waiting) && ctx.Err() == nil; next++ {
		cell := int(w.waiting[next].cell)
		if ray := w.estimate(cell, float64(w.waiting[next].power), name); ray.Power > 0 && float64(ray.Power) >= leastSpreadShare*m.gainOf(cell) {
			arrivals = append(arrivals, arrival{ray, int32(cell)})
			for other := range m.cells.Around(cell, 1) {
				wait(int32(other), ray.Power)
			}
		}
	}
	return arrivals
}

// estimate lets one cell stand for a block, where the way is expected to bring only a small part of the power. Each way has
// blocks of its own, so that their errors do not add up.
func (w *walker) estimate(cell int, expected float64, name wayName) Ray {
	const smallShare, smallSideM, tinyShare, tinySideM, mostCells = 0.1, 3.0, 0.02, 5.0, 8
	m := w.mapper
	mostPower, sideM := smallShare*m.gainOf(cell), smallSideM
	if expected < tinyShare*m.gainOf(cell) {
		sideM = tinySideM
	}
	if side := min(int(sideM/m.cells.CellM), mostCells); expected < mostPower && side > 1 {
		if middle := m.cells.MiddleOf(cell, side, int(name>>8)); m.open[middle] {
			if ray := w.solve(middle); float64(ray.Power) < mostPower {
				return ray
			}
		}
	}
	return w.solve(cell)
}

func (w *walker) solve(cell int) Ray {
	if w.solvedAt.get(int32(cell)) < 0 {
		w.solvedAt.set(int32(cell), int32(len(w.solved)))
		w.solved = append(w.solved, w.try(w.way, cell))
	}
	return w.solved[w.solvedAt.get(int32(cell))]
}

// try returns a way's path to a cell. It has no power unless it is worth having.
func (w *walker) try(way *way, cell int) Ray {
	m, s := w.mapper, w.search
	m.listen(s, cell)
	if s.multipleEdges {
		if s.route.follow(s, way) && s.route.mayLieOnFaces(s.moment) { // which is where most ways end
			s.consider()
		}
	} else { // the field of a lone edge needs the images of both ends
		w.ends[fromTx].Camera.ApexM, w.ends[fromRx].Camera.ApexM = s.antennas[fromTx].frame.OriginM, s.antennas[fromRx].frame.OriginM
		s.tryLead(&lead{way: *way}, [2][]tube{w.ends[:1], w.ends[1:]})
	}
	if len(s.best.paths) == 0 {
		return Ray{}
	}
	return m.rayOf(s, cell, s.best.paths[0])
}
