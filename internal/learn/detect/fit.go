package detect

import (
	"context"
	"math"

	"beamloom/internal/learn/neural"
	"beamloom/schema"
)

// Course is what a model is fitted with.
type Course struct {
	Cameras        []schema.Sensor
	Train, HeldOut Album
	// Checkpoint is called now and then and when interrupted. A model stored then continues as if unbroken.
	Checkpoint func() error
	// Progress counts steps, over all networks.
	Progress schema.Progress
}

// Continue fits the keypoint network and then the refiner, each from where it stands.
func (m *Model) Continue(ctx context.Context, course Course) (err error) {
	if len(m.Fleet.Kinds) == 0 {
		m.Fleet, err = measureFleet(course.Train, course.Cameras)
		if err != nil {
			return err
		}
	}
	d, err := untrained(m, course.Cameras)
	if err != nil {
		return err
	}
	networks := d.networks()
	for len(m.Stages) < len(networks) {
		m.Stages = append(m.Stages, new(Stage))
	}
	for i, network := range networks {
		run := stageRun{Stage: m.Stages[i], Course: course, model: m, network: network}
		run.batcherOf = func(album Album) (batcher, error) {
			all, err := newReaders(d, album)
			if err != nil || network == d.keypoints {
				return keypointBatcher{all}, err
			}
			return newRefinerBatcher(ctx, all)
		}
		if len(run.Curve) < m.Options.Epochs {
			if err := run.fit(ctx); err != nil {
				return err
			}
		}
		if err := network.SetWeights(run.Weights); err != nil {
			return err
		}
	}
	return nil
}

// stageRun is the working state of one network's fit.
type stageRun struct {
	*Stage
	Course
	model     *Model
	network   *neural.Network
	batcherOf func(Album) (batcher, error)

	trainer           *neural.Trainer
	judge             *neural.Judge
	train, heldOut    batcher
	features, targets []float32
}

func (r *stageRun) start() (err error) {
	r.trainer, err = neural.NewTrainerOf(r.network, r.model.Fleet.loss)
	if err != nil {
		return err
	}
	r.trainer.WeightDecay = 0.02
	r.judge, err = neural.NewJudge(r.network, r.model.Fleet.loss)
	if err != nil {
		return err
	}
	r.train, err = r.batcherOf(r.Train)
	if err != nil {
		return err
	}
	r.heldOut, err = r.batcherOf(r.HeldOut)
	if err != nil {
		return err
	}
	features, targets := r.train.sizes(r.model.Options.Batch)
	r.features, r.targets = make([]float32, features), make([]float32, targets)
	return nil
}

// batchOf goes round to the start where the order runs out.
func batchOf(order []int, number, size int) []int {
	indexes := make([]int, size)
	for i := range indexes {
		indexes[i] = order[(number*size+i)%len(order)]
	}
	return indexes
}

func (r *stageRun) batches(album Album) int {
	return (album.Len() + r.model.Options.Batch - 1) / r.model.Options.Batch
}

func (r *stageRun) fit(ctx context.Context) error {
	options := r.model.Options
	r.report()
	if err := r.start(); err != nil {
		return err
	}
	err := r.Run(ctx, neural.Loop[Epoch]{
		Trainer: r.trainer, Epochs: options.Epochs, StepsPerEpoch: r.batches(r.Train),
		Order: func(epoch int) []int { return schema.Random(options.Seed, "shuffle", epoch).Perm(r.Train.Len()) },
		Learn: r.learn, Validate: r.validate, Checkpoint: r.Checkpoint, Advanced: r.report,
	})
	if err != nil {
		return err
	}
	return r.Checkpoint()
}

func (r *stageRun) report() {
	done := 0
	for _, stage := range r.model.Stages {
		done += stage.Step
	}
	r.Progress.Report(done, len(r.model.Stages)*r.model.Options.Epochs*r.batches(r.Train))
}

func (r *stageRun) learn(order []int, number, step int) (float64, error) {
	const risingShare = 0.03
	options := r.model.Options
	nudges := schema.Random(options.Seed, "nudge", step-1)
	if err := r.train.fill(batchOf(order, number, options.Batch), nudges, r.features, r.targets); err != nil {
		return 0, err
	}
	done := float64(step) / float64(options.Epochs*r.batches(r.Train)+1)
	return r.trainer.Step(r.features, r.targets, step, options.LearningRate*min(done/risingShare, 1-done))
}

func (r *stageRun) validate(lossSum float64) (Epoch, error) {
	options := r.model.Options
	epoch := Epoch{Loss: lossSum / float64(r.batches(r.Train))}
	random := schema.Random(options.Seed, "held out")
	order := random.Perm(r.HeldOut.Len())
	for number := range r.batches(r.HeldOut) {
		if err := r.heldOut.fill(batchOf(order, number, options.Batch), random, r.features, r.targets); err != nil {
			return epoch, err
		}
		loss, err := r.judge.Loss(r.features, r.targets)
		if err != nil {
			return epoch, err
		}
		epoch.HeldOutLoss += loss / float64(r.batches(r.HeldOut))
	}
	if math.IsNaN(epoch.HeldOutLoss) || math.IsInf(epoch.HeldOutLoss, 0) {
		return epoch, neural.ErrDiverged
	}
	return epoch, nil
}
