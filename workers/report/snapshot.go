package report

import (
	"cmp"
	"context"
	"fmt"
	"html/template"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"beamloom/internal/beams"
	"beamloom/internal/sketch"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/schema/dataset/blob"
	"beamloom/workers/labelled"
)

const (
	mostPathsShown = 10
	rayRangeDB     = 25
)

// snapshot is one link as every sensor and the radio saw it.
type snapshot struct {
	Title, Text string
	Pictures    []picture
	Figures     []*figure
	Paths       *table
}

type picture struct {
	Name   string
	Source template.URL
}

func snapshots(ctx context.Context, corpus *labelled.Corpus, place *place, examples []example) (shown []snapshot, err error) {
	rater := beams.NewRater(&corpus.Labels.Recipe).Until(ctx)
	for i, e := range examples {
		sample, err := findSample(corpus, e.Key)
		if err != nil {
			return nil, err
		}
		s := snapshot{Title: e.reason, Text: describeLink(sample, e.best), Paths: pathsTable(sample.Paths)}
		var returnsM []schema.Vec3
		for _, sensor := range corpus.Dataset.Sensors {
			reading := sample.Readings[sensor.Name]
			if len(reading.Image) > 0 {
				s.Pictures = append(s.Pictures, picture{sensor.Name, dataURL(http.DetectContentType(reading.Image), reading.Image)})
			}
			returnsM, err = appendReturns(returnsM, corpus.Dataset, sample, sensor)
			if err != nil {
				return nil, err
			}
		}
		name := "snapshot-" + strconv.Itoa(i+1)
		var plan *figure
		if corpus.Dataset.Has("rx_position_m") && len(drawableRays(sample))+len(sample.Vehicles) > 0 {
			plan = place.rays(name+"-rays", sample, returnsM)
			markReportedPosition(corpus.Dataset, sample, plan)
			s.Figures = []*figure{plan}
		}
		if tooMany := rater.CheckAllRates(sample.Station); tooMany != nil {
			s.Text += fmt.Sprintf(" The other pairs are not shown: %v.", tooMany)
		} else {
			s.Figures = append(s.Figures, ratesFigure(name+"-rates", rater, sample, e.best))
		}
		radar, err := radarFigure(name+"-radar", corpus.Dataset, sample, plan)
		if err != nil {
			return nil, err
		}
		if radar != nil {
			s.Figures = append(s.Figures, radar)
		}
		shown = append(shown, s)
	}
	return shown, rater.Err()
}

func findSample(corpus *labelled.Corpus, key dataset.Key) (*dataset.Sample, error) {
	shard := corpus.ShardOf(key.Episode)
	labels, err := corpus.Labels.Read(shard)
	if err != nil {
		return nil, err
	}
	samples, err := corpus.Dataset.OpenSamples(shard)
	if err != nil {
		return nil, err
	}
	defer samples.Close()
	sample, err := samples.Row(slices.IndexFunc(labels, func(l dataset.Label) bool { return l.Key == key }))
	return &sample, err
}

func describeLink(sample *dataset.Sample, best *dataset.Beams) string {
	text := fmt.Sprintf("Episode %d, snapshot %d, from %s to %s. Station beam %d and receiver beam %d give %.2f bit/s/Hz.",
		sample.Episode, sample.Snapshot, sample.Station, sample.Receiver, best.TxBeam, best.RxBeam, best.Rate)
	if sample.Blocker != "" {
		text += fmt.Sprintf(" The direct path is cut by %s.", sample.Blocker)
	}
	return text
}

func pathsTable(paths []schema.Path) *table {
	if len(paths) == 0 {
		return nil
	}
	t := &table{Caption: "Azimuths of departure and arrival run counter-clockwise from +x.", Words: 1}
	if len(paths) > mostPathsShown {
		t.Caption = fmt.Sprintf("The strongest %d of %d paths. %s", mostPathsShown, len(paths), t.Caption)
	}
	var kinds []string
	t.Header = []string{"path", "gain (dB)", "delay (ns)", "AoD", "AoA"}
	for _, path := range paths[:min(len(paths), mostPathsShown)] {
		kinds = append(kinds, path.Interactions)
		t.add(cmp.Or(path.Interactions, "direct"), fmt.Sprintf("%.1f", path.PowerDB()),
			fmt.Sprintf("%.1f", 1e9*path.DelayS),
			fmt.Sprintf("%.0f°", schema.Degrees(path.DepartureAzimuthRad)),
			fmt.Sprintf("%.0f°", schema.Degrees(path.ArrivalAzimuthRad)))
	}
	t.Caption = strings.TrimSpace(t.Caption + " " + interactionsInWords(kinds))
	return t
}

