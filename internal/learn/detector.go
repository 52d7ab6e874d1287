package learn

import "beamloom/internal/learn/detect"

// Detector is the model that gives the others their DetectedBoxes.
type Detector struct {
	detect.Options `yaml:",inline"`
}

func init() { register(detect.Name, func() Method { return &Detector{detect.DefaultOptions()} }) }

// Describe implements Method.
func (m *Detector) Describe() Description {
	return Description{Family: Paper, Size: m.Size, View: ReceiverView, NoPosition: true}
}
