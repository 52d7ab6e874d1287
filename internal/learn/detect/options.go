// Package detect finds vehicles in the pictures of a receiver's cameras, in the manner of SMOKE (Liu et al. 2020).
//
// A keypoint network marks each vehicle in a heat map and gives its box there. In the compact size, a second network
// then looks at the picture as it lies on that box's faces, and corrects the box.
//
// Inside the package, boxes are in the roof's frame: level, with x forward from the middle of the carrier's roof.
package detect

// Name is the detector's name among the models.
const Name = "detector"

// The sizes of the networks.
const (
	Compact = "compact"
	Paper   = "paper"
)

// Options are the detector's keys in a scenario.
type Options struct {
	// Episodes counts the detector's own episodes. Every tenth is held out to choose the epoch.
	Episodes int `yaml:"episodes" json:"episodes" min:"2" max:"10000"`
	// Pictures is about how many are taken in each episode, by all cameras together.
	Pictures     int     `yaml:"pictures" json:"pictures" min:"1" max:"10000"`
	Epochs       int     `yaml:"epochs" json:"epochs" min:"1" max:"10000"`
	Batch        int     `yaml:"batch" json:"batch" min:"1" max:"256"`
	LearningRate float64 `yaml:"learning_rate" json:"learning_rate" min:"1e-7" max:"1"`
	Size         string  `yaml:"size" json:"size" oneof:"compact paper"`
	Seed         uint64  `yaml:"seed" json:"seed"`
}

// DefaultOptions returns the options that a scenario starts from.
func DefaultOptions() Options {
	return Options{Episodes: 50, Pictures: 600, Epochs: 4, Batch: 8, LearningRate: 0.002, Size: Compact, Seed: 1}
}
