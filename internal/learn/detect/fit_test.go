package detect

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"beamloom/internal/learn/neural"
	"beamloom/internal/must"
	"beamloom/schema"
)

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	fleet, g := testFleet(), grid{cellPx: 8, columns: 8, rows: 4}
	for name, c := range map[string]struct {
		architecture neural.Architecture
		inputs, rows int
	}{
		"loss":      {func(l neural.Layers, x *neural.Node) *neural.Node { return l.Linear(x, 2*fleet.outputs()) }, 1, 2},
		"keypoints": {g.architecture(fleet.outputs()), g.inputs(), g.cells()},
		"refiner":   {refiner(fleet.outputs()), fleet.refinerInputs(), 1},
	} {
		t.Run(name, func(t *testing.T) {
			const batch = 2
			random := schema.Random(1, name)
			features, targets := make([]float32, batch*c.inputs), make([]float32, batch*c.rows*fleet.outputs())
			for i := range features {
				features[i] = float32(random.NormFloat64())
			}
			for i := range targets {
				targets[i] = random.Float32() / float32(c.rows)
			}
			network := must.Get(neural.New(c.architecture, c.inputs, 1))
			checkGradients(t, network, fleet.loss, features, targets)
		})
	}
}

// checkGradients nudges each weight along its gradient or, if it is small, one number at a time.
func checkGradients(t *testing.T, network *neural.Network, loss neural.Loss, features, targets []float32) {
	trainer := must.Get(neural.NewTrainerOf(network, loss))
	judge := must.Get(neural.NewJudge(network, loss))
	// A first step that changes nothing leaves a tenth of each gradient in Adam's memory.
	must.Get(trainer.Step(features, targets, 1, 0))
	weights := network.Weights()
	for i, weight := range weights {
		tenths, start := trainer.Memory()[i].Values, slices.Clone(weight.Values)
		parts := [][2]int{{0, len(start)}}
		for j := 0; j < len(start) && len(weights) == 2; j++ {
			parts = append(parts, [2]int{j, j + 1})
		}
		for _, part := range parts {
			const nudge = 1e-3
			slope := 0.0
			for _, tenth := range tenths[part[0]:part[1]] {
				slope = math.Hypot(slope, 10*float64(tenth))
			}
			lossAt := func(distance float64) float64 {
				for j := part[0]; j < part[1]; j++ {
					weight.Values[j] = start[j] + float32(distance/slope)*10*tenths[j]
				}
				must.Do(network.SetWeights(weights))
				value := must.Get(judge.Loss(features, targets))
				return value
			}
			if numeric := (lossAt(nudge) - lossAt(-nudge)) / (2 * nudge); !(math.Abs(numeric-slope) < 4e-3+0.02*slope) {
				t.Errorf("%s%v: gradient %g, finite difference %g", weight.Name, part, slope, numeric)
			}
			lossAt(0)
		}
	}
}

// street has pictures of a bus or a car, each at a place of its own.
func street(sensor schema.Sensor, purpose string, count int) (album photos) {
	random := schema.Random(1, purpose)
	for range count {
		box := vehicle([]string{"bus", "car"}[random.IntN(2)], 10+6*random.Float64(), 8*random.Float64()-4, 0)
		album = append(album, photograph(sensor, box))
	}
	return album
}

func smallCourse(pictures int) Course {
	sensor := camera(64, 32, 70, 0, 3)
	return Course{
		Cameras: []schema.Sensor{sensor}, Train: street(sensor, "train", pictures), HeldOut: street(sensor, "held out", 4),
		Checkpoint: func() error { return nil },
	}
}

func newModel(size string, epochs int, learningRate float64) *Model {
	return &Model{Format: Format, Options: Options{Size: size, Epochs: epochs, Batch: 2, LearningRate: learningRate, Seed: 1}}
}

