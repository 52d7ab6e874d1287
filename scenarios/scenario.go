// Package scenarios reads, merges and checks scenario files and presets.
//
// Struct tags drive the reading and checking, here and in the options that engines, scene generators and models lend:
//
//	yaml     the key
//	unit     Hz, s, m, m/s, m/s2, deg, dB or dBm; the field holds that unit, and a file may write 28GHz or 50ms
//	min, max closed bounds, for a number or each number of a list
//	oneof    the allowed words, separated by spaces
//	path     "true" for a file name, which is relative to the scenario file that gives it
//	required "true" when there is no default
//	default  the value, as a file would give it, of a field that is still zero
//	absent   what the first release behaved as, if that is not the default; a stored scenario without the key means this
//	zero     a word, such as auto, that a file writes for the number 0
//	local    "true" for a key that changes no result, such as a server's address; datasets do not store it
//	samples  "false" for a key on which no episode's samples depend
//	secret   the environment variable whose value is sent to the server that this key names
//
// A struct whose fields constrain each other implements Checker.
package scenarios

import (
	"slices"

	"beamloom/schema/dataset"
)

// Scenario is a scenario file after extends, --set and defaults.
type Scenario struct {
	Seed          uint64  `yaml:"seed" default:"1"`
	Episodes      int     `yaml:"episodes" min:"1" max:"10000000" default:"10" samples:"false"`
	ShardEpisodes int     `yaml:"shard_episodes" min:"1" max:"100000" default:"10" samples:"false"`
	IntervalS     float64 `yaml:"interval" unit:"s" min:"0.0001" max:"3600" default:"50ms"`

	Scene     Scene                  `yaml:"scene"`
	Road      *Road                  `yaml:"road"`
	Junction  *Junction              `yaml:"junction"`
	Vehicles  map[string]VehicleType `yaml:"vehicles"`
	Traffic   Traffic                `yaml:"traffic"`
	Stations  map[string]Station     `yaml:"stations"`
	Receivers Receivers              `yaml:"receivers"`
	Sensors   map[string]Sensor      `yaml:"sensors"`
	Weather   *Weather               `yaml:"weather"`
	Radio     Radio                  `yaml:"radio"`
	Labels    Labels                 `yaml:"labels" samples:"false"`
	Card      Card                   `yaml:"card" samples:"false"`
	// Models holds each model's own options by its name.
	Models map[string]any `yaml:"models" samples:"false"`

	// EpisodesInherited is set when the number of episodes was not chosen for this scenario's traffic file, so that a
	// shorter recording may lower it.
	EpisodesInherited bool `yaml:"-"`
	// Defaults lists the dotted keys that no file or --set stated.
	Defaults []string `yaml:"-"`
	// StoredScene is a dataset's copy of the scene, with every key of Scene applied. If set, it is loaded in their place.
	StoredScene string `yaml:"-"`
	// Remakes is the dataset whose manifest was given as the scenario, if one was.
	Remakes *dataset.Dataset `yaml:"-"`
}

// Card is what only its makers can say of a dataset. It can be changed at any time.
type Card struct {
	Title       string `yaml:"title"`
	Description string `yaml:"description"`
	// Authors are as BibTeX takes them, with "and" between names.
	Authors string `yaml:"authors"`
	Year    int    `yaml:"year" min:"2000" max:"2200"`
	// License is an identifier of the Hugging Face Hub, such as cc-by-4.0.
	License string `yaml:"license"`
	DOI     string `yaml:"doi"`
	URL     string `yaml:"url"`
}

// ByDefault reports whether a dotted key was left to its default.
func (s *Scenario) ByDefault(key string) bool { return slices.Contains(s.Defaults, key) }

// Road is schema.Road as a file gives it.
type Road struct {
	FromM         [2]float64 `yaml:"from" unit:"m" min:"-1e7" max:"1e7" required:"true"`
	ToM           [2]float64 `yaml:"to" unit:"m" min:"-1e7" max:"1e7" required:"true"`
	LaneWidthM    float64    `yaml:"lane_width" unit:"m" min:"2" max:"10" default:"3.5"`
	ForwardLanes  int        `yaml:"forward_lanes" min:"1" max:"12" default:"2"`
	BackwardLanes int        `yaml:"backward_lanes" min:"0" max:"12" default:"2"`
}

// Traffic names the traffic engine.
type Traffic struct {
	Engine  string `yaml:"engine" default:"builtin"`
	Options any    `yaml:",inline"`
}

// Station is a fixed radio.
type Station struct {
	Device `yaml:",inline"`
	// Location replaces position in a scene that states its place on Earth.
	Location *Location `yaml:"location"`
	Zone     *Zone     `yaml:"zone"`
}

// Location is a WGS 84 position and a height above the ground.
type Location struct {
	LatitudeDeg  float64 `yaml:"latitude" unit:"deg" min:"-90" max:"90" required:"true"`
	LongitudeDeg float64 `yaml:"longitude" unit:"deg" min:"-180" max:"180" required:"true"`
	HeightM      float64 `yaml:"height" unit:"m" min:"0" max:"1000" required:"true"`
}

// Zone is schema.Zone as a file gives it.
type Zone struct {
	ForwardM [2]float64 `yaml:"forward" unit:"m" min:"-1e7" max:"1e7" required:"true"`
	LeftM    [2]float64 `yaml:"left" unit:"m" min:"-1e7" max:"1e7" required:"true"`
	HeightM  float64    `yaml:"height" unit:"m" min:"0.1" max:"1000" default:"10"`
}

// Receivers is the radio of every receiver that is in no group. Its position is relative to the middle of the roof.
type Receivers struct {
	Device `yaml:",inline"`
	// VehicleToVehicle adds a link from every receiver to every other. Its station is the sender's id.
	VehicleToVehicle bool `yaml:"vehicle_to_vehicle"`
	// Groups gives the receivers of a type or a class, by its name, a radio of their own.
	Groups map[string]Device `yaml:"groups" sparse:"true"`
}
