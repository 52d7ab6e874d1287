package serve

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"beamloom/adapters/registry"
	"beamloom/internal/formats/scenefile"
	"beamloom/internal/propagation"
	"beamloom/internal/propagation/shadowing"
	"beamloom/internal/scene"
	"beamloom/internal/scene/material"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/simulate"
)

// openScene is a loaded scene with the things that were added to it.
type openScene struct {
	loaded  *schema.Scene
	seed    uint64
	weather schema.Weather
	things  []*thing
	// ground is the geometry without the things.
	ground func() *scene.Geometry

	// geometry has the loaded meshes and then those of meshed. It is nil when a thing's mesh has changed.
	geometry *scene.Geometry
	meshed   []*thing
	// series traces that geometry with these settings.
	series   *propagation.Series
	settings schema.RadioSettings
	shadows  *shadowing.Model

	radios    sections[scenarios.Radio]
	devices   memo[string, readDevice]
	labels    sections[scenarios.Labels]
	codebooks memo[design, dataset.Codebook]
	ratings   memo[ratingKey, *rating]
}

type openSceneRequest struct {
	Handle int `json:"handle"`
	// Source is a scene file, a scenario or a dataset's manifest by its whole path, a preset's name, or empty for empty space.
	Source string `json:"source"`
	// Scene, Radio and Weather have keys of those sections of a scenario, with their values in JSON.
	Scene   map[string]string `json:"scene"`
	Radio   map[string]string `json:"radio"`
	Weather map[string]string `json:"weather"`
}

// openSceneReply has the scenario's sections, in the form that later requests give them back.
type openSceneReply struct {
	Radio     map[string]any            `json:"radio"`
	Labels    map[string]any            `json:"labels"`
	Stations  map[string]map[string]any `json:"stations"`
	Receivers map[string]any            `json:"receivers"`
	Meshes    int                       `json:"meshes"`
	Notes     []string                  `json:"notes"`
}

func (s *server) openScene(ctx context.Context, request *openSceneRequest) (reply *openSceneReply, err error) {
	opened, load := &openScene{loaded: new(schema.Scene), seed: 1}, (*openScene).loadFile
	opened.ground = sync.OnceValue(func() *scene.Geometry { return scene.New(opened.loaded) })
	if request.Source != "" && scenarios.IsScenario(request.Source) {
		load = (*openScene).loadScenario
	}
	reply, err = load(opened, ctx, request)
	if err != nil {
		return nil, err
	}
	// A scene that the first release stored has the names alone, without its reader's note.
	if ignored := opened.loaded.Ignored; len(ignored) > 0 && len(opened.loaded.Notes) == 0 {
		reply.Notes = append(reply.Notes, "left out: "+strings.Join(ignored, ", "))
	}
	reply.Meshes = len(opened.loaded.Meshes)
	s.open[request.Handle] = opened
	return reply, nil
}

