package observe_test

import (
	"slices"
	"testing"

	"beamloom/adapters/registry"
	"beamloom/internal/learn"
	"beamloom/internal/must"
	"beamloom/orchestrator"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/workers/labelled"
	"beamloom/workers/observe"
)

// The two datasets have their antenna and LIDAR in the same places.
func TestATypesMountGivesAModelWhatTheDevicesOwnPositionsGive(t *testing.T) {
	first := func(sets ...string) (cloudM []schema.Vec3, grid []byte) {
		dir := t.TempDir()
		scenario := must.Get(scenarios.Load("tiny", append([]string{
			"episodes=1", "traffic.snapshots=1", "sensors=null", "sensors.top={kind: lidar, model: vlp16}",
			"radio.reflections=0", "radio.diffractions=0",
		}, sets...), registry.Default().Catalog()))
		must.Get(orchestrator.Generate(t.Context(), scenario, orchestrator.Options{Dir: dir, Engines: registry.Default()}))
		c := must.Get(labelled.Open(dir, ""))
		see := func(inputs learn.Inputs) *learn.Observation {
			observer := must.Get(observe.New(c, "test", inputs, nil))
			for link, err := range c.Links(t.Context(), labelled.AllSplits, observer.Columns...) {
				must.Do(err)
				return observer.Observe(&learn.Site{}, link.Sample, 0)
			}
			return nil
		}
		return see(learn.Inputs{Lidar: learn.NearPoints}).CloudM, see(learn.Inputs{Lidar: learn.LidarGrid}).Grid
	}
	wantedM, wantedGrid := first("receivers.position=[1.5, 0.5, 1.25]", "sensors.top.position=[1.5, 0.5, 1.5]")
	cloudM, grid := first("receivers.position=[0, 0, 0.25]", "vehicles.car.mount=[1.5, 0.5, 1]", "vehicles.van.mount=[1.5, 0.5, 1]",
		"vehicles.bus.mount=[1.5, 0.5, 1]")
	near := func(a, b schema.Vec3) bool { return a.Sub(b).Length() < 0.01 }
	if len(wantedM) == 0 || !slices.EqualFunc(cloudM, wantedM, near) {
		t.Errorf("%d points are not the %d of the same LIDAR without a mount", len(cloudM), len(wantedM))
	}
	if !slices.Equal(grid, wantedGrid) {
		t.Error("the grids differ")
	}
}
