package learn

// formerOptions has the options that a model gained later, with what a stored model that lacks them was trained with.
var formerOptions = map[string]map[string]any{
	"vbalu": {"boxes": VisibleBoxes}, "vpbct": {"boxes": VisibleBoxes},
	"lidar-cnn": {"marks": false}, "lidar-cnn-noisy": {"marks": false},
	"los-cnn": {"marks": false}, "los-cnn-noisy": {"marks": false},
}

// Method returns the model with the options that it was trained with.
func (s *Stored) Method() (Method, error) {
	method, err := NewMethod(s.Model, formerOptions[s.Model])
	if err != nil {
		return nil, err
	}
	return method, overlay(s.Model, method, s.Options)
}
