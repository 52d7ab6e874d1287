package learn

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"beamloom/internal/learn/foresee"
	"beamloom/internal/learn/neural"
	"beamloom/schema"
)

// Rows is a table of numbers that is read one row at a time, so that it need not fit in memory.
type Rows interface {
	Read(row int, values []float32) error
}

// RowsFunc makes Rows of a function.
type RowsFunc func(row int, values []float32) error

// Read implements Rows.
func (r RowsFunc) Read(row int, values []float32) error { return r(row, values) }

// Examples are one station's labelled links.
type Examples struct {
	// Features has a row for each link. Rates has the same rows, with what each of the site's classes earns.
	Features, Rates   Rows
	Train, Validation []Example
	// OnlyBest says that the labels name the best pairs and give no rates.
	OnlyBest bool
	// Powers is like Rates, with each pair's power. It is there if Fitting.NeedsPowers.
	Powers Rows
}

// Example is one link with its right answer.
type Example struct {
	Row int
	// Class is a value as Site.Classes has them, though a validation link's may be missing there.
	Class int
	// BestRate is the most that any answer earns.
	BestRate float64
}

// Fit is one station's network, finished or under way.
type Fit struct {
	Site Site `json:"site"`
	// LOS, if set, says that the network serves only the links in line of sight, or only the others.
	LOS *bool `json:"los,omitempty"`
	// Senses and Calibration are a forecaster's.
	Senses      []string             `json:"sensors,omitempty"`
	Calibration *foresee.Calibration `json:"calibration,omitempty"`
	neural.Fit[Epoch]
}

// Title names the links that the network serves.
func (f *Fit) Title() string {
	switch {
	case f.Senses != nil:
		return f.Site.Station + ", " + strings.Join(f.Senses, "+")
	case f.LOS == nil:
		return f.Site.Station
	case *f.LOS:
		return f.Site.Station + ", LOS"
	}
	return f.Site.Station + ", NLOS"
}

// solvable is a Design whose weights are worked out, in one epoch, instead of learnt by steps.
type solvable interface {
	solve(Examples) ([]neural.Array, error)
}

// Epoch is one point of a learning curve.
type Epoch struct {
	Loss               float64 `json:"loss"`
	ValidationAccuracy float64 `json:"validation_accuracy"`
	ValidationATRR     float64 `json:"validation_atrr"`
	// ValidationLoss is set for a forecaster, and for labels without rates. Top-1 accuracy is too coarse to choose by, since it ignores the
	// later candidates and now and then peaks in an early epoch.
	ValidationLoss float64 `json:"validation_loss,omitempty"`
}

// AsGoodAs goes by the top-1 ATRR on the validation split, or without rates by the loss there.
func (e Epoch) AsGoodAs(other Epoch) bool {
	return cmp.Or(cmp.Compare(other.ValidationLoss, e.ValidationLoss), cmp.Compare(e.ValidationATRR, other.ValidationATRR)) >= 0
}

// surprise is the cross-entropy of one row of logits.
func surprise(logits []float32, class int) float64 {
	most, sum := slices.Max(logits), 0.0
	for _, logit := range logits {
		sum += math.Exp(float64(logit - most))
	}
	return math.Log(sum) + float64(most-logits[class])
}

// Continue fits until the design's last epoch. It calls checkpoint now and then and when interrupted, and epochDone
// after each epoch.
func (f *Fit) Continue(
	ctx context.Context, design Design, examples Examples, checkpoint func() error, epochDone func(),
) error {
	reported := len(f.Curve)
	if reported == design.Schedule().Epochs {
		return nil
	}
	run, err := f.start(design, examples)
	if err != nil {
		return err
	}
	loop := neural.Loop[Epoch]{
		Trainer: run.trainer, Epochs: run.Epochs, StepsPerEpoch: run.stepsPerEpoch, Constants: run.cover.arrays(),
		Order: run.order, Learn: run.learn, Validate: run.validate, Checkpoint: checkpoint,
		Advanced: func() {
			if len(f.Curve) > reported {
				reported = len(f.Curve)
				epochDone()
			}
		},
	}
	solver, isSolved := design.(solvable)
	if !isSolved {
		return f.Run(ctx, loop)
	}
	weights, err := solver.solve(examples)
	if err := errors.Join(err, run.network.SetWeights(weights)); err != nil {
		return err
	}
	f.Parameters = run.network.Parameters()
	return f.EndEpoch(loop)
}

