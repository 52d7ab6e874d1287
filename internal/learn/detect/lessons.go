package detect

import (
	"context"
	"math"
	"math/rand/v2"

	"beamloom/schema"
)

// Album is a list of photos that is read one at a time, so that it need not fit in memory.
type Album interface {
	Len() int
	// Read may reuse the photo's buffers.
	Read(index int, photo *Photo) error
}

// lesson turns photos into one network's batch.
type lesson interface {
	// sizes gives the lengths of a batch of so many photos.
	sizes(photos int) (features, targets int)
	fill(indexes []int, random *rand.Rand, features, targets []float32) error
}

// exposure is a photo as the networks take it, with its boxes in the roof's frame.
type exposure struct {
	*view
	picture pyramid
	photo   Photo
}

func (e *exposure) read(album Album, index int, views []view) error {
	if err := album.Read(index, &e.photo); err != nil {
		return err
	}
	e.view = &views[e.photo.Camera]
	e.picture.load(&e.lens, e.photo.RGB)
	for i, box := range e.photo.Boxes {
		e.photo.Boxes[i] = e.toRoof(box)
	}
	return nil
}

type keypointLesson struct {
	*Detector
	album Album
	exposure
	marker
}

func (k *keypointLesson) sizes(photos int) (features, targets int) {
	return photos * k.views[0].inputs(), photos * k.views[0].cells() * k.fleet.outputs()
}

func (k *keypointLesson) fill(indexes []int, _ *rand.Rand, features, targets []float32) error {
	inputs, outputs := k.sizes(1)
	for row, index := range indexes {
		if err := k.read(k.album, index, k.views); err != nil {
			return err
		}
		k.describe(&k.picture, rowOf(features, row, inputs))
		k.mark(k.view, k.fleet, k.photo.Boxes, rowOf(targets, row, outputs))
	}
	return nil
}

// refinerLesson shows the refiner what the keypoint network proposes, as its first look will find it, and true boxes
// that are nudged by more or less, as its later looks will.
type refinerLesson struct {
	*Detector
	album     Album
	proposals [][]guess // by photo
	exposures []exposure
	drafts    []draft
}

// draft is a box to nudge. Truth is nil if there is no vehicle.
type draft struct {
	exposure *exposure
	proposal *guess
	truth    *schema.Box
}

const boxesPerPhoto = 14