// appendReturns places a LIDAR's points in the world by the stored calibration, so a wrong mounting shows as points
// beside the walls and vehicles.
func appendReturns(
	pointsM []schema.Vec3, d *dataset.Dataset, sample *dataset.Sample, sensor schema.Sensor,
) ([]schema.Vec3, error) {
	sweep := sample.Readings[sensor.Name].Sweep
	pose, found := sketch.SensorPose(d.Stations, sample, sensor)
	if len(sweep) == 0 || !found {
		return pointsM, nil
	}
	returnsM, err := blob.CleanPoints(*sensor.Lidar, sweep)
	if err != nil {
		return nil, err
	}
	const aboveRoadM = 0.3
	roadM, frame := math.Inf(-1), pose.Frame()
	if receiver, found := sample.FindVehicle(sample.Receiver); found {
		roadM = receiver.CenterM.Z - receiver.SizeM.Z/2
	}
	for _, localM := range returnsM {
		if pointM := frame.WorldPoint(localM); pointM.Z > roadM+aboveRoadM {
			pointsM = append(pointsM, pointM)
		}
	}
	return pointsM, nil
}

// drawableRays leaves out the paths whose points an import does not give.
func drawableRays(sample *dataset.Sample) []schema.Path {
	return slices.DeleteFunc(slices.Clone(sample.Paths[:min(len(sample.Paths), mostPathsShown)]), func(path schema.Path) bool {
		return path.Interactions != "" && len(path.PointsM) == 0
	})
}

func (p *place) rays(name string, sample *dataset.Sample, returnsM []schema.Vec3) *figure {
	f, rays := p.plan(name, "From above.", returnsM), drawableRays(sample)
	f.explain(len(rays) > 1, "Rays fade from dark to yellow over %d dB.", rayRangeDB)
	f.explain(len(rays) < min(len(sample.Paths), mostPathsShown), "Paths whose points the source does not give are left out.")
	f.height = 225
	for _, v := range sample.Vehicles {
		outline := rectangle(schema.Pose{PositionM: v.CenterM, YawRad: v.YawRad}.Frame(),
			[2]float64{-v.SizeM.X / 2, v.SizeM.X / 2}, [2]float64{-v.SizeM.Y / 2, v.SizeM.Y / 2})
		switch v.ID {
		case sample.Receiver:
			f.area("receiver", outline, translucent(blue, 0.6), blue)
		case sample.Blocker:
			f.area("blocker", outline, translucent(red, 0.3), red)
		default:
			f.area("", outline, translucent(grey, 0.2), grey)
		}
	}
	if _, found := sample.FindVehicle(sample.Receiver); !found {
		f.marks("receiver", flat(sample.RxPositionM), blue, 3, draw.CircleGlyph{})
	}
	framed := flat(sample.TxPositionM, sample.RxPositionM)
	reachM := sample.TxPositionM.Sub(sample.RxPositionM).Length()
	for _, path := range slices.Backward(rays) {
		strength := max(0, 1+(path.PowerDB()-sample.Paths[0].PowerDB())/rayRangeDB)
		ray := &plotter.Line{XYs: slices.Concat(flat(sample.TxPositionM), flat(path.PointsM...), flat(sample.RxPositionM))}
		ray.Color, ray.Width = shade(0.25+0.7*strength), vg.Length(0.5+0.7*strength)
		f.Add(ray)
		for _, pointM := range path.PointsM {
			if pointM.Sub(sample.RxPositionM).Length() < 2*reachM {
				framed = append(framed, flat(pointM)...)
			}
		}
	}
	if len(returnsM) > 0 {
		glyph := draw.GlyphStyle{Color: lidarColour, Radius: 1.5, Shape: draw.CircleGlyph{}}
		f.name("LIDAR", &plotter.Scatter{GlyphStyle: glyph})
	}
	p.finish(f, framed, 7)
	return f
}

func ratesFigure(name string, rater *beams.Rater, sample *dataset.Sample, best *dataset.Beams) *figure {
	rater.Load(sample)
	rxBeams := rater.ReceiverBeams()
	f := pairMap(name, fmt.Sprintf("The rate of every beam pair, from white at 0 to black at %.2f bit/s/Hz.", best.Rate),
		rater.Pairs()/rxBeams, rxBeams, func(pair int) float64 { return rater.Rate(pair) / max(best.Rate, 1e-300) })
	f.height = 225
	f.marks("best pair", plotter.XYs{{X: float64(best.TxBeam), Y: float64(best.RxBeam)}}, green, 9, draw.RingGlyph{})
	return f
}
