// Package learn holds the beam selection models: their features, their networks, and how they are fitted and stored.
//
// A model is one file that registers a Method. Everything else (options in scenarios, caching, fitting, resuming,
// storing, scoring and the report) follows from that.
package learn

import (
	"strings"

	"beamloom/internal/learn/neural"
)

// Family says where a method comes from.
type Family string

// The families. Outside is that of a file of predictions.
const (
	Baseline Family = "baseline"
	Paper    Family = "paper"
	Ours     Family = "ours"
	Outside  Family = "outside"
)

// Position names the baseline that every table shows.
const Position = "position"

// Method is a model with its options set. It is a pointer to the options, which carry the scenario tags.
type Method interface {
	Describe() Description
}

// Design is a Method with a network for each station, as most are.
type Design interface {
	Method
	Schedule() Fitting
	// Feature and Architecture see one station's site.
	Feature(Site) (Feature, error)
	Architecture(Site) neural.Architecture
}

// Description is what tables say about a model, and what it needs from a dataset.
type Description struct {
	Family Family
	// Size is "paper" for a network built to the letter and "compact" for a smaller one.
	Size string
	// Boxes says which vehicles the model is told about.
	Boxes Boxes
	// Grid says that the feature reads Observation.Grid.
	Grid bool
	// Cloud says that the feature reads Observation.CloudM. With Noisy, the points and the position have the errors of
	// the second paper's noisy condition, in training too.
	Cloud, Noisy bool
	// Surveys says that the cloud has the LIDAR's whole range, and that the model learns Site.Street from it.
	Surveys bool
	// ByState gives each state of the line of sight its own network, and so the model is told each link's true state.
	ByState bool
	// DetectsLOS says that the classes are Blocked and Clear, in place of beam pairs.
	DetectsLOS bool
	// PredictsBCT says that they are BCTGroups.
	PredictsBCT bool
	// View says whose cameras fill Observation.Pictures.
	View View
	// Map says that the model knows the static scene.
	Map bool
	// NoPosition says that the feature ignores the receiver's position.
	NoPosition bool
}

// PicksPairs reports whether the model's classes are beam pairs.
func (d Description) PicksPairs() bool { return !d.DetectsLOS && !d.PredictsBCT }

// View is a choice of cameras.
type View string

// ReceiverView has every camera of the receiver, and StationView the first of the link's station.
const (
	NoView       View = ""
	ReceiverView View = "receiver's images"
	StationView  View = "station's image"
)

// The classes of a model that detects the line of sight.
const (
	Blocked = iota
	Clear
)

// Boxes says which other vehicles' boxes a model gets.
type Boxes string

// DetectedBoxes come from the receiver's pictures. VisibleBoxes are the true boxes of the vehicles in those, and
// AllBoxes the true boxes of every vehicle in the snapshot.
const (
	NoBoxes       Boxes = ""
	DetectedBoxes Boxes = "detected"
	VisibleBoxes  Boxes = "visible"
	AllBoxes      Boxes = "all"
)

// Inputs words the model's inputs for a table.
func (d Description) Inputs() string {
	inputs := []string{"position"}
	if d.NoPosition {
		inputs = inputs[1:]
	}
	if d.View != NoView {
		inputs = append(inputs, string(d.View))
	}
	if d.Grid {
		inputs = append(inputs, "LIDAR grid")
	}
	if d.Cloud {
		inputs = append(inputs, "LIDAR points")
	}
	if d.Surveys {
		inputs = append(inputs, "a map learnt from them")
	}
	if d.Noisy {
		inputs[len(inputs)-1] += " (both noisy)"
	}
	if d.ByState {
		inputs = append(inputs, "true LOS state")
	}
	if d.Map {
		inputs = append(inputs, "map")
	}
	switch d.Boxes {
	case DetectedBoxes:
		inputs = append(inputs, "detected boxes")
	case VisibleBoxes, AllBoxes:
		inputs = append(inputs, "true boxes ("+string(d.Boxes)+")")
	}
	return strings.Join(inputs, ", ")
}

// Feature turns an observation into a row of numbers.
type Feature struct {
	Size int
	// Encode fills a row that starts as zeros.
	Encode func(observation *Observation, row []float32)
	// Shared names a feature that several models use, and that no option changes under this name. It is cached once.
	Shared string
	// Earlier counts the snapshots before the latest whose rows the network gets too, the oldest first.
	Earlier int
}

func (f Feature) inputs() int { return f.Size * (f.Earlier + 1) }

// Fitting holds the options that all networks share. Embedding it gives a Design its Schedule.
type Fitting struct {
	Epochs       int     `yaml:"epochs" json:"epochs" min:"1" max:"100000"`
	Batch        int     `yaml:"batch" json:"batch" min:"1" max:"8192"`
	LearningRate float64 `yaml:"learning_rate" json:"learning_rate" min:"1e-7" max:"1"`
	WeightDecay  float64 `yaml:"weight_decay" json:"weight_decay" min:"0" max:"1"`
	// Softness is 0 to learn the best pair alone. Otherwise a pair's share of the target falls by a factor of e for
	// each Softness of the best rate that the pair loses.
	Softness float64 `yaml:"softness" json:"softness" min:"0" max:"10"`
	// Dropout is the share of a training row's values that each step sets to zero.
	Dropout float64 `yaml:"dropout" json:"dropout,omitempty" min:"0" max:"0.9"`
	// Ranking is "likelihood", or "cover" to let each candidate add the most expected rate to those before it.
	Ranking string `yaml:"ranking" json:"ranking" oneof:"likelihood cover"`
	Seed    uint64 `yaml:"seed" json:"seed"`

	// adadelta takes the place of Adam, and keeps its learning rate.
	adadelta bool
	// cutDB, if above zero, makes the targets the powers of the pairs within so many decibels of the strongest.
	cutDB float64
	// balanced draws each epoch's links anew, with every class equally likely.
	balanced bool
}

// NeedsPowers reports whether the targets come from Examples.Powers.
func (f Fitting) NeedsPowers() bool { return f.cutDB > 0 }

const byLikelihood, byCover = "likelihood", "cover"

// Schedule returns f.
func (f Fitting) Schedule() Fitting { return f }
