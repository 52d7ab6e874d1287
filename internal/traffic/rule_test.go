package traffic

import (
	"fmt"
	"maps"
	"testing"

	"beamloom/schema"
)

func TestTheNamesOfAListShareTheReceivers(t *testing.T) {
	vehicles := []schema.Vehicle{{ID: "car", Type: "car"}, {ID: "van", Type: "van"}}
	for i := range 50 {
		vehicles = append(vehicles, schema.Vehicle{ID: fmt.Sprint(i), Type: "walker", Class: schema.Pedestrian})
	}
	cutter, random := Cutter{Rule: Rule{Receivers: 5, ReceiverType: "car, pedestrian"}}, schema.Random(1, "test")
	var receivers []string
	for snapshot := range 2 {
		receivers = cutter.markReceivers(vehicles, receivers, random)
		counts := map[string]int{}
		for _, vehicle := range vehicles {
			if vehicle.Receiver {
				counts[vehicle.Type]++
			}
		}
		if !maps.Equal(counts, map[string]int{"car": 1, "walker": 3}) {
			t.Errorf("snapshot %d has the receivers %v", snapshot, counts)
		}
	}
}
