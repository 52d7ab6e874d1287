// Package overlap finds episodes whose traffic a model has seen already. It goes by where the vehicles are and by
// nothing else, since seeds, names, numbers and settings may all differ between two copies of the same traffic.
package overlap

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"beamloom/internal/parallel"
	"beamloom/schema/dataset"
	"beamloom/workers/label"
)

// Remedy is for a dataset whose splits repeat each other.
const Remedy = "make the episodes from separate traffic: random departures, a longer traffic.gap, or another recording"

// Part is some splits of a dataset's shards.
type Part struct {
	Data   *dataset.Dataset
	Shards []dataset.Shard
	Splits []string
}

// Repeat says which known episode another repeats.
type Repeat struct {
	Of int
	// Crowded says that many moving vehicles stand alike at one instant. Otherwise a few do so over a longer time.
	Crowded bool
}

// before puts the surer and then the earlier first, so that the result does not depend on the order of reading.
func (r Repeat) before(other Repeat) bool {
	return r.Crowded && !other.Crowded || r.Crowded == other.Crowded && r.Of < other.Of
}

// sought is an episode that is looked for.
type sought struct {
	number int
	// probes counts its snapshots in which something moves, and places the vehicles in all of those.
	probes, places int
}

// enoughSnapshots with several vehicles settle that two episodes overlap. Otherwise half of the shorter one's do.
const enoughSnapshots = 10

// Find returns the episodes of one part that repeat traffic of the known part, by their numbers. The two may be cut
// from a recording at different times and intervals. It finds none in a dataset without positions.
func Find(ctx context.Context, part, known Part) (map[int]Repeat, error) {
	repeats := map[int]Repeat{}
	if !part.Data.Has("rx_position_m") || !known.Data.Has("rx_position_m") {
		return repeats, nil
	}
	// Only what both have can be compared.
	withVehicles := part.Data.Has("vehicles") && known.Data.Has("vehicles")
	probes := &index{few: map[cell][]*probe{}, many: map[cell]*partners{}}
	var mutex sync.Mutex
	err := part.eachShard(ctx, withVehicles, func(episodes [][]snapshot) {
		found := probesOf(episodes, withVehicles)
		mutex.Lock()
		defer mutex.Unlock()
		for _, p := range found {
			probes.add(p)
		}
	})
	if err != nil {
		return nil, err
	}
	err = known.eachShard(ctx, withVehicles, func(episodes [][]snapshot) {
		for _, episode := range episodes {
			found := probes.repeatsOf(episode)
			mutex.Lock()
			for number, repeat := range found {
				if earlier, has := repeats[number]; !has || repeat.before(earlier) {
					repeats[number] = repeat
				}
			}
			mutex.Unlock()
		}
	})
	return repeats, err
}

func probesOf(episodes [][]snapshot, withVehicles bool) (probes []*probe) {
	for e, snapshots := range episodes {
		episode := &sought{number: snapshots[0].episode}
		add := func(vehicles []footprint) {
			if len(vehicles) == 0 {
				return
			}
			// One snapshot of a crowd settles it, so a few will do: both ends, and a stride that meets any other interval.
			turn := episode.probes
			if len(vehicles) < crowd || turn < 5 || turn%7 == 0 || turn == len(snapshots)-1 {
				probes = append(probes, &probe{episode, turn, vehicles})
			}
			episode.probes, episode.places = episode.probes+1, episode.places+len(vehicles)
		}
		for i := 1; i < len(snapshots); i++ {
			if i == 1 {
				add(snapshots[0].telling(snapshots[1].vehicles))
			}
			add(snapshots[i].telling(snapshots[i-1].vehicles))
		}
		// Where nothing moves within an episode, what tells is how it differs from another, or else all that it has.
		// Fixed receivers among unknown vehicles tell nothing.
		if episode.probes == 0 && len(episodes) > 1 {
			add(snapshots[0].telling(episodes[(e+1)%len(episodes)][0].vehicles))
		}
		if episode.probes == 0 && (withVehicles || len(episodes) == 1 && len(snapshots) == 1) {
			add(snapshots[0].telling(nil))
		}
	}
	return probes
}

// repeatsOf returns the sought episodes that repeat a known one.
func (x *index) repeatsOf(known []snapshot) map[int]Repeat {
	repeats, matched, counts := map[int]Repeat{}, map[*probe]bool{}, map[*sought]int{}
	for _, s := range known {
		x.candidates(s.vehicles, func(p *probe) {
			if matched[p] || repeats[p.episode.number].Crowded {
				return
			}
			found := p.compare(s.vehicles)
			if found == unlike {
				return
			}
			matched[p] = true
			counts[p.episode]++
			// One place in common may be where every vehicle enters.
			needed := max((min(p.episode.probes, len(known))+1)/2, min(p.episode.probes, fewestNear))
			if len(p.vehicles) >= fewestNear {
				needed = min(needed, enoughSnapshots)
			}
			if found == crowdAlike || counts[p.episode] >= needed {
				repeats[p.episode.number] = Repeat{s.episode, found == crowdAlike}
			}
		})
	}
	return repeats
}

// eachShard visits the episodes of each shard, on all cores.
func (p Part) eachShard(ctx context.Context, withVehicles bool, visit func(episodes [][]snapshot)) error {
	columns := []string{"rx_position_m"}
	if withVehicles {
		columns = append(columns, "vehicles.center_m", "vehicles.size_m")
	}
	if p.Data.SourceSplits {
		columns = append(columns, "source_split")
	}
	return parallel.Each(ctx, len(p.Shards), func(ctx context.Context) func(int) error {
		return func(shard int) error {
			episodes, err := p.read(ctx, p.Shards[shard], columns)
			if err == nil {
				visit(episodes)
			}
			return err
		}
	})
}

func (p Part) read(ctx context.Context, shard dataset.Shard, columns []string) (episodes [][]snapshot, err error) {
	reader, err := p.Data.OpenSamples(shard, columns...)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	last, dealt, split := dataset.Key{Episode: -1}, -1, ""
	for row, err := range reader.All() {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if p.Data.SourceSplits {
			split = row.SourceSplit
		} else if row.Episode != dealt {
			dealt, split = row.Episode, label.SplitOf(p.Data.Seed, row.Episode)
		}
		if !slices.Contains(p.Splits, split) {
			continue
		}
		if row.Episode != last.Episode {
			episodes = append(episodes, nil)
		}
		snapshots := &episodes[len(episodes)-1]
		if row.Episode != last.Episode || row.Snapshot != last.Snapshot {
			*snapshots, last = append(*snapshots, snapshot{episode: row.Episode}), row.Key
		}
		(*snapshots)[len(*snapshots)-1].add(&row)
	}
	return episodes, nil
}
