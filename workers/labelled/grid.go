package labelled

import (
	"fmt"

	"beamloom/internal/formats/raymobtime"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/schema/dataset/blob"
)

// Street is the frame that gives a station's surroundings Raymobtime's coordinates, and its yaw.
func (c *Corpus) Street(placed dataset.Station) (frame schema.Frame, yawRad float64) {
	zone, _ := c.Scenario.Stations[placed.Name].Coverage()
	zone.Station = placed.Carrier()
	// An import has those coordinates already. Elsewhere, a frame that is the world's but for rounding keeps every digit.
	frame, yawRad = raymobtime.Street(zone)
	if c.Dataset.Source == "raymobtime" || frame.OriginM.Length() < 1e-9 && frame.Forward.X > 0 {
		return schema.Pose{}.Frame(), 0
	}
	return frame, yawRad
}

// VehicleColumns select each vehicle's box, and where a receiver carries its devices.
var VehicleColumns = []string{"vehicles.id", "vehicles.center_m", "vehicles.size_m", "vehicles.yaw_rad", "vehicles.mount_m"}

// Gridder gives each link the LIDAR grid of the ITU challenge: an import's own, or one made from the sweep of the
// link's LIDAR. It is not safe for concurrent use.
type Gridder struct {
	// Columns are the sample columns that Grid reads.
	Columns []string

	manifest *dataset.Manifest
	stations map[string]stationGrid // empty for an import's own grids
	pointsM  []schema.Vec3
}

type stationGrid struct {
	street  schema.Frame
	lidar   *schema.Sensor
	scanner *blob.Scanner
	decoder *blob.SweepDecoder
}

// NewGridder fails, naming who needs the grid, if the dataset has neither grids nor sweeps.
func (c *Corpus) NewGridder(who string) (*Gridder, error) {
	g := &Gridder{manifest: &c.Dataset.Manifest, stations: map[string]stationGrid{}}
	g.Columns = append([]string{"tx_position_m", "rx_position_m"}, VehicleColumns...)
	for _, placed := range c.Dataset.Stations {
		lidar := LinkLidar(c.Dataset.Sensors, placed.Name)
		switch {
		case lidar == nil && c.Dataset.Source == "":
			return nil, schema.BadInput("%s needs a LIDAR on the receiver or on each station, %w", who, dataset.ErrAbsent)
		case lidar == nil:
			return &Gridder{Columns: []string{dataset.GridColumn}}, c.Dataset.Need(who, dataset.GridColumn)
		}
		scanner, err := blob.NewScanner(*lidar.Lidar, blob.NoNoise, 0)
		if err != nil {
			return nil, err
		}
		street, _ := c.Street(placed)
		g.stations[placed.Name] = stationGrid{street, lidar, scanner, blob.NewSweepDecoder(*lidar.Lidar)}
		g.Columns = append(g.Columns, "lidar_"+lidar.Name)
	}
	return g, nil
}

// Grid returns the grid of a station's link. Heights count from the ground under the receiver.
func (g *Gridder) Grid(sample *dataset.Sample) ([]byte, error) {
	s, made := g.stations[sample.Station]
	if !made {
		return sample.Arrays[dataset.GridColumn], nil
	}
	rangesM, err := s.decoder.Decode(sample.Readings[s.lidar.Name].Sweep)
	if err != nil {
		return nil, fmt.Errorf("episode %d, snapshot %d: %w", sample.Episode, sample.Snapshot, err)
	}
	receiver, street := sample.Vehicle(sample.Receiver), s.street
	street.OriginM.Z = receiver.CenterM.Z - receiver.SizeM.Z/2
	mounted := receiver.Roof().Mount(s.lidar.Mounting).Frame()
	if s.lidar.Station != "" {
		mounted = OnStation(g.manifest, s.lidar).Frame()
	}
	lidar := schema.Frame{
		OriginM: street.LocalPoint(mounted.OriginM), Forward: street.LocalDirection(mounted.Forward),
		Left: street.LocalDirection(mounted.Left), Up: street.LocalDirection(mounted.Up),
	}
	g.pointsM = s.scanner.AppendPoints(g.pointsM[:0], rangesM)
	grid := make([]byte, raymobtime.GridCells)
	raymobtime.FillGrid(grid, &lidar, g.pointsM, street.LocalPoint(sample.TxPositionM), street.LocalPoint(sample.RxPositionM))
	return grid, nil
}
