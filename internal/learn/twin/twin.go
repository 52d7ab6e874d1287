// Package twin picks beams without learning them: it puts the vehicles that a receiver has seen into its map, and
// traces the result with our own tracer.
//
// What the receiver knows is uncertain, so it traces several worlds that all fit it. lanes.go and tracker.go make that
// knowledge as sharp as they can, rank.go picks the pairs, and hold.go says how long one will last.
package twin

import (
	"context"
	"math/rand/v2"

	"beamloom/internal/beams"
	"beamloom/internal/propagation"
	"beamloom/internal/scene"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// Options say how much a twin trusts what it is told, and how hard it works.
type Options struct {
	// Worlds is how many are traced for each link.
	Worlds      int `yaml:"worlds" json:"worlds" min:"1" max:"1024"`
	Reflections int `yaml:"reflections" json:"reflections" min:"0" max:"10"`
	// BoxError is the deviation of a box's distance, as a share of it.
	BoxError float64 `yaml:"box_error" json:"box_error" min:"0" max:"1"`
	// PositionErrorM is the deviation that the worlds allow for in the receiver's own position.
	PositionErrorM float64 `yaml:"position_error" json:"position_error" unit:"m" min:"0" max:"100"`
	// Lanes takes a vehicle that is nearly in the middle of a lane, and nearly straight, to be so.
	Lanes bool `yaml:"lanes" json:"lanes"`
	// Memory is for how many snapshots a vehicle is remembered after it was last seen.
	Memory int    `yaml:"memory" json:"memory" min:"0" max:"1000"`
	Seed   uint64 `yaml:"seed" json:"seed"`
}

// Map is what a receiver knows before it sets off.
type Map struct {
	Scene *schema.Scene
	Road  *schema.Road // nil if there is none
	Radio schema.RadioSettings
	// Recipe has the codebooks.
	Recipe    *dataset.Recipe
	IntervalS float64
}

// Sight is what a receiver knows of one instant, in the world's frame.
type Sight struct {
	dataset.Key
	schema.Link
	Own    schema.Vehicle
	Others []schema.Vehicle
}

// Twin is safe for concurrent use.
type Twin struct {
	Options
	geometry  *scene.Geometry
	tracer    *propagation.Tracer
	lanes     *lanes
	rater     *beams.Rater
	intervalS float64
}

// New indexes the map.
func New(known Map, options Options) (_ *Twin, err error) {
	t := &Twin{
		Options: options, geometry: scene.New(known.Scene), rater: beams.NewRater(known.Recipe), intervalS: known.IntervalS,
	}
	if options.Lanes && known.Road != nil {
		t.lanes = lanesOf(known.Road)
	}
	// Scattering and the last reflections take most of a tracer's time, and seldom make the strongest path.
	settings := known.Radio
	settings.Reflections, settings.Scattering = min(settings.Reflections, options.Reflections), false
	t.tracer, err = propagation.New(t.geometry, settings)
	return t, err
}

// world is one way that things may be.
type world struct {
	station string
	link    schema.Link
	// vehicles begins with the receiver's own.
	vehicles []schema.Vehicle
}

// draw returns a world that fits the belief, with errors of scale times their deviations.
func (t *Twin) draw(b *belief, scale float64, random *rand.Rand) world {
	stray := func(v *schema.Vehicle, inLane bool, deviationM float64) schema.Vec3 {
		along, across := random.NormFloat64(), random.NormFloat64()
		if inLane {
			across = 0
		}
		return schema.Pose{YawRad: v.YawRad}.Frame().WorldDirection(schema.V(along, across, 0)).Scale(scale * deviationM)
	}
	w := world{b.Station, b.Link, append(make([]schema.Vehicle, 0, 1+len(b.neighbours)), b.Own)}
	for _, n := range b.neighbours {
		n.CenterM = n.CenterM.Add(stray(&n.Vehicle, n.inLane, n.deviationM()))
		if !n.inLane {
			n.YawRad += scale * t.BoxError * random.NormFloat64()
		}
		w.vehicles = append(w.vehicles, n.Vehicle)
	}
	// The receiver measures the others from itself, so its own error moves them all.
	ownM := stray(&b.Own, b.inLane, t.PositionErrorM)
	w.link.Rx.Pose.PositionM = w.link.Rx.Pose.PositionM.Add(ownM)
	for i := range w.vehicles {
		w.vehicles[i].CenterM = w.vehicles[i].CenterM.Add(ownM)
	}
	return w
}

// worlds runs from the likeliest world to ones with twice the deviations, since a detector's errors have long tails.
func (t *Twin) worlds(b *belief) []world {
	random := schema.Random(t.Seed, "worlds of "+b.Receiver, b.Episode, b.Snapshot)
	worlds := make([]world, t.Worlds)
	for i := range worlds {
		worlds[i] = t.draw(b, 2*float64(i)/float64(t.Worlds), random)
	}
	return worlds
}

// advance moves every vehicle on at its velocity.
func (w *world) advance(timeS float64) {
	w.link.Rx.Pose.PositionM = w.link.Rx.Pose.PositionM.AddScaled(w.vehicles[0].VelocityMps, timeS)
	for i := range w.vehicles {
		w.vehicles[i].CenterM = w.vehicles[i].CenterM.AddScaled(w.vehicles[i].VelocityMps, timeS)
	}
}

// trace returns the world's link as a Rater takes it.
func (t *Twin) trace(ctx context.Context, w *world) (*dataset.Sample, error) {
	paths, err := t.tracer.Trace(ctx, w.vehicles, []schema.Link{w.link}, 1)
	if err != nil {
		return nil, err
	}
	return &dataset.Sample{
		Key: dataset.Key{Station: w.station}, TxYawRad: w.link.Tx.Pose.YawRad, RxYawRad: w.link.Rx.Pose.YawRad,
		Paths: paths[0],
	}, nil
}
