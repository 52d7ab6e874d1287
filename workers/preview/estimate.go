package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"beamloom/internal/sketch"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/simulate"
)

const (
	// trialTime is how long each worker keeps starting episodes.
	trialTime = 350 * time.Millisecond
	// snapshotsTried is how many of an episode's snapshots are simulated.
	snapshotsTried = 3
	mostEpisodes   = 100
	// labelBytes is a row of a label set, most of it the ten best rates.
	labelBytes = 120
)

// Estimate is the cost of generating the whole scenario on this machine, scaled up from a few snapshots.
type Estimate struct {
	Episodes int     `json:"episodes"`
	Links    int     `json:"links"`
	Bytes    int64   `json:"bytes"`
	Seconds  float64 `json:"seconds"`
	Workers  int     `json:"workers"`
	// SnapshotsTried is how many the estimate rests on.
	SnapshotsTried int `json:"snapshots_tried"`
}

func (e *Estimate) String() string {
	return fmt.Sprintf("%d episodes, about %d links: about %s with %s, and %s on disk",
		e.Episodes, int(twoDigits(float64(e.Links))), duration(e.Seconds), counted(e.Workers, "worker"), size(e.Bytes))
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}

// twoDigits rounds off what an estimate cannot know.
func twoDigits(value float64) float64 {
	step := math.Pow(10, max(0, math.Floor(math.Log10(max(value, 1)))-1))
	return math.Round(value/step) * step
}

func duration(seconds float64) string {
	switch {
	case seconds < 100:
		return fmt.Sprintf("%.0f s", max(seconds, 1))
	case seconds < 100*60:
		return fmt.Sprintf("%.0f min", seconds/60)
	}
	return fmt.Sprintf("%.1f h", seconds/3600)
}

func size(bytes int64) string {
	if bytes < 1e9 {
		return fmt.Sprintf("%.0f MB", twoDigits(max(float64(bytes)/1e6, 1)))
	}
	return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
}

// trial adds up what was tried. Its times are those of one worker.
type trial struct {
	episodes, snapshots, observed int
	trafficS, observingS          float64
	rows                          []dataset.Sample
}

// observe simulates some snapshots of an episode.
func (t *trial) observe(ctx context.Context, simulator *simulate.Simulator, episode schema.Episode, numbers []int) error {
	chosen := schema.Episode{Number: episode.Number}
	for _, number := range numbers {
		chosen.Snapshots = append(chosen.Snapshots, episode.Snapshots[number])
	}
	start := time.Now()
	err := simulator.Observe(ctx, chosen, func(row dataset.Sample) error {
		t.rows = append(t.rows, row)
		return nil
	})
	t.observed, t.observingS = t.observed+len(numbers), t.observingS+time.Since(start).Seconds()
	return err
}

// tryEpisode simulates an episode's traffic, and a few snapshots spread over it.
func (t *trial) tryEpisode(ctx context.Context, simulator *simulate.Simulator, number int) error {
	start := time.Now()
	episode, err := simulator.Traffic(ctx, number)
	if err != nil {
		return fmt.Errorf("episode %d: %w", number, err)
	}
	count := len(episode.Snapshots)
	t.episodes, t.snapshots, t.trafficS = t.episodes+1, t.snapshots+count, t.trafficS+time.Since(start).Seconds()
	numbers := make([]int, min(count, snapshotsTried))
	for i := range numbers {
		numbers[i] = (2*i + 1) * count / (2 * len(numbers))
	}
	// A worker first prepares what its stations' sensors see of the empty street, which a run does only once.
	onStation := func(s schema.Sensor) bool { return s.Station != "" }
	if t.episodes == 1 && count > 0 && slices.ContainsFunc(simulator.Scenario.SensorList(), onStation) {
		if err := new(trial).observe(ctx, simulator, episode, []int{count / 2}); err != nil {
			return err
		}
	}
	return t.observe(ctx, simulator, episode, numbers)
}

// trialsAtOnce keeps a preview with large cameras near a gigabyte, however many cores there are.
func trialsAtOnce(sensors []schema.Sensor) int {
	const mostPixels = 40e6
	pixels := 1
	for _, camera := range sketch.CamerasInTurn(sensors) {
		pixels += camera.Camera.Width * camera.Camera.Height
		if camera.Camera.Natural { // which takes three times the memory
			pixels += 2 * camera.Camera.Width * camera.Camera.Height
		}
	}
	return max(1, mostPixels/pixels)
}