// fitRun is the working state of Continue.
type fitRun struct {
	Fitting
	Examples
	classes       []int
	network       *neural.Network
	trainer       *neural.Trainer
	cover         cover
	inputs        int
	stepsPerEpoch int
	// next is loaded while the network learns from current.
	current, next batch
}

// batch is the rows of one step.
type batch struct {
	step              int
	features, targets []float32
}

func (f *Fit) start(design Design, examples Examples) (*fitRun, error) {
	feature, network, err := build(design, f.Site)
	if err != nil {
		return nil, err
	}
	run := &fitRun{
		Fitting: design.Schedule(), Examples: examples, classes: f.Site.Classes, network: network, inputs: feature.inputs(),
	}
	run.trainer, err = neural.NewTrainer(network)
	if err != nil {
		return nil, err
	}
	if run.Ranking == byCover {
		run.cover, err = measureCover(examples, run.classes)
		if err != nil {
			return nil, err
		}
	}
	run.trainer.WeightDecay, run.trainer.Adadelta = run.WeightDecay, run.adadelta
	run.stepsPerEpoch = (len(run.Train) + run.Batch - 1) / run.Batch
	for _, b := range []*batch{&run.current, &run.next} {
		b.features, b.targets = make([]float32, run.Batch*run.inputs), make([]float32, run.Batch*len(run.classes))
	}
	return run, nil
}

func build(design Design, site Site) (Feature, *neural.Network, error) {
	feature, err := design.Feature(site)
	if err != nil {
		return feature, nil, err
	}
	network, err := neural.New(design.Architecture(site), feature.inputs(), design.Schedule().Seed)
	return feature, network, err
}

func rowOf(values []float32, row, size int) []float32 { return values[row*size : (row+1)*size] }

// order returns an epoch's indexes into Train.
func (r *fitRun) order(epoch int) []int {
	random := schema.Random(r.Seed, "shuffle", epoch)
	order := random.Perm(len(r.Train))
	if !r.balanced {
		return order
	}
	members := make([][]int, len(r.classes))
	for _, index := range order {
		class, _ := slices.BinarySearch(r.classes, r.Train[index].Class)
		members[class] = append(members[class], index)
	}
	members = slices.DeleteFunc(members, func(indexes []int) bool { return len(indexes) == 0 })
	for i := range order {
		class := members[i%len(members)]
		order[i] = class[i/len(members)%len(class)]
	}
	return order
}

// learn takes one step, and returns the loss summed over the batch.
func (r *fitRun) learn(order []int, number, step int) (float64, error) {
	left := order[number*r.Batch:]
	if r.next.step != step {
		if err := r.load(&r.next, left, step); err != nil {
			return 0, err
		}
	}
	r.current, r.next = r.next, r.current
	var loading errgroup.Group
	if len(left) > r.Batch {
		loading.Go(func() error { return r.load(&r.next, left[r.Batch:], step+1) })
	}
	loss, err := r.trainer.Step(r.current.features, r.current.targets, step, r.learningRate(step))
	return loss * float64(r.Batch), errors.Join(err, loading.Wait())
}

func (r *fitRun) load(b *batch, left []int, step int) error {
	chosen := left[:min(r.Batch, len(left))]
	b.step = step
	clear(b.targets)
	for i, index := range chosen {
		example := r.Train[index]
		if err := r.Features.Read(example.Row, rowOf(b.features, i, r.inputs)); err != nil {
			return err
		}
		if err := r.target(example, rowOf(b.targets, i, len(r.classes))); err != nil {
			return err
		}
	}
	if r.Dropout > 0 {
		dropOut(b.features[:len(chosen)*r.inputs], r.Dropout, schema.Random(r.Seed, "dropout", step))
	}
	// A short batch is padded with copies that have no target, since blank rows would spoil its mean and variance.
	for i := len(chosen); i < r.Batch; i++ {
		copy(rowOf(b.features, i, r.inputs), rowOf(b.features, i%len(chosen), r.inputs))
	}
	return nil
}

