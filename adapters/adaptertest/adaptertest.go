// Package adaptertest is the conformance suite for engines, with one entry point for each role.
package adaptertest

import (
	"context"
	"errors"
	"iter"
	"math"
	"os"
	"reflect"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"beamloom/adapters"
	"beamloom/schema"
)

// Need skips the test unless the driver's simulator is ready. With BEAMLOOM_NO_SKIP set it fails instead.
func Need[Setup any, Role adapters.Engine](t testing.TB, driver adapters.Driver[Setup, Role], options any) {
	t.Helper()
	health := driver.Health(t.Context(), options)
	if health.State == adapters.Ready {
		return
	}
	err := &adapters.UnavailableError{Engine: driver.Name, Health: health}
	if os.Getenv("BEAMLOOM_NO_SKIP") != "" {
		t.Fatal(err)
	}
	t.Skip(err)
}

// World is flat concrete ground with a four-lane road along +y, right of the origin.
func World() *schema.World {
	return &schema.World{
		Scene: schema.Scene{
			Materials: []schema.Material{{Name: "concrete", Layers: []schema.Layer{{ITU: "concrete", ThicknessM: 0.3}}}},
			Meshes: []schema.Mesh{{
				Name: "ground", Triangles: [][3]int32{{0, 1, 2}, {0, 2, 3}},
				VerticesM: []schema.Vec3{{X: -400, Y: -500}, {X: 400, Y: -500}, {X: 400, Y: 400}, {X: -400, Y: 400}},
			}},
		},
		Road: &schema.Road{
			FromM: schema.V(12, -150, 0), ToM: schema.V(12, 150, 0), LaneWidthM: 3.5, ForwardLanes: 2, BackwardLanes: 2,
		},
		VehicleTypes: []schema.VehicleType{
			{Name: "bus", SizeM: schema.V(11, 3, 3.3), Share: 1}, {Name: "car", SizeM: schema.V(4, 1.8, 1.5), Share: 2},
		},
	}
}

// Episode has three snapshots on the World's road, 0.5 s apart. The receiver "car" drives north; "bus" drives south
// on its left, and comes between it and the origin in the last snapshot.
func Episode() schema.Episode {
	episode, types := schema.Episode{Number: 7}, World().VehicleTypes
	for _, timeS := range []float64{0, 0.5, 1} {
		episode.Snapshots = append(episode.Snapshots, schema.Snapshot{TimeS: timeS, Vehicles: []schema.Vehicle{
			{ID: "bus", Type: "bus", SizeM: types[0].SizeM, CenterM: schema.V(10.25, 10-12*timeS, 1.65),
				YawRad: -math.Pi / 2, VelocityMps: schema.V(0, -12, 0)},
			{ID: "car", Type: "car", SizeM: types[1].SizeM, CenterM: schema.V(17.25, -14+10*timeS, 0.75),
				YawRad: math.Pi / 2, VelocityMps: schema.V(0, 10, 0), Receiver: true},
		}})
	}
	return episode
}

func open[Setup any, Role adapters.Engine](t *testing.T, driver adapters.Driver[Setup, Role], setup Setup) Role {
	t.Helper()
	engine, err := driver.Open(t.Context(), setup)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := engine.Close(); err != nil {
			t.Error(err)
		}
	})
	if info := engine.Info(); info.Name != driver.Name || info.Version == "" || info.Concurrency < 0 {
		t.Errorf("the driver %s opened an engine with the info %+v", driver.Name, info)
	}
	return engine
}

func orDefaults(options any, defaults func() any) any {
	if options == nil && defaults != nil {
		return defaults()
	}
	return options
}

// together does the work in two goroutines at once, if the engine allows that.
func together(engine adapters.Engine, work func(worker int)) {
	var workers sync.WaitGroup
	for worker := range 2 {
		if workers.Go(func() { work(worker) }); engine.Info().Concurrency == 1 {
			workers.Wait()
		}
	}
	workers.Wait()
}

func cancelled(t *testing.T) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	return ctx
}

func wantSame(t *testing.T, what string, want, got any) {
	t.Helper()
	if !reflect.DeepEqual(want, got) && !cmp.Equal(want, got, cmpopts.EquateEmpty()) {
		t.Errorf("%s differs (-want +got):\n%.2000s", what, cmp.Diff(want, got, cmpopts.EquateEmpty()))
	}
}

func wantNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %g, want %g within %g", what, got, want, tolerance)
	}
}

// checkStream tests what sensors and radios have in common, and returns the frames.
func checkStream[Frame any](t *testing.T, engine adapters.Engine, count int,
	run func(context.Context) iter.Seq2[Frame, error],
) []Frame {
	collect := func(ctx context.Context) (frames []Frame, err error) {
		for frame, err := range run(ctx) {
			if err != nil {
				return frames, err
			}
			frames = append(frames, frame)
		}
		return frames, nil
	}
	first, err := collect(t.Context())
	if err != nil || len(first) != count {
		t.Fatalf("%d frames for %d snapshots: %v", len(first), count, err)
	}
	t.Run("cancelled", func(t *testing.T) {
		if _, err := collect(cancelled(t)); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want the context's error", err)
		}
	})
	t.Run("same again, in parallel and after an abandoned episode", func(t *testing.T) {
		for _, err := range run(t.Context()) {
			if err != nil {
				t.Error(err)
			}
			break
		}
		together(engine, func(int) {
			again, err := collect(t.Context())
			if err != nil {
				t.Error(err)
			}
			wantSame(t, "the second answer", first, again)
		})
	})
	return first
}