// estimate tries episodes side by side, as a run would. The first snapshot's time includes warming up, so it counts
// only if it was so slow that the user should not wait for another.
func estimate(ctx context.Context, simulator *simulate.Simulator, first trial, episodes, workers int) (*Estimate, error) {
	const slowS = 2
	cores := runtime.GOMAXPROCS(0)
	workers = min(cmp.Or(workers, cores), cmp.Or(simulator.Concurrency(), episodes), episodes)
	trials := []trial{first}
	if first.trafficS+first.observingS < slowS {
		trials = make([]trial, min(workers, cores, trialsAtOnce(simulator.Scenario.SensorList())))
		group, ctx := errgroup.WithContext(ctx)
		var next atomic.Int64
		start := time.Now()
		for i := range trials {
			group.Go(func() (err error) {
				for err == nil && (trials[i].episodes == 0 || time.Since(start) < trialTime) {
					number := int(next.Add(1) - 1)
					if number >= min(episodes, mostEpisodes) {
						break
					}
					err = trials[i].tryEpisode(ctx, simulator, number)
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
	}
	var sum trial
	for _, t := range trials {
		sum = trial{sum.episodes + t.episodes, sum.snapshots + t.snapshots, sum.observed + t.observed,
			sum.trafficS + t.trafficS, sum.observingS + t.observingS, append(sum.rows, t.rows...)}
	}
	shard, err := measureShard(&simulator.Scenario, sum.rows)
	if err != nil {
		return nil, err
	}
	perEpisode := float64(episodes) / float64(sum.episodes)
	perObserved := perEpisode * float64(sum.snapshots) / float64(sum.observed)
	links, shards := perObserved*float64(len(sum.rows)), (episodes-1)/simulator.Scenario.ShardEpisodes+1
	return &Estimate{
		Episodes: episodes, Links: int(math.Round(links)), Workers: workers, SnapshotsTried: sum.observed,
		Bytes:   int64(perObserved*float64(shard.rowsBytes)+links*labelBytes) + int64(shards)*shard.emptyBytes,
		Seconds: (perEpisode*sum.trafficS + perObserved*(sum.observingS+shard.writingS)) / float64(workers),
	}, nil
}

type shardCost struct {
	emptyBytes, rowsBytes int64
	writingS              float64
}

// measureShard writes the rows into a scratch dataset, and beside them a shard without any.
func measureShard(scenario *scenarios.Scenario, rows []dataset.Sample) (cost shardCost, err error) {
	dir, err := os.MkdirTemp("", "beamloom-preview-")
	if err != nil {
		return cost, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	scratch, err := dataset.Create(dir, dataset.Manifest{Episodes: 2, ShardEpisodes: 1, Sensors: scenario.SensorList(), BandsHz: scenario.BandsHz()})
	if err != nil {
		return cost, err
	}
	cost.emptyBytes, _, err = writeShard(scratch, 0, nil)
	if err != nil {
		return cost, err
	}
	cost.rowsBytes, cost.writingS, err = writeShard(scratch, 1, rows)
	cost.rowsBytes -= cost.emptyBytes
	return cost, err
}

// writeShard files the rows under one episode. Its time leaves out the wait for the disk, which a run overlaps.
func writeShard(scratch *dataset.Dataset, episode int, rows []dataset.Sample) (bytes int64, seconds float64, err error) {
	shard := dataset.Shard{First: episode, Last: episode}
	writer, err := scratch.WriteSamples(shard)
	if err != nil {
		return 0, 0, err
	}
	defer writer.Abort()
	start, snapshot := time.Now(), 0
	for i, row := range rows {
		if i > 0 && (row.Episode != rows[i-1].Episode || row.Snapshot != rows[i-1].Snapshot) {
			snapshot++
		}
		row.Episode, row.Snapshot = episode, snapshot
		if err := writer.Write(&row); err != nil {
			return 0, 0, err
		}
	}
	seconds = time.Since(start).Seconds()
	if err := writer.Commit(); err != nil {
		return 0, 0, err
	}
	summary, err := scratch.Summarize(shard)
	return summary.Bytes, seconds, err
}
