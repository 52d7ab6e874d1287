package simulate

import (
	"strings"
	"testing"

	"beamloom/adapters/registry"
	"beamloom/internal/must"
	"beamloom/scenarios"
)

func TestSUMOOnAMapTakesItsStreetsForThePresetsRoad(t *testing.T) {
	engines := registry.Default()
	for engine, kept := range map[string]bool{"builtin": true, "sumo": false} {
		scenario, err := scenarios.Load("tiny",
			[]string{"scene.file=../../adapters/sumo/testdata/blocks.osm", "traffic.engine=" + engine}, engines.Catalog())
		if err != nil {
			t.Fatal(err)
		}
		stage, err := Settle(t.Context(), scenario, engines)
		if err != nil {
			t.Fatal(err)
		}
		if (stage.World.Road != nil) != kept || (stage.Scenario.Road != nil) != kept || (stage.World.Scene.Streets == nil) != kept {
			t.Errorf("with %s the road is %v, and the streets %v", engine, stage.World.Road, stage.World.Scene.Streets)
		}
	}
}

func TestAMapWithoutZonesGetsAWarning(t *testing.T) {
	engines := registry.Default()
	scenario := must.Get(scenarios.Load("tiny", []string{
		"scene.file=../../adapters/sumo/testdata/blocks.osm", "traffic.engine=sumo", "stations.rsu.zone=null",
	}, engines.Catalog()))
	warnings := must.Get(Settle(t.Context(), scenario, engines)).Warnings()
	if !strings.Contains(strings.Join(warnings, ""), "no station has a zone") {
		t.Errorf("the warnings are %q", warnings)
	}
}