func textOf(keys map[string]string) string {
	var entries []string
	for key, value := range keys {
		entries = append(entries, fmt.Sprintf("%q: %s", key, value))
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func (o *openScene) loadFile(_ context.Context, request *openSceneRequest) (*openSceneReply, error) {
	radio, err := o.radio([]string{textOf(request.Radio)})
	if err != nil {
		return nil, err
	}
	var keys scenarios.Scene
	if err := scenarios.ReadSection(&keys, who, "scene", textOf(request.Scene)); err != nil {
		return nil, err
	}
	if request.Source != "" {
		options := scenefile.Options{Ignore: keys.Ignore, Materials: keys.Materials, Up: keys.Up}
		o.loaded, err = options.Load(request.Source)
		if err != nil {
			return nil, err
		}
	}
	weather := new(scenarios.Weather)
	if err := scenarios.ReadSection(weather, who, "weather", textOf(request.Weather)); err != nil {
		return nil, err
	}
	notes := slices.Concat(material.Notes(o.loaded, radio.FrequencyHz), o.takeWeather(&scenarios.Scenario{Seed: o.seed, Weather: weather}))
	return &openSceneReply{Radio: scenarios.KeysOf(*radio), Notes: notes}, nil
}

// takeWeather returns a note if it had to draw one from a range.
func (o *openScene) takeWeather(scenario *scenarios.Scenario) (notes []string) {
	o.weather = scenario.WeatherIn(0)
	if next := scenario.WeatherIn(1); next.RainMmPerH != o.weather.RainMmPerH || next.VisibilityM != o.weather.VisibilityM {
		notes = append(notes, fmt.Sprintf("the weather is a range, so this is episode 0's, with %.3g mm/h of rain; "+
			"choose another with weather={'rain': ..., 'visibility': ...}", o.weather.RainMmPerH))
	}
	return notes
}

// scenario reads the source with the request's keys. A dataset gives its stored scene, and starts none of its engines.
func (r *openSceneRequest) scenario(engines *registry.Registry) (*scenarios.Scenario, error) {
	var sets []string
	for section, keys := range map[string]map[string]string{"scene": r.Scene, "radio": r.Radio, "weather": r.Weather} {
		for _, key := range slices.Sorted(maps.Keys(keys)) {
			sets = append(sets, fmt.Sprintf("%s.%s=%s", section, key, keys[key]))
		}
	}
	if filepath.Base(r.Source) != "manifest.json" {
		scenario, err := scenarios.Load(r.Source, sets, engines.Catalog())
		if err == nil {
			engines.Trust(scenario.Engines()...)
		}
		return scenario, err
	}
	data, err := dataset.Open(filepath.Dir(r.Source))
	if err != nil {
		return nil, err
	}
	file, err := data.SceneFile()
	if err != nil {
		return nil, &schema.InputError{Cause: err}
	}
	if len(r.Scene) > 0 {
		return nil, schema.BadInput("a dataset keeps its scene as it was traced; to change it, load %s", file)
	}
	scenario, err := scenarios.OfDataset(data, data.Scenario, sets, nil)
	if err == nil {
		scenario.Scene, scenario.StoredScene = scenarios.Scene{File: file}, file
	}
	return scenario, err
}

func (o *openScene) loadScenario(ctx context.Context, request *openSceneRequest) (*openSceneReply, error) {
	if _, err := o.radio([]string{textOf(request.Radio)}); err != nil {
		return nil, err
	}
	engines := registry.Default()
	scenario, err := request.scenario(engines)
	if err != nil {
		return nil, err
	}
	stage, err := simulate.Settle(ctx, scenario, engines)
	if err != nil {
		return nil, err
	}
	o.loaded, o.geometry, o.seed = &stage.World.Scene, stage.Geometry, scenario.Seed
	o.ground = func() *scene.Geometry { return stage.Geometry }
	radio, labels := scenario.Radio, scenario.Labels
	radio.Bands, labels.Band = nil, ""
	reply := &openSceneReply{
		Labels: scenarios.KeysOf(labels), Receivers: scenarios.KeysOf(scenario.Receivers.Device),
		Stations: map[string]map[string]any{}, Notes: slices.Concat(stage.Warnings(), o.takeWeather(scenario)),
	}
	for name, station := range stage.Scenario.Stations {
		reply.Stations[name] = scenarios.KeysOf(station.Device)
	}
	if band := scenario.Labels.Band; band != "" {
		reply.Notes = append(reply.Notes, fmt.Sprintf("the scenario labels its band %s, and a Scene traces the main carrier; "+
			"for that band, give frequency=%g", band, scenario.Radio.Bands[band].FrequencyHz))
	}
	if own := scenarios.DefaultRadio().Engine; radio.Engine != own {
		reply.Notes = append(reply.Notes, "a Scene is traced by the built-in engine, and not by "+radio.Engine)
		radio.Engine, radio.Options = own, nil
	}
	reply.Radio = scenarios.KeysOf(radio)
	return reply, nil
}

var errOneCarrier = schema.BadInput("a trace has one carrier, so leave out band and bands, and trace with each band's frequency")

func (o *openScene) radio(layers []string) (*scenarios.Radio, error) {
	radio, err := o.radios.read("radio", layers)
	switch {
	case err != nil:
		return nil, err
	case radio.Engine != "builtin":
		return nil, schema.BadInput("a Scene is traced by the built-in engine, so leave out engine=%q", radio.Engine)
	case len(radio.Bands) > 0:
		return nil, errOneCarrier
	}
	return radio, nil
}

func (o *openScene) labelling(layers []string) (*scenarios.Labels, error) {
	labels, err := o.labels.read("labels", layers)
	if err == nil && labels.Band != "" {
		return nil, errOneCarrier
	}
	return labels, err
}

// prepare makes the geometry and the series ready for these settings.
func (o *openScene) prepare(settings schema.RadioSettings) error {
	if o.geometry == nil {
		whole := *o.loaded
		whole.Materials, whole.Meshes, o.meshed, o.series = slices.Clip(whole.Materials), slices.Clip(whole.Meshes), nil, nil
		for _, t := range o.things {
			if t.vehicle == nil {
				whole.Meshes, o.meshed = append(whole.Meshes, t.mesh(len(whole.Materials))), append(o.meshed, t)
				whole.Materials = append(whole.Materials, t.material)
			}
		}
		if len(o.meshed) == 0 {
			o.geometry = o.ground()
		} else {
			o.geometry = scene.New(&whole)
		}
	}
	if o.series != nil && settings == o.settings {
		return nil
	}
	tracer, err := propagation.New(o.geometry, settings)
	if err != nil {
		return &schema.InputError{Cause: err}
	}
	if o.shadows == nil || settings.FrequencyHz != o.settings.FrequencyHz {
		o.shadows = shadowing.New(o.loaded.Plants, settings.FrequencyHz)
	}
	o.series, o.settings = tracer.NewSeries(), settings
	return nil
}
