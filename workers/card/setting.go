package card

import (
	"fmt"
	"strings"

	"beamloom/scenarios"
	"beamloom/schema/dataset"
)

// Carrier is the frequency with its unit.
func (c *Card) Carrier() string {
	frequencyHz := c.scenario.Radio.FrequencyHz
	if frequencyHz < 1e9 {
		return fmt.Sprintf("%.6g MHz", frequencyHz/1e6)
	}
	return fmt.Sprintf("%.6g GHz", frequencyHz/1e9)
}

// Band is the tag of the carrier's range. mmWave begins with 3GPP's FR2.
func (c *Card) Band() string {
	switch frequencyHz := c.scenario.Radio.FrequencyHz; {
	case frequencyHz <= 6e9:
		return "sub-6ghz"
	case frequencyHz < 24e9:
		return "mid-band"
	}
	return "mmwave"
}

// Setting lists the place, the radios and the sensors, each as a name and a description.
func (c *Card) Setting() (rows [][2]string) {
	s := c.scenario
	add := func(name, format string, values ...any) {
		rows = append(rows, [2]string{name, fmt.Sprintf(format, values...)})
	}
	further := func(band string, frequencyHz float64) {
		add("further carrier", "%g GHz, in the column %s", frequencyHz/1e9, dataset.PathsColumn(band))
	}
	tuned, mainHz := c.Tuning()
	if tuned == "" {
		add("carrier", "%s", c.Carrier())
	} else {
		add("carrier of the labels", "%s, in the column %s", c.Carrier(), dataset.PathsColumn(tuned))
		further("", mainHz)
	}
	for _, name := range s.BandNames() {
		if name != tuned {
			further(name, s.Radio.Bands[name].FrequencyHz)
		}
	}
	if c.Source == "" {
		if s.Scene.File != "" {
			add("scene", "from the file %s", s.Scene.File)
		} else {
			add("scene", "from the generator %s", s.Scene.Generator)
		}
	}
	rows = append(rows, s.Weather.InWords()...)
	for _, name := range s.StationNames() {
		add("station "+name, "%s", describeRadio(s.Stations[name].Device))
	}
	if len(c.Groups) == 0 {
		add("receivers", "%s", describeRadio(s.Receivers.Device))
	} else { // a view's scenario has one group's radio, in the place of the others'
		add(c.GroupInWords(c.Group()), "%s", describeRadio(s.Receivers.Device))
	}
	for _, group := range s.Receivers.GroupNames() {
		add(c.GroupInWords(group), "%s", describeRadio(s.Receivers.Groups[group]))
	}
	for _, sensor := range c.Sensors {
		carrier := "each receiver"
		if sensor.Station != "" {
			carrier = "station " + sensor.Station
		} else if sensor.Group != "" {
			carrier = c.GroupInWords(sensor.Group)
		}
		if kind := dataset.KindOf(sensor); kind != nil {
			add("sensor "+sensor.Name, "%s, on %s", kind.Describe(sensor), carrier)
		}
	}
	return rows
}

func describeRadio(device scenarios.Device) string {
	var sides []string
	for _, count := range device.Array.Elements {
		if count > 1 {
			sides = append(sides, fmt.Sprint(count))
		}
	}
	pattern := device.Pattern + " pattern"
	if device.PatternFile != "" {
		pattern = "the pattern in " + device.PatternFile
	}
	element := fmt.Sprintf("%s, %s polarisation", pattern, device.Polarization)
	if sides == nil {
		return "one element; " + element
	}
	return fmt.Sprintf("%s elements, %g wavelengths apart; %s", strings.Join(sides, " x "), device.Array.SpacingWavelengths, element)
}

// Simplifications says where the paths fall short of a real street's.
func (c *Card) Simplifications() (sentences []string) {
	radio := c.scenario.Radio
	add := func(holds bool, format string, values ...any) {
		if holds {
			sentences = append(sentences, fmt.Sprintf(format, values...))
		}
	}
	add(radio.Bodies == scenarios.BoxBodies, "To the radio, each road vehicle is a level metal box.")
	add(radio.Bodies != scenarios.BoxBodies, "To the radio, each road vehicle is a body of a few flat faces of metal and glass, without its wheels.")
	add(true, "A link keeps %s.", radio.PathsInWords())
	// As docs/accuracy.md measures.
	const converged = "On the street of `vision-v2x`, %d paths give the best pair of 1,000 paths on %s of the links, with %s of " +
		"its rate and %s of the median delay spread."
	add(radio.Paths == 5, converged, 5, "80%", "98.5%", "25%")
	add(radio.Paths == 25, converged, 25, "90%", "99.6%", "69%")
	add(true, "The most reflections on a path is %d.", radio.Reflections)
	add(radio.Diffractions == 0, "No path bends round an edge, so shadows are too deep.")
	add(radio.Diffractions == 1, "A path bends round one edge at most, so the loss behind a vehicle or a roof is too large.")
	add(radio.Transmissions == 0, "No path passes through a wall.")
	add(!radio.Scattering, "Surfaces only mirror, and scatter nothing.")
	return sentences
}
