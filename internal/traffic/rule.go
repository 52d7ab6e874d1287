// Package traffic drives vehicles along a road, and cuts any engine's stream of snapshots into episodes.
package traffic

import (
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"beamloom/schema"
)

// Any is the receiver type and the receiver direction that rule out no vehicle.
const Any = "any"

const (
	// maxSnapshots bounds an episode whose receiver never leaves the zone.
	maxSnapshots = 100_000
	// snapshotsWithoutZone is an episode's length when neither a zone nor the rule ends it.
	snapshotsWithoutZone = 100
)

// ErrNoReceiver means that the traffic ended, or the wait ran out, before an episode began.
var ErrNoReceiver = errors.New("no vehicle that may be a receiver came into a station's zone")

// Rule holds the scenario keys that say who the receivers are and how long an episode lasts.
type Rule struct {
	// Receivers is the most receivers at one time. One that leaves the zones is replaced by a vehicle inside.
	Receivers int `yaml:"receivers" min:"1" max:"1000"`
	// ReceiverType names types or classes, with commas between them.
	ReceiverType string `yaml:"receiver_type"`
	// ReceiverDirection is relative to the scenario's road, and means nothing without one.
	ReceiverDirection string `yaml:"receiver_direction" oneof:"forward backward any"`
	// Snapshots fixes an episode's length. With 0 it lasts while its first receiver passes through the zones.
	Snapshots int `yaml:"snapshots" min:"0" max:"100000"`
}

// DefaultRule follows one car through the zone, as in Xu et al. 2023.
func DefaultRule() Rule { return Rule{Receivers: 1, ReceiverType: "car", ReceiverDirection: "forward"} }

func (r Rule) receiverNames() (names []string) {
	for name := range strings.SplitSeq(r.ReceiverType, ",") {
		names = append(names, strings.TrimSpace(name))
	}
	return names
}

func isNamed(name, kind string, class schema.Class) bool {
	return name == Any || strings.EqualFold(name, kind) || strings.EqualFold(name, class.String())
}

// Allows reports whether a vehicle of this type and class may be a receiver.
func (r Rule) Allows(kind string, class schema.Class) bool {
	return slices.ContainsFunc(r.receiverNames(), func(name string) bool { return isNamed(name, kind, class) })
}

// CheckReceivers refuses a receiver type that none of the traffic has.
func (r Rule) CheckReceivers(types []schema.VehicleType, isAbout func(schema.VehicleType) bool) error {
	var known []string
	for _, kind := range types {
		known = append(known, kind.Name)
	}
	for _, name := range r.receiverNames() {
		if !slices.ContainsFunc(types, func(kind schema.VehicleType) bool { return isAbout(kind) && isNamed(name, kind.Name, kind.Class) }) {
			return schema.BadInput("traffic.receiver_type is %q, but must be any or one of the vehicles (%s), with a "+
				"share above 0, or the class of one that the traffic has", name, strings.Join(known, ", "))
		}
	}
	return nil
}

// allowsDirection takes a number that is positive for a vehicle that drives forward.
func (r Rule) allowsDirection(forwardness float64) bool {
	return r.ReceiverDirection == Any || (r.ReceiverDirection == "forward") == (forwardness > 0)
}

// Stream returns the traffic one interval later each time, and io.EOF at its end. The caller keeps the slice.
type Stream func() ([]schema.Vehicle, error)

// Cutter makes episodes by a rule. With no zone, every place counts as covered.
type Cutter struct {
	Rule
	Road      *schema.Road
	Zones     []schema.Zone
	IntervalS float64
	// WaitS is how much traffic may pass before an episode begins.
	WaitS float64
}

// FollowsPassage reports whether an episode is one receiver's passage, as against a fixed number of snapshots.
func (c Cutter) FollowsPassage() bool { return c.Snapshots == 0 && len(c.Zones) > 0 }

