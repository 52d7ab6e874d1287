package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/labelled"
)

// grouped writes a count with commas between its thousands.
func grouped(count int) string { return message.NewPrinter(language.English).Sprint(count) }

// inWords describes the scenario.
func inWords(corpus *labelled.Corpus, stats *statistics) []fact {
	s, d := corpus.Scenario, corpus.Dataset
	var engines []string
	for _, engine := range d.Engines {
		engines = append(engines, fmt.Sprintf("%s by %s", engine.Role, engine.Name))
	}
	facts := []fact{{"Place", placeInWords(s)}, {"Traffic", trafficInWords(s, d)}, {"Weather", weatherInWords(s)}}
	if d.Source != "" {
		opening := "Imported from the format " + d.Source + "."
		if d.Measured {
			opening = "Measured, and imported from the format " + d.Source + ". " + s.Card.Description
		}
		facts = []fact{{"Source", strings.Join(append([]string{opening}, d.SourceNotes...), " ")}}
	}
	for _, station := range d.Stations[:min(len(d.Stations), mostStationsShown)] {
		facts = append(facts, fact{"Station", fmt.Sprintf("%s at (%.6g, %.6g, %.6g) m, turned %.4g°, with %s.",
			station.Name, station.PositionM[0], station.PositionM[1], station.PositionM[2], schema.Degrees(station.YawRad),
			arrayInWords(corpus.Labels.Stations[station.Name]))})
	}
	if more := len(d.Stations) - mostStationsShown; more > 0 {
		facts = append(facts, fact{"Stations", fmt.Sprintf("%d more.", more)})
	}
	facts = append(facts,
		fact{"Receivers", receiversInWords(corpus)},
		fact{"Sensors", sensorsInWords(d)},
		fact{"Radio", radioInWords(s.Radio, d.Source == "")},
		fact{"Labels", labelsInWords(&corpus.Labels.Recipe, d.Measured)},
		fact{"Splits", fmt.Sprintf("%s links for training, %s for validation and %s for the test.", grouped(stats.splits[dataset.Train]),
			grouped(stats.splits[dataset.Validation]), grouped(stats.splits[dataset.Test]))},
		fact{"Engines", sentence(engines)},
		fact{"Left out", sentence(d.Ignored)})
	return slices.DeleteFunc(facts, func(f fact) bool { return f.Text == "" })
}

func receiversInWords(corpus *labelled.Corpus) string {
	text := "Each has " + arrayInWords(corpus.Labels.Receiver) + "."
	if whose := corpus.Dataset.GroupInWords(corpus.Labels.Group); whose != "" {
		return "This report covers only " + whose + ". " + text
	}
	return text
}

func sentence(parts []string) string {
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(parts, "; ") + "."
}

func placeInWords(s *scenarios.Scenario) string {
	text := fmt.Sprintf("The generated scene %q.", s.Scene.Generator)
	if s.Scene.File != "" {
		text = "The scene " + filepath.Base(s.Scene.File) + "."
	}
	if road := s.Road.Level(); road != nil {
		text += fmt.Sprintf(" A road of %.0f m with %d + %d lanes of %g m.",
			road.ToM.Sub(road.FromM).Length(), road.ForwardLanes, road.BackwardLanes, road.LaneWidthM)
	}
	if j := s.Junction; j != nil {
		text += fmt.Sprintf(" A signalled crossing with %d + %[1]d lanes of %g m, and traffic on the %s.", j.Lanes, j.LaneWidthM, j.DrivingSide)
	}
	return text
}

func trafficInWords(s *scenarios.Scenario, d *dataset.Dataset) string {
	text := fmt.Sprintf("A snapshot every %g ms, from seed %d.", 1e3*d.IntervalS, d.Seed)
	var kinds []string
	for _, kind := range s.VehicleTypes() {
		kinds = append(kinds, fmt.Sprintf("%s %g × %g × %g m", kind.Name, kind.SizeM.X, kind.SizeM.Y, kind.SizeM.Z))
	}
	if s.Traffic.Engine == "replay" || len(kinds) == 0 {
		return text
	}
	return text + " Vehicles: " + sentence(kinds)
}

func weatherInWords(s *scenarios.Scenario) string {
	var parts []string
	for _, row := range s.Weather.InWords() {
		parts = append(parts, row[0]+" "+row[1])
	}
	return sentence(parts)
}

