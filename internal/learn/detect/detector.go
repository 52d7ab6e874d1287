package detect

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"beamloom/internal/learn/neural"
	"beamloom/schema"
)

// Photo is one camera's picture.
type Photo struct {
	// Camera is an index into the detector's cameras.
	Camera int
	// RGB has been through Shrink.
	RGB []uint8
	// Boxes are the true ones, in the camera's frame. Only fitting reads them.
	Boxes []schema.Box
}

// Found is a vehicle in a picture. The box is in the camera's frame, and has a type but no id.
type Found struct {
	Camera int
	schema.Box
	// Kind is an index into Fleet.Kinds, and Score the detector's confidence, up to 1.
	Kind  int
	Score float64
	// SpreadM is the error that the detector expects of the position, along and across the vehicle.
	SpreadM [2]float64
	// Duplicate marks a vehicle that another camera sees better. Merge sets it.
	Duplicate bool
}

const (
	// Each new count of rows costs a compilation. So the keypoint network always takes picturesAtOnce, and the refiner a
	// multiple of leastBoxes, up to boxesAtOnce.
	picturesAtOnce, leastBoxes, boxesAtOnce = 8, 6, 48
	// refinements is how often the refiner looks at each box.
	refinements = 3
	// A vehicle is reported from leastScore of the refiner, or without one from SMOKE's leastHeat, unless its position
	// is expected to be off by more than mostSpreadM.
	leastScore, leastHeat, mostSpreadM = 0.7, 0.25, 2.5
	// Under hopelessScore, a box gets no further look.
	hopelessScore = 0.15
)

// Detector runs a model's networks. It is not safe for concurrent use.
type Detector struct {
	fleet              *Fleet
	views              []view
	keypoints, refiner *neural.Network // the paper size has no refiner

	exposures        [picturesAtOnce]exposure
	cells, unwrapped []float32
}

// New returns a detector for these cameras with the model's weights.
func New(model *Model, cameras []schema.Sensor) (*Detector, error) {
	d, err := untrained(model, cameras)
	if err != nil {
		return nil, err
	}
	for i, network := range d.networks() {
		if i >= len(model.Stages) {
			return nil, errors.New("it lacks a network")
		}
		if err := network.SetWeights(model.Stages[i].Weights); err != nil {
			return nil, err
		}
	}
	return d, nil
}

func untrained(model *Model, cameras []schema.Sensor) (d *Detector, err error) {
	d = &Detector{fleet: &model.Fleet, views: newViews(model.Options.Size, cameras)}
	g, seed := d.views[0].grid, model.Options.Seed
	d.keypoints, err = neural.New(g.architecture(d.fleet.outputs()), g.inputs(), seed)
	if err != nil || g.paper {
		return d, err
	}
	d.refiner, err = neural.New(refiner(d.fleet.outputs()), d.fleet.refinerInputs(), seed)
	return d, err
}

// reader returns a detector with the very same weights, for another goroutine.
func (d *Detector) reader() (own *Detector, err error) {
	own = &Detector{fleet: d.fleet, views: d.views}
	own.keypoints, err = d.keypoints.Reader()
	if err == nil && d.refiner != nil {
		own.refiner, err = d.refiner.Reader()
	}
	return own, err
}

func (d *Detector) networks() []*neural.Network {
	if d.refiner == nil {
		return []*neural.Network{d.keypoints}
	}
	return []*neural.Network{d.keypoints, d.refiner}
}

// exposure is a picture as the networks take it.
type exposure struct {
	*view
	picture pyramid
}

func (e *exposure) load(v *view, rgb []uint8) {
	e.view = v
	e.picture.load(&v.lens, rgb)
}

func rowOf(values []float32, row, size int) []float32 { return values[row*size : (row+1)*size] }

// Detect returns the vehicles in each picture, which it looks at on its own.
func (d *Detector) Detect(photos []Photo) ([][]Found, error) {
	found := make([][]Found, 0, len(photos))
	for batch := range slices.Chunk(photos, picturesAtOnce) {
		guesses, err := d.propose(batch)
		for pass := 0; pass < refinements && d.refiner != nil && err == nil; pass++ {
			err = d.refine(d.exposures[:len(batch)], guesses)
		}
		if err != nil {
			return nil, err
		}
		for i, photo := range batch {
			found = append(found, d.report(photo.Camera, guesses[i]))
		}
	}
	return found, nil
}

// propose runs the keypoint network on up to picturesAtOnce photos, and leaves them in d.exposures.
func (d *Detector) propose(photos []Photo) ([][]guess, error) {
	if d.cells == nil {
		d.cells = make([]float32, picturesAtOnce*d.views[0].inputs())
	}
	for i, photo := range photos {
		e := &d.exposures[i]
		e.load(&d.views[photo.Camera], photo.RGB)
		e.describe(&e.picture, rowOf(d.cells, i, e.inputs()))
	}
	outputs, err := d.keypoints.Logits(d.cells)
	if err != nil {
		return nil, err
	}
	guesses := make([][]guess, len(photos))
	for i, photo := range photos {
		guesses[i] = d.views[photo.Camera].gather(d.fleet, rowOf(outputs, i, len(outputs)/picturesAtOnce))
	}
	return guesses, nil
}

// refine corrects each guess once, and drops those that are surely no vehicle.
func (d *Detector) refine(exposures []exposure, guesses [][]guess) error {
	if d.unwrapped == nil {
		d.unwrapped = make([]float32, boxesAtOnce*d.fleet.refinerInputs())
	}
	stances := make([]stance, 0, boxesAtOnce)
	flush := func() error {
		rows := (len(stances) + leastBoxes - 1) / leastBoxes * leastBoxes
		outputs, err := d.refiner.Logits(d.unwrapped[:rows*d.fleet.refinerInputs()])
		for i := 0; i < len(stances) && err == nil; i++ {
			*stances[i].guess = stances[i].corrected(d.fleet, rowOf(outputs, i, d.fleet.outputs()))
		}
		stances = stances[:0]
		return err
	}
	for i := range exposures {
		guesses[i] = slices.DeleteFunc(guesses[i], func(g guess) bool { return !(g.score >= hopelessScore) })
		for j := range guesses[i] {
			if len(stances) == boxesAtOnce {
				if err := flush(); err != nil {
					return err
				}
			}
			e, row := &exposures[i], len(stances)
			stances = append(stances, e.face(&guesses[i][j]))
			e.unwrap(&e.picture, &stances[row], rowOf(d.unwrapped, row, d.fleet.refinerInputs()))
		}
	}
	if len(stances) == 0 {
		return nil
	}
	return flush()
}

// report keeps the confident guesses within range, and of two on the same ground the surer.
func (d *Detector) report(camera int, guesses []guess) (found []Found) {
	slices.SortStableFunc(guesses, func(a, b guess) int {
		return cmp.Compare(doubt(a.score, a.spreadM), doubt(b.score, b.spreadM))
	})
	kept, least := guesses[:0], leastScore
	if d.refiner == nil {
		least = leastHeat
	}
	for _, g := range guesses {
		if g.score >= least && max(g.spreadM[0], g.spreadM[1]) <= mostSpreadM &&
			math.Hypot(g.CenterM.X, g.CenterM.Y) <= RangeM &&
			!slices.ContainsFunc(kept, func(other guess) bool { return Overlap(&g.Box, &other.Box, sameGround) }) {
			kept = append(kept, g)
			found = append(found, Found{
				Camera: camera, Box: d.views[camera].toCamera(g.Box), Kind: g.kind, Score: g.score, SpreadM: g.spreadM,
			})
		}
	}
	return found
}