func newRefinerLesson(ctx context.Context, d *Detector, album Album) (*refinerLesson, error) {
	r, photos := &refinerLesson{Detector: d, album: album}, make([]Photo, picturesAtOnce)
	for first := 0; first < album.Len(); first += picturesAtOnce {
		batch := photos[:min(picturesAtOnce, album.Len()-first)]
		for i := range batch {
			if err := album.Read(first+i, &batch[i]); err != nil {
				return nil, err
			}
		}
		guesses, err := d.propose(batch)
		if err != nil {
			return nil, err
		}
		if r.proposals = append(r.proposals, guesses...); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return r, nil
}

func (r *refinerLesson) sizes(photos int) (features, targets int) {
	return photos * boxesPerPhoto * r.fleet.refinerInputs(), photos * boxesPerPhoto * r.fleet.outputs()
}

func (r *refinerLesson) fill(indexes []int, random *rand.Rand, features, targets []float32) error {
	if len(r.exposures) < len(indexes) {
		r.exposures = make([]exposure, len(indexes))
	}
	r.drafts = r.drafts[:0]
	for i, index := range indexes {
		if err := r.exposures[i].read(r.album, index, r.views); err != nil {
			return err
		}
		r.addDrafts(&r.exposures[i], r.proposals[index])
	}
	clear(targets)
	if len(r.drafts) == 0 {
		clear(features)
		return nil
	}
	random.Shuffle(len(r.drafts), func(i, j int) { r.drafts[i], r.drafts[j] = r.drafts[j], r.drafts[i] })
	for row := range len(indexes) * boxesPerPhoto {
		d := &r.drafts[row%len(r.drafts)]
		g := d.nudged(r.fleet, random)
		s := d.exposure.face(&g)
		d.exposure.unwrap(&d.exposure.picture, &s, rowOf(features, row, r.fleet.refinerInputs()))
		if d.truth != nil {
			s.encode(r.fleet, d.truth, rowOf(targets, row, r.fleet.outputs()))
		}
	}
	return nil
}

func (r *refinerLesson) addDrafts(e *exposure, proposals []guess) {
	for i := range e.photo.Boxes {
		truth := &e.photo.Boxes[i]
		if rangeM, _ := e.polar(truth.CenterM); e.shows(truth) && rangeM < 1.1*RangeM {
			r.drafts = append(r.drafts, draft{e, nil, truth})
		}
	}
	for i := range proposals {
		r.drafts = append(r.drafts, draft{e, &proposals[i], e.meant(&proposals[i], e.photo.Boxes)})
	}
}

// meant returns the vehicle that a guess is near enough to be corrected into, or nil.
func (l *lens) meant(g *guess, truths []schema.Box) (nearest *schema.Box) {
	least := 1.0
	for i := range truths {
		truth := &truths[i]
		rangeM, _ := l.polar(truth.CenterM)
		sight, body := truth.CenterM.Sub(l.OriginM).Scale(1/rangeM), frameOf(truth)
		// Up to a fifth of the range may be wrong, and after that the guess must still lie on the vehicle.
		offsetM := g.CenterM.Sub(truth.CenterM)
		slide := min(max(offsetM.Dot(sight)/(0.2*rangeM), -1), 1)
		restM := body.LocalDirection(offsetM.AddScaled(sight, -slide*0.2*rangeM))
		off := max(math.Abs(restM.X)/(0.6*max(truth.SizeM.X, g.SizeM.X)), math.Abs(restM.Y)/(0.6*truth.SizeM.Y))
		if off = 0.7*off + 0.3*math.Abs(slide); off < least && math.Abs(restM.Y) < 0.6*truth.SizeM.Y {
			nearest, least = truth, off
		}
	}
	return nearest
}

func (d *draft) nudged(fleet *Fleet, random *rand.Rand) (g guess) {
	amount := 0.15 * math.Pow(8, random.Float64())
	if d.proposal != nil {
		g, amount = *d.proposal, amount/2
	} else {
		g = guess{Box: *d.truth, kind: fleet.kindOf(d.truth)}
		if random.IntN(10) == 0 {
			g.YawRad = wrap(g.YawRad + math.Pi)
		}
	}
	noise := func(deviation float64) float64 { return amount * deviation * random.NormFloat64() }
	body, sightM, wheelsM := frameOf(&g.Box), g.CenterM.Sub(d.exposure.OriginM), groundM(&g.Box)
	if d.proposal == nil && random.IntN(16) == 0 {
		// A vehicle of another kind, with the same nearest corner.
		s, kind := d.exposure.face(&g), random.IntN(len(fleet.Kinds))
		growthM := fleet.Kinds[kind].meanSizeM().Sub(g.SizeM)
		g.CenterM = g.CenterM.AddScaled(s.along, growthM.X/2).AddScaled(s.across, growthM.Y/2)
		g.kind, g.SizeM = kind, g.SizeM.Add(growthM)
	}
	size := &fleet.Kinds[g.kind].Size
	g.SizeM = g.SizeM.Add(schema.V(noise(size[0].DeviationM), noise(size[1].DeviationM), noise(size[2].DeviationM))).
		Max(g.SizeM.Scale(0.5))
	g.CenterM = g.CenterM.AddScaled(sightM, noise(0.04)).
		AddScaled(body.Forward, noise(0.07*g.SizeM.X)).AddScaled(body.Left, noise(0.2))
	g.CenterM.Z, g.YawRad = wheelsM+noise(fleet.Ground.DeviationM/2)+g.SizeM.Z/2, g.YawRad+noise(0.03)
	return g
}
