package builtin

import (
	"reflect"
	"testing"

	"beamloom/adapters"
	"beamloom/internal/must"
	"beamloom/schema"
)

func TestIdleCoresChangeNoPathAndAreGivenBack(t *testing.T) {
	engine := must.Get(Radio.Open(t.Context(), adapters.RadioSetup{
		World: &schema.World{}, Settings: schema.RadioSettings{FrequencyHz: 28e9, Reflections: 2, Diffractions: 1, Paths: 3},
	}))
	var request adapters.RadioRequest
	for i := range 50 {
		van := schema.Vehicle{CenterM: schema.V(float64(i)/5, 3, 1), SizeM: schema.V(5, 2, 2)}
		request.Episode.Snapshots = append(request.Episode.Snapshots, schema.Snapshot{Vehicles: []schema.Vehicle{van}})
		var link schema.Link
		link.Tx.Pose.PositionM, link.Rx.Pose.PositionM = schema.V(0, 0, 1.5), schema.V(10, 0, 1)
		request.Links = append(request.Links, []schema.Link{link})
	}
	collect := func() (frames []schema.RadioFrame) {
		for frame, err := range engine.Trace(t.Context(), request) {
			if must.Do(err); frame.Snapshot != len(frames) || len(frame.Links[0].Paths) != 3 {
				t.Fatalf("frame %d is %+v", len(frames), frame)
			}
			frames = append(frames, frame)
		}
		return frames
	}
	alone := collect()
	request.Idle = make(chan struct{}, 2)
	request.Idle <- struct{}{}
	request.Idle <- struct{}{}
	if helped := collect(); len(alone) != 50 || !reflect.DeepEqual(helped, alone) || len(request.Idle) != 2 {
		t.Errorf("%d frames alone differ from %d with help, or only %d cores came back", len(alone), len(helped), len(request.Idle))
	}
}