// dropOut scales the values that stay, so that their expectation does (Srivastava et al. 2014).
func dropOut(values []float32, share float64, random *rand.Rand) {
	for i, value := range values {
		values[i] = 0
		if value != 0 && random.Float64() >= share {
			values[i] = value / float32(1-share)
		}
	}
}

func (r *fitRun) target(example Example, shares []float32) error {
	if r.NeedsPowers() {
		err := r.Powers.Read(example.Row, shares)
		shareStrongest(shares, r.cutDB)
		return err
	}
	if r.Softness == 0 {
		class, _ := slices.BinarySearch(r.classes, example.Class)
		shares[class] = 1
		return nil
	}
	if err := r.Rates.Read(example.Row, shares); err != nil {
		return err
	}
	const negligible = -12 // far enough above the subnormal numbers, and it spares most calls of Exp
	best := slices.Max(shares)
	sharpness, sum := 1/max(float32(r.Softness)*best, 1e-30), float32(0)
	for i, rate := range shares {
		shares[i] = 0
		if exponent := (rate - best) * sharpness; exponent > negligible {
			shares[i] = float32(math.Exp(float64(exponent)))
			sum += shares[i]
		}
	}
	for i := range shares {
		shares[i] /= sum
	}
	return nil
}

// shareStrongest zeroes the powers that are more than cutDB under the greatest, and scales the rest to sum to 1.
func shareStrongest(powers []float32, cutDB float64) {
	least, sum := slices.Max(powers)*float32(math.Pow(10, -cutDB/10)), float32(0)
	for i, power := range powers {
		if power < least {
			powers[i] = 0
		}
		sum += powers[i]
	}
	for i := range powers {
		powers[i] /= max(sum, math.SmallestNonzeroFloat32)
	}
}

func (r *fitRun) learningRate(step int) float64 {
	if r.adadelta {
		return r.LearningRate
	}
	return scheduled(r.LearningRate, step, r.Epochs*r.stepsPerEpoch)
}

// scheduled rises to the peak over the first steps and then falls along half a cosine.
func scheduled(peak float64, step, steps int) float64 {
	const risingShare = 0.03
	done := float64(step) / float64(steps+1)
	return peak * min(1, done/risingShare) * (1 + math.Cos(math.Pi*done)) / 2
}

func (r *fitRun) validate(lossSum float64) (Epoch, error) {
	var hits, achieved, best, loss float64
	features, rates := r.current.features, r.current.targets[:len(r.classes)]
	for links := range slices.Chunk(r.Validation, r.Batch) {
		for i, example := range links {
			if err := r.Features.Read(example.Row, rowOf(features, i, r.inputs)); err != nil {
				return Epoch{}, err
			}
		}
		logits, err := r.network.Logits(features)
		if err != nil {
			return Epoch{}, err
		}
		for i, example := range links {
			if err := r.Rates.Read(example.Row, rates); err != nil {
				return Epoch{}, err
			}
			class := highest(rowOf(logits, i, len(r.classes)), 1)[0]
			if r.classes[class] == example.Class {
				hits++
			}
			if right, isClass := slices.BinarySearch(r.classes, example.Class); r.OnlyBest && isClass {
				loss += surprise(rowOf(logits, i, len(r.classes)), right)
			}
			achieved, best = achieved+float64(rates[class]), best+example.BestRate
		}
	}
	epoch, links := Epoch{Loss: lossSum / float64(len(r.Train))}, float64(len(r.Validation))
	if best > 0 { // or else all epochs tie, and the last wins
		epoch.ValidationAccuracy, epoch.ValidationATRR, epoch.ValidationLoss = hits/links, achieved/best, loss/links
	}
	return epoch, nil
}