func TestAFittedDetectorFindsVehiclesThatItHasNotSeen(t *testing.T) {
	course, model := smallCourse(400), newModel(Compact, 2, 0.002)
	must.Do(model.Continue(t.Context(), course))
	model = must.Get(Decode(must.Get(model.Encode())))
	detector := must.Get(New(model, course.Cameras))
	unseen := street(course.Cameras[0], "test", 43)
	found := must.Get(detector.Detect(unseen))
	var scorer Scorer
	for i, photo := range unseen {
		scorer.Add(course.Cameras, [][]schema.Box{photo.Boxes}, found[i])
	}
	if q := scorer.Scores().All; q.Precision < 0.85 || q.Recall < 0.85 || q.RightType < 0.95 || q.PositionM.Median > 0.5 {
		t.Errorf("got %+v", q)
	}
}

func TestAnInterruptedFitResumesToTheSameBytes(t *testing.T) {
	course, whole := smallCourse(9), newModel(Compact, 2, 0.002)
	must.Do(whole.Continue(t.Context(), course))
	model := newModel(Compact, 2, 0.002)
	// Each network takes 5 steps an epoch.
	for _, stop := range []int{3, 5, 17, -1} {
		ctx, cancel := context.WithCancel(t.Context())
		var checkpoint []byte
		course.Checkpoint = func() error { checkpoint = must.Get(model.Encode()); return nil }
		course.Progress = func(done, _ int) {
			if done == stop {
				cancel()
			}
		}
		err := model.Continue(ctx, course)
		if cancel(); errors.Is(err, context.Canceled) != (stop > 0) {
			t.Fatalf("stopping after step %d gave %v", stop, err)
		}
		model = must.Get(Decode(checkpoint))
	}
	if !bytes.Equal(must.Get(model.Encode()), must.Get(whole.Encode())) {
		t.Error("the resumed model differs")
	}
}

func TestThePaperSizeHasSMOKEsParametersAndLearns(t *testing.T) {
	course, model := smallCourse(2), newModel(Paper, 4, 0.00025)
	course.HeldOut = course.Train
	must.Do(model.Continue(t.Context(), course))
	// The backbone's count is that of the authors' network in PyTorch, with plain convolutions for the deformable ones
	// and without the two projections that it never uses.
	const backbone, head = 18_531_376, 3*3*64*256 + 256 + 2*256
	if want := backbone + 2*head + 257*model.Fleet.outputs(); model.Parameters() != want {
		t.Errorf("got %d parameters, want %d", model.Parameters(), want)
	}
	if curve := model.Stages[0].Curve; curve[3].HeldOutLoss > 0.8*curve[0].Loss {
		t.Errorf("the loss did not fall: %+v", curve)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	_, err := Decode(must.Get((&Model{Format: Format + 1}).Encode()))
	if err == nil || !strings.Contains(err.Error(), "update Beamloom") {
		t.Errorf("got %v", err)
	}
}

// Seeded weights stand in for stored ones, which would take megabytes.
func TestTheInputsAndNetworksOfFormat1AreUnchanged(t *testing.T) {
	sensor, box, model := camera(64, 32, 70, 10, 3), vehicle("bus", 14, 4, 20), newModel(Compact, 1, 1)
	model.Fleet = *testFleet()
	d := must.Get(untrained(model, []schema.Sensor{sensor}))
	must.Get(d.propose([]Photo{photograph(sensor, box)}))
	guesses := [][]guess{{{Box: box, score: 1}}}
	must.Do(d.refine(d.exposures[:1], guesses))
	cell := rowOf(must.Get(d.keypoints.Logits(d.cells)), 11, d.fleet.outputs())
	v, g := d.views[0].voteOf(d.fleet, 11, cell), guesses[0][0]
	got := []float64{v.CenterM.X, v.CenterM.Y, v.YawRad, v.score, g.CenterM.X, g.CenterM.Y, g.YawRad, g.score}
	want := []float64{16.0118, 4.8033, -1.0563, 0.0683, 13.8952, 4.0867, 2.6498, 0.0577}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 2e-3 }) {
		t.Errorf("got %.4f, want %v; stored detectors need a new Format", got, want)
	}
}
