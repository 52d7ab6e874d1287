package detect

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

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

const checkpointInterval = 15 * time.Second

// Continue fits the keypoint network and then the refiner, each from where it stands.
func (m *Model) Continue(ctx context.Context, course Course) (err error) {
	if len(m.Fleet.Kinds) == 0 {
		if m.Fleet, err = survey(course.Train, course.Cameras); err != nil {
			return err
		}
	}
	d, err := untrained(m, course.Cameras)
	if err != nil {
		return err
	}
	networks := d.networks()
	for len(m.Stages) < len(networks) {
		m.Stages = append(m.Stages, &Stage{Parameters: networks[len(m.Stages)].Parameters()})
	}
	for i, network := range networks {
		run := stageRun{Stage: m.Stages[i], Course: course, model: m, network: network}
		run.teach = func(album Album) (lesson, error) {
			return &keypointLesson{reader: reader{Detector: d, album: album}}, nil
		}
		if network == d.refiner {
			run.teach = func(album Album) (lesson, error) { return newRefinerLesson(ctx, d, album) }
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
	model   *Model
	network *neural.Network
	teach   func(Album) (lesson, error)

	trainer           *neural.Trainer
	judge             *neural.Judge
	train, heldOut    lesson
	features, targets []float32
}

func (r *stageRun) start() (err error) {
	if r.trainer, err = neural.NewTrainerOf(r.network, r.model.Fleet.loss); err != nil {
		return err
	}
	r.trainer.WeightDecay = 0.02
	if r.judge, err = neural.NewJudge(r.network, r.model.Fleet.loss); err != nil {
		return err
	}
	if r.train, err = r.teach(r.Train); err != nil {
		return err
	}
	if r.heldOut, err = r.teach(r.HeldOut); err != nil {
		return err
	}
	features, targets := r.train.sizes(r.model.Options.Batch)
	r.features, r.targets = make([]float32, features), make([]float32, targets)
	if r.Step == 0 {
		return nil
	}
	return errors.Join(r.network.SetWeights(r.Latest), r.trainer.SetMemory(r.Latest))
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
	options, perEpoch := r.model.Options, r.batches(r.Train)
	r.report()
	if err := r.start(); err != nil {
		return err
	}
	saved := time.Now()
	for len(r.Curve) < options.Epochs {
		order := schema.Random(options.Seed, "shuffle", len(r.Curve)).Perm(r.Train.Len())
		for number := r.Step - len(r.Curve)*perEpoch; number < perEpoch; number++ {
			if stopped := ctx.Err(); stopped != nil || time.Since(saved) > checkpointInterval {
				r.Latest = slices.Concat(r.network.Weights(), r.trainer.Memory())
				if err := errors.Join(stopped, r.Checkpoint()); err != nil {
					return err
				}
				saved = time.Now()
			}
			if err := r.learn(batchOf(order, number, options.Batch), options.Epochs*perEpoch); err != nil {
				return err
			}
			r.report()
		}
		if err := r.endEpoch(); err != nil {
			return err
		}
	}
	r.Latest = nil
	return r.Checkpoint()
}

func (r *stageRun) report() {
	done := 0
	for _, stage := range r.model.Stages {
		done += stage.Step
	}
	r.Progress.Report(done, len(r.model.Stages)*r.model.Options.Epochs*r.batches(r.Train))
}

func (r *stageRun) learn(indexes []int, steps int) error {
	const risingShare = 0.03
	options := r.model.Options
	if err := r.train.fill(indexes, schema.Random(options.Seed, "nudge", r.Step), r.features, r.targets); err != nil {
		return err
	}
	done := float64(r.Step+1) / float64(steps+1)
	loss, err := r.trainer.Step(r.features, r.targets, r.Step+1, options.LearningRate*min(done/risingShare, 1-done))
	if err == nil {
		r.Step, r.LossSum = r.Step+1, r.LossSum+loss
	}
	return err
}

func (r *stageRun) endEpoch() error {
	options := r.model.Options
	epoch := Epoch{Loss: r.LossSum / float64(r.batches(r.Train))}
	random := schema.Random(options.Seed, "held out")
	order := random.Perm(r.HeldOut.Len())
	for number := range r.batches(r.HeldOut) {
		if err := r.heldOut.fill(batchOf(order, number, options.Batch), random, r.features, r.targets); err != nil {
			return err
		}
		loss, err := r.judge.Loss(r.features, r.targets)
		if err != nil {
			return err
		}
		epoch.HeldOutLoss += loss / float64(r.batches(r.HeldOut))
	}
	if math.IsNaN(epoch.HeldOutLoss) || math.IsInf(epoch.HeldOutLoss, 0) {
		return neural.ErrDiverged
	}
	r.Curve, r.LossSum = append(r.Curve, epoch), 0
	if r.BestEpoch == 0 || epoch.HeldOutLoss <= r.Curve[r.BestEpoch-1].HeldOutLoss {
		r.BestEpoch, r.Weights = len(r.Curve), r.network.Weights()
	}
	return nil
}
