package verify

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/label"
)

// Two episodes are near-duplicates if the vehicles around a receiver at the start of one stand alike at any time in
// the other. That also finds two episodes that were cut from overlapping stretches of one recording.
const (
	alikeWithinM = 0.5
	// With fewer vehicles, independent episodes are alike by chance.
	fewestCompared, mostCompared = 6, 16
	listedDuplicates             = 10
)

// opening is the start of an episode: a receiver and then the vehicles nearest to it.
type opening struct {
	episode  int
	split    string
	vehicles []footprint
}

type footprint struct{ xM, yM, lengthM float64 }

// cell is a square whose side is twice the tolerance, so that a place is alike to places in four cells.
type cell struct{ x, y int }

func footprintOf(v schema.Vehicle) footprint { return footprint{v.CenterM.X, v.CenterM.Y, v.SizeM.X} }

func (f footprint) cell(shiftXM, shiftYM float64) cell {
	return cell{int(math.Floor((f.xM + shiftXM) / (2 * alikeWithinM))), int(math.Floor((f.yM + shiftYM) / (2 * alikeWithinM)))}
}

func (f footprint) nearbyCells() [4]cell {
	const m = alikeWithinM
	return [4]cell{f.cell(-m, -m), f.cell(-m, m), f.cell(m, -m), f.cell(m, m)}
}

func (f footprint) isLike(v schema.Vehicle) bool {
	return math.Abs(f.xM-v.CenterM.X) <= alikeWithinM && math.Abs(f.yM-v.CenterM.Y) <= alikeWithinM &&
		math.Abs(f.lengthM-v.SizeM.X) < 0.01
}

// openings finds episodes by the cells of their receiver and of its nearest neighbour.
type openings map[cell]map[cell][]*opening

// openingOf returns nil for too few vehicles.
func openingOf(s *dataset.Sample, split string) *opening {
	if len(s.Vehicles) < fewestCompared {
		return nil
	}
	start := &opening{episode: s.Episode, split: split}
	distanceM := func(v schema.Vehicle) float64 { return v.CenterM.Sub(s.RxPositionM).Length() }
	nearest := slices.SortedStableFunc(slices.Values(s.Vehicles), func(a, b schema.Vehicle) int {
		return cmp.Compare(distanceM(a), distanceM(b))
	})
	for _, vehicle := range nearest[:min(len(nearest), mostCompared)] {
		start.vehicles = append(start.vehicles, footprintOf(vehicle))
	}
	return start
}

func (o openings) add(start *opening) {
	for _, first := range start.vehicles[0].nearbyCells() {
		if o[first] == nil {
			o[first] = map[cell][]*opening{}
		}
		second := start.vehicles[1].cell(0, 0)
		o[first][second] = append(o[first][second], start)
	}
}

// match returns an episode of another split whose opening is among these vehicles.
func (o openings) match(vehicles []schema.Vehicle, split string) *opening {
	isAbsent := func(f footprint) bool { return !slices.ContainsFunc(vehicles, f.isLike) }
	for _, first := range vehicles {
		bySecond := o[footprintOf(first).cell(0, 0)]
		for i := 0; i < len(vehicles) && bySecond != nil; i++ {
			for _, second := range footprintOf(vehicles[i]).nearbyCells() {
				for _, start := range bySecond[second] {
					if start.split != split && !slices.ContainsFunc(start.vehicles[2:], isAbsent) &&
						!slices.ContainsFunc(start.vehicles[:2], isAbsent) {
						return start
					}
				}
			}
		}
	}
	return nil
}

// checkDuplicates finds traffic that is in two splits, which would let a model be scored on what it was trained on.
// An import keeps its source's splits, and is not checked.
func (c *checker) checkDuplicates(ctx context.Context, shards []dataset.Shard, workers int) error {
	starts := openings{}
	for _, start := range c.starts {
		starts.add(start)
	}
	if len(starts) == 0 {
		return nil
	}
	twins := map[int]*opening{} // by the episode that contains the opening
	var mutex sync.Mutex
	var group errgroup.Group
	group.SetLimit(workers)
	for i := 0; i < len(shards) && ctx.Err() == nil; i++ {
		group.Go(func() error {
			found, err := c.findOpenings(starts, shards[i])
			mutex.Lock()
			defer mutex.Unlock()
			maps.Copy(twins, found)
			return err
		})
	}
	err := cmp.Or(group.Wait(), ctx.Err())
	c.reportDuplicates(twins)
	return err
}

func (c *checker) reportDuplicates(twins map[int]*opening) {
	const remedy = "make the episodes from separate traffic: random departures, a longer traffic.gap, or another recording"
	listed := 0
	for _, episode := range slices.Sorted(maps.Keys(twins)) {
		twin := twins[episode]
		if back := twins[twin.episode]; back != nil && back.episode == episode && twin.episode < episode {
			continue // the pair is listed already
		}
		if listed++; listed > listedDuplicates {
			c.fault("samples", remedy, "and more: %d episodes in all have a near-duplicate in another split", len(twins))
			return
		}
		c.fault("samples", remedy, "episode %d (%s) and episode %d (%s) are near-duplicates: the %d vehicles around a "+
			"receiver stand within %g m of the same places", episode, label.SplitOf(c.data.Seed, episode),
			twin.episode, twin.split, len(twin.vehicles), alikeWithinM)
	}
}

// findOpenings returns, for each of a shard's episodes that has one, the first opening of another split in it.
func (c *checker) findOpenings(starts openings, shard dataset.Shard) (map[int]*opening, error) {
	reader, err := c.data.OpenSamples(shard, "vehicles.center_m", "vehicles.size_m")
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	twins, before, split := map[int]*opening{}, schema.Stamp{Episode: -1}, ""
	for s, err := range reader.All() {
		if err != nil {
			return nil, err
		}
		if s.Episode != before.Episode {
			split = label.SplitOf(c.data.Seed, s.Episode)
		}
		if now := (schema.Stamp{Episode: s.Episode, Snapshot: s.Snapshot}); now != before && twins[s.Episode] == nil {
			if twin := starts.match(s.Vehicles, split); twin != nil {
				twins[s.Episode] = twin
			}
		}
		before = schema.Stamp{Episode: s.Episode, Snapshot: s.Snapshot}
	}
	return twins, nil
}
