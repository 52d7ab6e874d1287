package verify

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"beamloom/schema"
	"beamloom/schema/dataset"
)

// These allow for an outside engine's rounding, and are far under what a vehicle moves between snapshots.
const (
	positionToleranceM = 0.02
	angleToleranceRad  = 0.004
)

// groupedKey is a link with its receiver's group.
type groupedKey struct {
	dataset.Key
	group string
}

// checkPairing reads every row of a shard and returns the links, or the first row whose parts do not fit together.
func (c *checker) checkPairing(shard dataset.Shard) (links []groupedKey, err error) {
	reader, err := c.data.OpenSamples(shard)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	var instant []dataset.Sample // the rows so far of the present snapshot
	for s, err := range reader.All() {
		if err != nil {
			return nil, err
		}
		if len(instant) > 0 && (s.Episode != instant[0].Episode || s.Snapshot != instant[0].Snapshot) {
			instant = instant[:0]
		}
		if err := c.checkRow(&s, instant); err != nil {
			return nil, fmt.Errorf("episode %d, snapshot %d, %s to %s: %w",
				s.Episode, s.Snapshot, s.Station, s.Receiver, err)
		}
		instant, links = append(instant, s), append(links, groupedKey{s.Key, s.Group})
	}
	return links, nil
}

func (c *checker) checkRow(s *dataset.Sample, instant []dataset.Sample) error {
	if slices.ContainsFunc(instant, func(other dataset.Sample) bool { return other.Key == s.Key }) {
		return errors.New("the link is there twice")
	}
	if c.scenario == nil {
		return nil
	}
	if len(instant) > 0 && (s.TimeS != instant[0].TimeS || !slices.Equal(s.Vehicles, instant[0].Vehicles)) {
		return errors.New("its time or vehicles differ from those of the snapshot's other links")
	}
	roof, err := c.checkAntennas(s)
	if err != nil {
		return err
	}
	for _, band := range append([]string{""}, c.scenario.BandNames()...) {
		paths, kind := s.Paths, ""
		if band != "" {
			paths, kind = s.OtherPaths[band], " of the band "+band
		}
		if i := slices.IndexFunc(paths, func(path schema.Path) bool { return !fitsEnds(path, s) }); i >= 0 {
			return fmt.Errorf("path %d%s does not run between the two antennas", i, kind)
		}
	}
	for _, sensor := range dataset.SensorsOf(c.data.Sensors, s.Group) {
		if err := checkReading(s, sensor, c.carrier(sensor, roof)); err != nil {
			return fmt.Errorf("sensor %s: %w", sensor.Name, err)
		}
	}
	return nil
}

func (c *checker) station(name string) (schema.Pose, bool) {
	for _, station := range c.data.Stations {
		if station.Name == name {
			return station.Carrier(), true
		}
	}
	return schema.Pose{}, false
}

func (c *checker) carrier(sensor schema.Sensor, roof schema.Pose) schema.Pose {
	if station, onStation := c.station(sensor.Station); onStation {
		return station
	}
	return roof
}

// checkAntennas returns the receiver's roof.
func (c *checker) checkAntennas(s *dataset.Sample) (schema.Pose, error) {
	mounting := c.scenario.Receivers.DeviceOf(s.Group).Pose()
	receiver, found := s.FindVehicle(s.Receiver)
	if found && s.Group != c.scenario.Receivers.GroupOf(receiver) {
		return schema.Pose{}, fmt.Errorf("its receiver is not of the group %q", s.Group)
	}
	if !found || !isAt(receiver.AntennaPose(mounting), s.RxPositionM, s.RxYawRad) {
		return schema.Pose{}, errors.New("the receiving antenna is not on its vehicle")
	}
	tx, found := c.station(s.Station)
	if sender, isVehicle := s.FindVehicle(s.Station); !found && isVehicle {
		tx, found = sender.AntennaPose(mounting), true
	}
	if !found || !isAt(tx, s.TxPositionM, s.TxYawRad) {
		return schema.Pose{}, errors.New("the transmitting antenna is not in its place")
	}
	return receiver.Roof(), nil
}

func isAt(pose schema.Pose, positionM schema.Vec3, yawRad float64) bool {
	return pose.PositionM.Sub(positionM).Length() <= positionToleranceM &&
		math.Abs(math.Remainder(pose.YawRad-yawRad, 2*math.Pi)) <= angleToleranceRad
}

// fitsEnds reports whether the path's angles lead from each antenna to the point next to it.
func fitsEnds(p schema.Path, s *dataset.Sample) bool {
	leadsTo := func(legM schema.Vec3, azimuthRad, zenithRad float64) bool {
		lengthM := legM.Length()
		missM := legM.AddScaled(schema.FromAngles(azimuthRad, zenithRad), -lengthM).Length()
		return missM <= positionToleranceM+angleToleranceRad*lengthM
	}
	points := slices.Concat([]schema.Vec3{s.TxPositionM}, p.PointsM, []schema.Vec3{s.RxPositionM})
	return leadsTo(points[1].Sub(s.TxPositionM), p.DepartureAzimuthRad, p.DepartureZenithRad) &&
		leadsTo(points[len(points)-2].Sub(s.RxPositionM), p.ArrivalAzimuthRad, p.ArrivalZenithRad)
}

func checkReading(s *dataset.Sample, sensor schema.Sensor, carrier schema.Pose) error {
	reading := s.Readings[sensor.Name]
	if kind := dataset.KindOf(sensor); kind != nil && !kind.Complete(sensor, reading) {
		return errors.New("its data is missing")
	}
	frame := carrier.Mount(sensor.Mounting).Frame()
	if at := reading.TruePositionM; at != nil && !(at.Sub(frame.OriginM).Length() <= positionToleranceM) {
		return errors.New("its antenna is not in its place")
	}
	if sensor.Radar != nil {
		return checkEchoes(s, sensor, frame)
	}
	for _, box := range reading.Boxes {
		vehicle, found := s.FindVehicle(box.ID)
		missM := frame.WorldPoint(box.CenterM).Sub(vehicle.CenterM).Length()
		if !found || !(missM <= positionToleranceM+angleToleranceRad*box.CenterM.Length()) {
			return fmt.Errorf("it saw %s elsewhere than the radio did", box.ID)
		}
	}
	return nil
}
