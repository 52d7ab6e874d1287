package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"beamloom/internal/beams"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// Array is a grid of elements in the device's frame.
type Array struct {
	// Elements counts them along the forward, left and up axes: [64, 1, 1] is a line along the forward axis.
	Elements           [3]int  `yaml:"elements" min:"1" max:"1024" default:"[64, 1, 1]"`
	SpacingWavelengths float64 `yaml:"spacing" min:"0.05" max:"16" default:"0.5"`
}

// Codebook is the set of beams that an array can form. beams.Design explains the keys.
type Codebook struct {
	Kind string `yaml:"kind" oneof:"angles dft" default:"angles"`
	// Beams is the size of the grid. Zero means one beam for each element.
	Beams             int       `yaml:"beams" min:"0" max:"4096"`
	Steered           int       `yaml:"steered" min:"0" max:"4096"`
	SteeredZenithsDeg []float64 `yaml:"steered_zeniths" unit:"deg" min:"0" max:"180" default:"[90]"`
	Combined          int       `yaml:"combined" min:"0" max:"4096"`
	Random            int       `yaml:"random" min:"0" max:"1024"`
	// FocusDistancesM repeats the grid, focused at each of these.
	FocusDistancesM []float64 `yaml:"focus_distances" unit:"m" min:"0.01" max:"10000"`
	CoPhases        *int      `yaml:"co_phases" min:"0" max:"16"`
	// File holds weights or measured patterns, in place of all the above.
	File string `yaml:"file" path:"true"`
	// KeepShare drops the beams that are best on a smaller share of the training links.
	KeepShare float64 `yaml:"keep_share" min:"0" max:"1"`
}

// Labels says how paths become beam labels.
type Labels struct {
	// Band names one of Radio.Bands, or is empty for the main carrier.
	Band string `yaml:"band"`
	// Group names one of Receivers.Groups, or is empty for the receivers in none.
	Group       string  `yaml:"group"`
	BandwidthHz float64 `yaml:"bandwidth" unit:"Hz" min:"1e3" max:"1e10" default:"100MHz"`
	Subcarriers int     `yaml:"subcarriers" min:"1" max:"4096" default:"16"`
	RollOff     float64 `yaml:"roll_off" min:"0" max:"1" default:"0.1"`
	Criterion   string  `yaml:"criterion" oneof:"rate power" default:"rate"`
	Wavefront   string  `yaml:"wavefront" oneof:"spherical plane" default:"spherical" absent:"plane"`
	// MeanSNRDB sets the noise level, unless there is a link budget. A file that gives only the former drops the latter.
	MeanSNRDB   float64     `yaml:"mean_snr" unit:"dB" min:"-50" max:"100" default:"29.5"`
	LinkBudget  *LinkBudget `yaml:"link_budget" default:"{}" absent:"null"`
	OutageSNRDB *float64    `yaml:"outage_snr" unit:"dB" min:"-100" max:"200"`
}

// LinkBudget sets the noise level from the hardware, with thermal noise at 290 K.
type LinkBudget struct {
	TxPowerDBm    float64 `yaml:"tx_power" unit:"dBm" min:"-100" max:"100" default:"23"`
	NoiseFigureDB float64 `yaml:"noise_figure" unit:"dB" min:"0" max:"100" default:"10"`
}

func (d Device) design(carrierHz float64) beams.Design {
	c := d.Codebook
	design := beams.Design{Kind: c.Kind, Beams: c.Beams, Steered: c.Steered, Combined: c.Combined, Random: c.Random,
		DualPolarized: d.Element().Ports() > 1}
	if c.CoPhases != nil {
		design.CoPhases = *c.CoPhases
	}
	for _, zenithDeg := range c.SteeredZenithsDeg {
		design.SteeredZenithsRad = append(design.SteeredZenithsRad, schema.Radians(zenithDeg))
	}
	for _, distanceM := range c.FocusDistancesM {
		design.FocusWavelengths = append(design.FocusWavelengths, distanceM*carrierHz/schema.SpeedOfLightMps)
	}
	return design
}

// BuildCodebook returns all of the device's beams, without its mounting.
func (d Device) BuildCodebook(carrierHz float64, seed uint64) (dataset.Codebook, error) {
	switch {
	case d.Codebook.File == "":
		return d.design(carrierHz).Build(beams.Array(d.Array), seed)
	case d.OwnCodebook == nil:
		return dataset.Codebook{}, schema.BadInput("the codebook %s is not at hand", d.Codebook.File)
	}
	return *d.OwnCodebook, nil
}

// TakeCodebooks gives each device whose codebook comes from a file the one that a label set keeps.
func (s *Scenario) TakeCodebooks(recipe *dataset.Recipe) {
	s.eachDevice(func(keys []string, d *Device) {
		kept, inSet := recipe.Receiver, slices.Equal(keys, ReceiverKeys(recipe.Group))
		if keys[0] == "stations" {
			kept, inSet = recipe.Stations[keys[1]]
		}
		if inSet && d.Codebook.File != "" {
			d.OwnCodebook = cmp.Or(kept.Unpruned, &kept)
		}
	})
}

// size also returns how many numbers a label set stores for the codebook.
func (d Device) size() (size beams.Size, numbers int) {
	if d.OwnCodebook == nil {
		size = d.design(1).Size(beams.Array(d.Array))
		return size, size.Ports * size.Beams
	}
	size = beams.Size{Ports: len(d.OwnCodebook.Weights[0]), Beams: len(d.OwnCodebook.Weights)}
	if d.OwnCodebook.Measured != nil {
		return size, size.Beams * len(d.OwnCodebook.Measured.Gains[0])
	}
	return size, size.Ports * size.Beams
}

// CheckLabelling refuses labels that would mislead, or take too much memory or time.
func (s *Scenario) CheckLabelling() (err error) {
	for _, group := range s.Receivers.AllGroups() {
		err = cmp.Or(err, s.checkLabelSet(group))
	}
	return err
}

func (s *Scenario) checkLabelSet(group string) error {
	const (
		// Every command that uses a label set holds all its weights, as text and as numbers.
		mostWeights = 1 << 21
		// Each random beam is held against all before it.
		mostRandomWork = 1 << 28
	)
	receiver, _ := s.Receivers.DeviceOf(group).size()
	var fault error
	weights, randomWork := 0, 0
	s.eachDevice(func(keys []string, d *Device) {
		isStation := keys[0] == "stations"
		if !isStation && !slices.Equal(keys, ReceiverKeys(group)) {
			return
		}
		size, numbers := d.size()
		weights, randomWork = weights+numbers, randomWork+d.Codebook.Random*d.Codebook.Random*size.Ports
		if isStation || s.Receivers.VehicleToVehicle {
			fault = cmp.Or(fault, beams.CheckLink(size, receiver, s.Labels.Subcarriers, s.Radio.Settings().Paths*d.Element().Ports()))
		}
		if len(d.Codebook.FocusDistancesM) > 0 && s.Labels.Wavefront != beams.Spherical {
			fault = cmp.Or(fault, fmt.Errorf("%s.codebook.focus_distances needs a curved wave to focus; set labels.wavefront "+
				"to spherical", strings.Join(keys, ".")))
		}
	})
	switch {
	case weights > mostWeights:
		return schema.BadInput("the codebooks have %d weights, which is beams times elements summed over the devices, and the "+
			"limit is %d; lower codebook.beams or array.elements", weights, mostWeights)
	case randomWork > mostRandomWork:
		return schema.BadInput("that many random beams on arrays this large take too long to spread apart; lower codebook.random")
	case fault != nil:
		return schema.BadInput("%w", fault)
	}
	return nil
}