// Cut reads the stream until an episode is complete. A passage is that of the vehicle named lead, or with an empty
// name that of the first to enter a zone. The error is io.EOF if the stream ends within the episode, whose snapshots so
// far come with it.
func (c Cutter) Cut(ctx context.Context, next Stream, lead string, random *rand.Rand) ([]schema.Snapshot, error) {
	vehicles, lead, err := c.awaitStart(ctx, next, lead)
	if err != nil {
		return nil, err
	}
	length := c.Snapshots
	if length == 0 && !c.FollowsPassage() {
		length = snapshotsWithoutZone
	}
	var snapshots []schema.Snapshot
	receivers := []string{lead}
	for {
		receivers = c.markReceivers(vehicles, receivers, random)
		if c.FollowsPassage() && !slices.Contains(receivers, lead) {
			return snapshots, nil
		}
		snapshots = append(snapshots, schema.Snapshot{TimeS: float64(len(snapshots)) * c.IntervalS, Vehicles: vehicles})
		if len(snapshots) == length {
			return snapshots, nil
		}
		if len(snapshots) == maxSnapshots {
			return nil, schema.BadInput("the receiver %s is still in the zone after %d snapshots; set "+
				"traffic.snapshots or a longer interval", lead, maxSnapshots)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		vehicles, err = next()
		if err != nil {
			return snapshots, err
		}
	}
}

// awaitStart returns the episode's first snapshot and, for a passage, whose it is.
func (c Cutter) awaitStart(ctx context.Context, next Stream, lead string) ([]schema.Vehicle, string, error) {
	var coveredBefore []string
	for step := 0; step < 2 || float64(step)*c.IntervalS <= c.WaitS; step++ {
		if err := ctx.Err(); err != nil {
			return nil, "", err
		}
		vehicles, err := next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, "", err
		}
		var covered []string
		for _, vehicle := range vehicles {
			if !c.Covers(vehicle.CenterM) {
				continue
			}
			covered = append(covered, vehicle.ID)
			if !c.mayReceive(vehicle) {
				continue
			}
			if !c.FollowsPassage() {
				return vehicles, "", nil
			}
			if step > 0 && (lead == "" || lead == vehicle.ID) && !slices.Contains(coveredBefore, vehicle.ID) {
				return vehicles, vehicle.ID, nil
			}
		}
		coveredBefore = covered
	}
	return nil, "", ErrNoReceiver
}

// markReceivers keeps those of the former receivers that are still covered, and draws others for the free places.
func (c Cutter) markReceivers(vehicles []schema.Vehicle, former []string, random *rand.Rand) []string {
	var receivers []string
	var candidates []*schema.Vehicle
	names := c.receiverNames()
	// People are many and slow, and would take every place if the names did not share them.
	taken, share := make([]int, len(names)), (c.Receivers+len(names)-1)/len(names)
	nameOf := func(v *schema.Vehicle) int {
		return max(0, slices.IndexFunc(names, func(name string) bool { return isNamed(name, v.Type, v.Class) }))
	}
	for i := range vehicles {
		vehicle := &vehicles[i]
		vehicle.Receiver = slices.Contains(former, vehicle.ID) && c.Covers(vehicle.CenterM)
		if vehicle.Receiver {
			receivers = append(receivers, vehicle.ID)
			taken[nameOf(vehicle)]++
		} else if c.mayReceive(*vehicle) && c.Covers(vehicle.CenterM) {
			candidates = append(candidates, vehicle)
		}
	}
	for len(receivers) < c.Receivers && len(candidates) > 0 {
		drawn := random.IntN(len(candidates))
		if vehicle := candidates[drawn]; taken[nameOf(vehicle)] < share {
			vehicle.Receiver, receivers = true, append(receivers, vehicle.ID)
			taken[nameOf(vehicle)]++
		}
		candidates = slices.Delete(candidates, drawn, drawn+1)
	}
	return receivers
}

// Covers reports whether a point lies over a zone.
func (c Cutter) Covers(pointM schema.Vec3) bool {
	return len(c.Zones) == 0 || slices.ContainsFunc(c.Zones, func(zone schema.Zone) bool { return zone.Contains(pointM) })
}

func (c Cutter) mayReceive(vehicle schema.Vehicle) bool {
	if !c.Allows(vehicle.Type, vehicle.Class) {
		return false
	}
	return c.Road == nil || c.allowsDirection(heading(vehicle.YawRad).Dot(c.Road.ToM.Sub(c.Road.FromM)))
}

func heading(yawRad float64) schema.Vec3 {
	sin, cos := math.Sincos(yawRad)
	return schema.V(cos, sin, 0)
}
