package detect

import (
	"context"
	"math"
	"math/rand/v2"

	"beamloom/schema"
)

// refinerBatcher shows the refiner three sorts of box: true ones that are nudged, the keypoint network's proposals as
// the refiner itself passes them on, and decoys from other pictures. Without the last two it would take any box that
// stands in a lane for a vehicle, and be sure of a place that the picture does not give.
type refinerBatcher struct {
	readers
	fleet     *Fleet
	proposals [][]guess // by photo

	// These have an entry for each photo of a batch.
	shown   []exposure
	truths  [][]schema.Box
	guesses [][]guess

	drafts []draft
}

// draft is a box to nudge: a guess, or else the truth. Truth is nil if there is no vehicle.
type draft struct {
	exposure *exposure
	guess    *guess
	truth    *schema.Box
}

const boxesPerPhoto = 14

func newRefinerBatcher(ctx context.Context, all readers) (*refinerBatcher, error) {
	proposals := make([][]guess, all[0].album.Len())
	err := all.share(len(proposals), func(r *reader, first, end int) error {
		photos := make([]Photo, picturesAtOnce)
		for ; first < end && ctx.Err() == nil; first += picturesAtOnce {
			batch := photos[:min(picturesAtOnce, end-first)]
			for i := range batch {
				if err := r.album.Read(first+i, &batch[i]); err != nil {
					return err
				}
			}
			guesses, err := r.propose(batch)
			if err != nil {
				return err
			}
			copy(proposals[first:], guesses)
		}
		return ctx.Err()
	})
	return &refinerBatcher{readers: all, fleet: all[0].fleet, proposals: proposals}, err
}

func (r *refinerBatcher) sizes(photos int) (features, targets int) {
	return photos * boxesPerPhoto * r.fleet.refinerInputs(), photos * boxesPerPhoto * r.fleet.outputs()
}

func (r *refinerBatcher) fill(indexes []int, random *rand.Rand, features, targets []float32) error {
	if err := r.draw(indexes, random); err != nil {
		return err
	}
	clear(targets)
	if len(r.drafts) == 0 {
		clear(features)
		return nil
	}
	random.Shuffle(len(r.drafts), func(i, j int) { r.drafts[i], r.drafts[j] = r.drafts[j], r.drafts[i] })
	nudged := make([]guess, len(indexes)*boxesPerPhoto)
	for row := range nudged {
		nudged[row] = r.drafts[row%len(r.drafts)].nudged(r.fleet, random)
	}
	return r.share(len(nudged), func(_ *reader, first, end int) error {
		for row := first; row < end; row++ {
			d := &r.drafts[row%len(r.drafts)]
			s := d.exposure.face(&nudged[row])
			d.exposure.unwrap(&d.exposure.picture, &s, rowOf(features, row, r.fleet.refinerInputs()))
			if d.truth != nil {
				s.encode(r.fleet, d.truth, rowOf(targets, row, r.fleet.outputs()))
			}
		}
		return nil
	})
}

// draw reads the photos and lists their drafts.
func (r *refinerBatcher) draw(indexes []int, random *rand.Rand) error {
	if count := len(indexes); len(r.shown) != count {
		r.shown, r.truths, r.guesses = make([]exposure, count), make([][]schema.Box, count), make([][]guess, count)
	}
	passes := random.IntN(refinements)
	err := r.share(len(indexes), func(own *reader, first, end int) (err error) {
		for i := first; i < end && err == nil; i++ {
			r.truths[i], err = own.read(indexes[i], &r.shown[i], r.truths[i][:0])
			r.guesses[i] = append(r.guesses[i][:0], r.proposals[indexes[i]]...)
		}
		for pass := 0; pass < passes && err == nil; pass++ {
			err = own.refine(r.shown[first:end], r.guesses[first:end])
		}
		return err
	})
	if err != nil {
		return err
	}
	r.drafts = r.drafts[:0]
	for i := range r.shown {
		e, truths := &r.shown[i], r.truths[i]
		if other := random.IntN(len(indexes)); other != i && r.shown[other].view == e.view {
			for _, box := range r.truths[other] {
				if decoy := (guess{Box: box, kind: r.fleet.kindOf(&box)}); e.matters(&box) {
					r.guesses[i] = append(r.guesses[i], decoy)
				}
			}
		}
		for j := range truths {
			if e.matters(&truths[j]) {
				r.drafts = append(r.drafts, draft{e, nil, &truths[j]})
			}
		}
		for j := range r.guesses[i] {
			r.drafts = append(r.drafts, draft{e, &r.guesses[i][j], e.meant(&r.guesses[i][j], truths)})
		}
	}
	return nil
}

func (l *lens) matters(box *schema.Box) bool {
	rangeM, _ := l.polar(box.CenterM)
	return l.shows(box) && rangeM < 1.1*RangeM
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
		if cost := 0.7*off + 0.3*math.Abs(slide); off < 1 && cost < least && l.shows(truth) {
			nearest, least = truth, cost
		}
	}
	return nearest
}

func (d *draft) nudged(fleet *Fleet, random *rand.Rand) (g guess) {
	amount := 0.2 * math.Pow(9, random.Float64())
	if d.guess != nil {
		g, amount = *d.guess, amount/12
	} else {
		g = guess{Box: *d.truth, kind: fleet.kindOf(d.truth)}
		if random.IntN(10) == 0 {
			g.YawRad = wrap(g.YawRad + math.Pi)
		}
	}
	noise := func(deviation float64) float64 { return amount * deviation * random.NormFloat64() }
	body, sightM, wheelsM := frameOf(&g.Box), g.CenterM.Sub(d.exposure.OriginM), groundM(&g.Box)
	if d.guess == nil && random.IntN(16) == 0 {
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
		AddScaled(body.Forward, noise(0.1*g.SizeM.X)).AddScaled(body.Left, noise(0.2))
	g.CenterM.Z, g.YawRad = wheelsM+noise(fleet.Ground.DeviationM/2)+g.SizeM.Z/2, g.YawRad+noise(0.03)
	return g
}
