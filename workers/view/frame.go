package view

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"beamloom/internal/sketch"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// mostRays keeps a link with thousands of paths quick. The page asks for this many or fewer.
const mostRays = 500

// frame is all that the page shows of one link in one snapshot.
type frame struct {
	TimeS    *float64         `json:"timeS"`
	TxM      *point           `json:"txM"`
	RxM      *point           `json:"rxM"`
	Blocker  string           `json:"blocker"`
	Vehicles []vehicleOutline `json:"vehicles"`
	// Signals says what each of the place's shows, and Weather describes the episode's.
	Signals []schema.Aspect `json:"signals"`
	Weather string          `json:"weather"`
	Paths   int             `json:"paths"`
	// RaysShare is the share of the paths' summed power that is in the rays.
	RaysShare float64   `json:"raysShare"`
	Rays      []ray     `json:"rays"`
	Cameras   []picture `json:"cameras"`
	Clouds    []cloud   `json:"clouds"`
	Blips     []blip    `json:"blips"`
	Fix       *fix      `json:"fix"`
	Pairs     *pairMap  `json:"pairs"`
}

type ray struct {
	GainDB       float64   `json:"gainDB"`
	DelayS       float64   `json:"delayS"`
	Interactions string    `json:"interactions"`
	LinesM       [][]point `json:"linesM"`
}

// frame takes the row that a track gave for the snapshot.
func (c *catalog) frame(ctx context.Context, query url.Values, r *reply) (any, error) {
	s, err := c.selectFrom(query)
	if err != nil {
		return nil, err
	}
	number, err := wholeNumber(query, "row")
	if err != nil {
		return nil, err
	}
	rays := mostRays
	if query.Has("rays") {
		rays, err = wholeNumber(query, "rays")
		if err != nil {
			return nil, err
		}
	}
	sample, err := c.readSample(s, number)
	if err != nil {
		return nil, err
	}
	if c.Has(dataset.DetectionsColumn) {
		if err := c.adoptDetections(sample); err != nil {
			return nil, err
		}
	}
	f := frame{Blocker: sample.Blocker, Vehicles: each(sample.Vehicles, c.place().outlineVehicle), Paths: len(sample.Paths)}
	f.Signals, f.Weather = sample.Aspects, sample.Weather.Words()
	if c.Has("time_s") {
		f.TimeS = &sample.TimeS
	}
	paths := sample.Paths[:min(len(sample.Paths), rays, mostRays)]
	if total := summedPower(sample.Paths); total > 0 {
		f.RaysShare = summedPower(paths) / total
	}
	raysM := make([][][]schema.Vec3, len(paths))
	if c.hasPositions() {
		f.TxM, f.RxM = new(sample.TxPositionM.Array()), new(sample.RxPositionM.Array())
		raysM = each(paths, func(path schema.Path) [][]schema.Vec3 { return sketch.RayLines(sample, path) })
	}
	f.Rays = make([]ray, len(paths))
	for i, path := range paths {
		f.Rays[i] = ray{gainDB(path), path.DelayS, path.Interactions, each(raysM[i], points)}
	}
	f.Cameras = c.pictures(sample, raysM, r)
	f.Blips, f.Fix = []blip{}, c.fixOf(sample)
	if err := c.addRadars(&f, sample, r); err != nil {
		return nil, err
	}
	f.Clouds, err = c.clouds(sample, query.Has("coarse"), r)
	if err != nil {
		return nil, err
	}
	if s.labels != nil && s.labels.From != dataset.NoRadio {
		f.Pairs, err = c.mapPairs(ctx, s, number, sample, query, r)
	}
	return f, err
}

func summedPower(paths []schema.Path) (power float64) {
	for i := range paths {
		power += paths[i].Power()
	}
	return power
}

func (c *catalog) readSample(s selection, number int) (*dataset.Sample, error) {
	shown := slices.DeleteFunc(c.Columns(), func(column string) bool {
		return strings.HasPrefix(column, "depth_") || strings.HasPrefix(column, "mask_")
	})
	view, err := c.inBandOf(s)
	if err != nil {
		return nil, err
	}
	samples, err := view.OpenSamples(s.shard, shown...)
	if err != nil {
		return nil, err
	}
	defer samples.Close()
	if number < samples.Len() {
		if sample, err := samples.Row(number); err != nil || sample.Episode == s.episode {
			return &sample, cmp.Or(err, s.checkGroup(&sample))
		}
	}
	return nil, schema.BadInput("episode %d has no row %d", s.episode, number)
}