func arrayInWords(codebook dataset.Codebook) string {
	e := codebook.Elements
	if e == [3]int{1, 1, 1} && len(codebook.Weights) == 1 {
		return "one antenna"
	}
	return fmt.Sprintf("%d × %d × %d elements and %d beams", e[0], e[1], e[2], len(codebook.Weights))
}

// sensorsInWords names only what the dataset has data of.
func sensorsInWords(d *dataset.Dataset) string {
	var kinds []string
	names := map[string][]string{}
	for _, sensor := range d.Sensors {
		kind := dataset.KindOf(sensor)
		if kind == nil {
			continue
		}
		if _, columns := kind.Exports[0].Array(sensor); !d.Has(columns[0]) {
			continue
		}
		words := kind.Describe(sensor) + ", on " + cmp.Or(sensor.Station, "the receiver")
		if names[words] == nil {
			kinds = append(kinds, words)
		}
		names[words] = append(names[words], sensor.Name)
	}
	for i, kind := range kinds {
		kinds[i] = strings.Join(names[kind], ", ") + ": " + kind
	}
	if d.Has(dataset.GridColumn) {
		kinds = append(kinds, "LIDAR grids, as the source gives them")
	}
	if d.Has(dataset.DetectionsColumn) {
		kinds = append(kinds, "the boxes that the source's detector found in the receiver's pictures")
	}
	if len(kinds) == 0 && d.Source != "" {
		return "The imported files have no sensor data."
	}
	return cmp.Or(sentence(kinds), "None.")
}

func labelsInWords(recipe *dataset.Recipe, measured bool) string {
	switch recipe.From {
	case dataset.NoRadio:
		return "Only the splits. The imported files say nothing about beams."
	case dataset.BestPairColumn:
		return "The best pairs that the source names, without rates."
	case dataset.PairGainsColumn:
		if measured {
			return "The beam with the greatest measured power."
		}
		return "The best pair by the gain of each pair, as the source gives it or as its recipe makes it from rays."
	case dataset.ChannelColumn:
		return fmt.Sprintf("The best pair by %s, computed from the source's channel matrices.", recipe.Criterion)
	}
	return fmt.Sprintf("The best pair by %s, over %g MHz and %d subcarriers. They are computed from the paths, not measured.",
		recipe.Criterion, recipe.BandwidthHz/1e6, recipe.Subcarriers)
}

// whyUnscored says what it would take to score a model on a dataset that has no scores.
func whyUnscored(corpus *labelled.Corpus, stats *statistics, failure error) string {
	d := corpus.Dataset
	if absent := d.NeedRadio("scoring"); absent != nil || failure != nil {
		return fmt.Sprintf("No model is scored: %v.", cmp.Or(failure, absent))
	}
	const ownPredictions = `"beamloom report --predictions" scores a file of your own model's choices.`
	advice := `"beamloom train" fits one.`
	switch absent := d.Need("Every built-in model", "rx_position_m"); {
	case stats.withBeams == 0:
		advice = "No link has beams."
	case stats.splits[dataset.Test] == stats.links && absent == nil:
		advice = `Every link is in the test split, so this set is for the models of another: "beamloom evaluate OTHER --on THIS". ` +
			ownPredictions
	case stats.splits[dataset.Test] == 0:
		advice = "No link is in the test split: " + corpus.SplitRule() + "."
	case absent != nil:
		advice = absent.Error() + ". " + ownPredictions
	case min(stats.splits[dataset.Train], stats.splits[dataset.Validation]) == 0:
		advice = "The training or the validation split is empty: " + corpus.SplitRule() + "."
	}
	return "No model is scored. " + advice
}

func radioInWords(radio scenarios.Radio, traced bool) string {
	text := fmt.Sprintf("%g GHz.", radio.FrequencyHz/1e9)
	if !traced {
		return text
	}
	text += fmt.Sprintf(" A link keeps %s. At most on one path: reflections %d, diffractions %d, "+
		"transmissions %d.", radio.PathsInWords(), radio.Reflections, radio.Diffractions, radio.Transmissions)
	if radio.Scattering {
		text += " Diffuse scattering is on."
	}
	return text
}
