package propagation

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// leastSpreadShare is the part of a cell's power so far that a way must bring in order to be added, and followed on from there.
const leastSpreadShare = 0.004

// sighting is a way that may have a path to a cell, of about the lead's power.
type sighting struct {
	lead
	name wayName
	cell int32
	// shot is nil unless a ray has seen it.
	shot *shot
}

// wayName is a hash of a way. It is short, since each cell lists the ways that it has.
type wayName uint32

func (w *way) name() wayName {
	hash := uint64(0)
	for i := range w.count {
		hash = (hash ^ hash>>29 + uint64(w.parts[i])<<8 + uint64(w.kinds[i])) * 0x9e3779b97f4a7c15
	}
	return wayName(hash >> 32)
}

// spread adds the paths of the sighted ways to all cells that can be walked to from where they were seen. Strong ways go
// first, in growing batches, so that weak ones stop early.
func (m *mapper) spread(ctx context.Context, sightings []sighting) error {
	var byWay [][]*sighting
	places := map[way]int{}
	for i := range sightings {
		place, known := places[sightings[i].way]
		if !known {
			place, byWay = len(byWay), append(byWay, nil)
			places[sightings[i].way] = place
		}
		byWay[place] = append(byWay[place], &sightings[i])
	}
	slices.SortStableFunc(byWay, func(a, b []*sighting) int { return cmp.Compare(b[0].power, a[0].power) })
	const firstBatch, largestBatch = 16, 1024
	for size := firstBatch; len(byWay) > 0; size = min(2*size, largestBatch) {
		batch := byWay[:min(size, len(byWay))]
		arrivals := make([][]arrival, len(batch))
		err := share(m.team, len(batch), func(s *search, i int) error {
			arrivals[i] = m.walkers[s.number].walk(ctx, batch[i])
			return ctx.Err()
		})
		if err != nil {
			return err
		}
		for i, seen := range batch {
			worth := 0.0 // the sum of the way's shares of its cells
			for _, a := range arrivals[i] {
				worth += float64(a.Power) / (float64(a.Power) + m.gainOf(int(a.cell)))
				m.add(int(a.cell), a.Ray)
				m.spreadTo[a.cell] = append(m.spreadTo[a.cell], seen[0].name)
			}
			if len(arrivals[i]) > 0 && seen[0].shot != nil {
				for range int(math.Round(2 * math.Sqrt(worth))) {
					m.finds = append(m.finds, *seen[0].shot)
				}
			}
		}
		byWay = byWay[len(batch):]
	}
	return nil
}

// listen empties a search, and sets it to keep the paths that would matter to a cell.
func (m *mapper) listen(s *search, cell int) {
	s.antennas[fromRx].frame.OriginM = m.cells.CentreM(cell)
	s.floor = max(leastSpreadShare*m.gainOf(cell), weakestPath) / s.unitPower
	s.best, s.leads = strongest{paths: s.best.paths[:0], limit: 1}, s.leads[:0]
}

// gainOf is a cell's gain so far, which is at least that over the skyline.
func (m *mapper) gainOf(cell int) float64 { return max(m.Gains[cell], float64(m.skylines[cell].Power)) }
