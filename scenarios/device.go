package scenarios

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"beamloom/internal/beams"
	"beamloom/internal/formats/antenna"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// Device is a radio's mounting, element, array and codebook.
type Device struct {
	PositionM [3]float64 `yaml:"position" unit:"m" min:"-1e7" max:"1e7" default:"[0, 0, 0.05]"`
	YawDeg    float64    `yaml:"yaw" unit:"deg" min:"-360" max:"360"`
	TiltDeg   float64    `yaml:"tilt" unit:"deg" min:"-90" max:"90"`
	Pattern   string     `yaml:"pattern" oneof:"isotropic dipole tr38901" default:"isotropic"`
	// PatternFile is a .uan or CSV file that takes the place of Pattern.
	PatternFile  string   `yaml:"pattern_file" path:"true"`
	Polarization string   `yaml:"polarization" oneof:"vertical horizontal dual cross" default:"vertical"`
	Array        Array    `yaml:"array" samples:"false"`
	Codebook     Codebook `yaml:"codebook" samples:"false"`

	// What the files hold, once they are read.
	Table       *schema.PatternTable `yaml:"-"`
	OwnCodebook *dataset.Codebook    `yaml:"-"`
}

// Pose is a station's place in the world, or a receiver's mounting on the roof.
func (d Device) Pose() schema.Pose { return pose(d.PositionM, d.YawDeg, d.TiltDeg) }

// Element is the antenna that the device's array is made of.
func (d Device) Element() schema.Element {
	element := schema.Element{Pattern: schema.Pattern(d.Pattern), Polarization: schema.Polarization(d.Polarization)}
	if d.PatternFile != "" {
		element.Pattern, element.Table = schema.Tabulated, d.Table
	}
	return element
}

// Check refuses keys that do not go together, and a codebook that the array cannot have.
func (d Device) Check() error {
	c := d.Codebook
	switch {
	case d.PatternFile != "" && d.Pattern != string(schema.Isotropic):
		return fmt.Errorf("pattern_file takes the place of pattern, which is %s; set pattern to null", d.Pattern)
	case c.Steered > 0 && len(c.SteeredZenithsDeg) == 0:
		return errors.New("steered beams need at least one of steered_zeniths")
	case c.CoPhases != nil && d.Element().Ports() == 1:
		return errors.New("codebook.co_phases needs two ports; set polarization to dual or cross")
	case c.File == "":
		return d.design(1).Check(beams.Array(d.Array))
	case c.Beams+c.Steered+c.Combined+c.Random+len(c.FocusDistancesM) > 0 || c.CoPhases != nil:
		return errors.New("codebook.file gives all the beams; set the codebook's beams, steered, combined, random, " +
			"focus_distances and co_phases to null")
	}
	return nil
}

// eachDevice visits the receivers' devices and the stations', each with the keys that lead to it. It keeps what visit changes.
func (s *Scenario) eachDevice(visit func(keys []string, d *Device)) {
	visit(ReceiverKeys(""), &s.Receivers.Device)
	for _, name := range s.Receivers.GroupNames() {
		device := s.Receivers.Groups[name]
		visit(ReceiverKeys(name), &device)
		s.Receivers.Groups[name] = device
	}
	for _, name := range s.StationNames() {
		station := s.Stations[name]
		visit([]string{"stations", name}, &station.Device)
		s.Stations[name] = station
	}
}

// readAntennas reads the devices' patterns and codebooks, each file once.
func (r *reader) readAntennas(s *Scenario, root *node) {
	tables := map[string]*schema.PatternTable{}
	s.eachDevice(func(device []string, d *Device) {
		refuse := func(err error, keys ...string) {
			keys = slices.Concat(device, keys)
			if err != nil {
				r.fault(root.nearest(keys...), strings.Join(keys, "."), "%v", err)
			}
		}
		if d.PatternFile != "" {
			d.Table = tables[d.PatternFile]
			refuse(d.readPattern(), "pattern_file")
			tables[d.PatternFile] = d.Table
		}
		if d.Codebook.File != "" {
			refuse(d.readCodebook(), "codebook", "file")
		}
	})
}

func (d *Device) readPattern() (err error) {
	if d.Table == nil {
		d.Table, err = antenna.ReadPattern(d.PatternFile)
		if err != nil {
			return err
		}
	}
	return antenna.CheckPolarization(d.Element())
}

func (d *Device) readCodebook() error {
	codebook, err := antenna.ReadCodebook(d.Codebook.File, beams.Array(d.Array), d.Element().Ports())
	d.OwnCodebook = &codebook
	return err
}
