package detect

import (
	"slices"

	"beamloom/internal/learn/archive"
	"beamloom/internal/learn/neural"
)

// Format numbers the layout of a stored detector. A change to its inputs, networks or decoding needs a new format,
// since stored weights would otherwise give other boxes.
const Format = 1

// Model is a fitted detector or a checkpoint.
type Model struct {
	Format  int     `json:"format"`
	Options Options `json:"options"`
	// Identity is that of the dataset whose scenario the detector learnt from.
	Identity string `json:"dataset_identity"`
	// Source says in words where its pictures came from.
	Source string `json:"source"`
	// Pictures counts those that it was fitted to.
	Pictures int    `json:"pictures"`
	Build    string `json:"build"`
	Fleet    Fleet  `json:"fleet"`
	// Stages has the keypoint network and, in the compact size, the refiner.
	Stages []*Stage `json:"networks"`
}

// Stage is one network's fit, finished or under way.
type Stage struct {
	Parameters int     `json:"parameters"`
	Curve      []Epoch `json:"curve"`
	// BestEpoch, from 1, had the least loss on the held-out episodes. Weights are that epoch's.
	BestEpoch int            `json:"best_epoch"`
	Weights   []neural.Array `json:"-"`

	// Step counts the batches learnt. LossSum covers those of the unfinished epoch.
	Step    int     `json:"step"`
	LossSum float64 `json:"loss_sum,omitempty"`
	// Latest holds the newest weights and the optimiser's memory while the fit is under way.
	Latest []neural.Array `json:"-"`
}

// Epoch is one point of a learning curve.
type Epoch struct {
	Loss        float64 `json:"loss"`
	HeldOutLoss float64 `json:"held_out_loss"`
}

// Parameters counts the numbers that were fitted.
func (m *Model) Parameters() (count int) {
	for _, stage := range m.Stages {
		count += stage.Parameters
	}
	return count
}

// Complete implements archive.Model.
func (m *Model) Complete() bool {
	return len(m.Fleet.Kinds) > 0 && len(m.Fleet.Kinds) <= mostKinds && !slices.ContainsFunc(m.Stages, func(s *Stage) bool {
		return s == nil || s.BestEpoch < 0 || s.BestEpoch > len(s.Curve)
	})
}

// Networks implements archive.Model.
func (m *Model) Networks() (networks []archive.Arrays) {
	for _, stage := range m.Stages {
		networks = append(networks, archive.Arrays{Weights: &stage.Weights, Latest: &stage.Latest})
	}
	return networks
}

// Encode returns the archive.
func (m *Model) Encode() ([]byte, error) { return archive.Encode(m) }

// Decode is the inverse of Encode.
func Decode(file []byte) (*Model, error) {
	m := new(Model)
	return m, archive.Decode(file, Format, m)
}
