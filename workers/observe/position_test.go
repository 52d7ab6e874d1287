package observe

import (
	"testing"

	"beamloom/schema"
	"beamloom/schema/dataset"
)

func TestAStationsCameraLeavesOutTheReceiverWhereverItsAntennaIs(t *testing.T) {
	bus := schema.Vehicle{ID: "bus", CenterM: schema.V(0, 0, 1.6), SizeM: schema.V(12, 2.5, 3.2)}
	car := schema.Vehicle{ID: "car", CenterM: schema.V(5, 3, 0.75), SizeM: schema.V(4.4, 1.8, 1.5)}
	for _, antennaM := range []schema.Vec3{{Z: 3.25}, {X: -5, Z: 3.25}, {X: 6.1, Z: 1}} {
		sample := &dataset.Sample{Key: dataset.Key{Receiver: "bus"}, RxPositionM: antennaM, Vehicles: []schema.Vehicle{bus, car}}
		if left := withoutOwn([]schema.Vehicle{car, bus}, sample); len(left) != 1 || left[0] != car {
			t.Errorf("with the antenna at %v, these are left: %v", antennaM, left)
		}
	}
}
