package preview

import (
	"cmp"
	"context"
	"image"
	"image/color"
	"math"
	"slices"

	"beamloom/internal/sketch"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/schema/dataset/blob"
)

// sensorPanels shows each sensor on the first link that has it, from the bytes that a run would store.
func (p *preview) sensorPanels(ctx context.Context) (panels []*pen, err error) {
	if len(p.rows) == 0 {
		return nil, nil
	}
	sensors := p.stage.Scenario.SensorList()
	shown := sketch.CamerasInTurn(sensors)
	slices.SortStableFunc(sensors, func(a, b schema.Sensor) int { return cmp.Compare(dataset.KindOf(a).Name, dataset.KindOf(b).Name) })
	for _, sensor := range sensors {
		if sensor.Camera == nil {
			shown = append(shown, sensor)
		}
	}
	stations := p.stage.Scenario.StoredStations()
	for _, sensor := range shown {
		at := slices.IndexFunc(p.rows, func(row dataset.Sample) bool { return sensor.Group == "" || sensor.Group == row.Group })
		if at < 0 {
			continue
		}
		row := &p.rows[at]
		if err := ctx.Err(); err != nil { // a large picture takes seconds to decode
			return nil, err
		}
		pose, _ := sketch.SensorPose(stations, row, sensor)
		var panel *pen
		switch {
		case sensor.Lidar != nil:
			panel, err = p.sweepPanel(sensor, pose, row)
		case sensor.Radar != nil:
			panel, err = p.radarPanel(sensor, pose, row)
		case sensor.Gnss != nil:
			panel = p.gnssPanel(sensor)
		default:
			panel, err = p.cameraPanel(sensor, pose, row)
		}
		if err != nil {
			return nil, err
		}
		panel.tag(p.spellings[sensor.Name]+" on "+p.spellings[cmp.Or(sensor.Station, row.Receiver)], 0, 0, 0, textColour)
		panels = append(panels, panel)
	}
	return panels, nil
}

func (p *preview) cameraPanel(sensor schema.Sensor, pose schema.Pose, row *dataset.Sample) (*pen, error) {
	reading := row.Readings[sensor.Name]
	width, height, rgb, err := blob.DecodePicture(reading.Image)
	if err != nil {
		return nil, err
	}
	scale := min(float64(sensorsHeight)/float64(height), float64(sheetWidth-2*gap)/float64(width))
	optics := *sensor.Camera
	optics.Width, optics.Height = max(1, int(scale*float64(width))), max(1, int(scale*float64(height)))
	sensor.Camera = &optics
	panel := p.typeface.newPen(optics.Width, sensorsHeight, panelColour)
	panel.paste(image.Rect(0, 0, optics.Width, optics.Height), width, height, rgb)
	for _, box := range reading.Boxes {
		const leastPixels = 40 // of the panel; a crowd's boxes would hide the picture
		colour := textColour
		if box.ID == row.Blocker {
			colour = blockerColour
		} else if box.ID != row.Receiver && float64(box.VisiblePixels)*scale*scale < leastPixels {
			continue
		}
		panel.stroke(sketch.BoxStrokes(sensor, box), colour, 1)
	}
	panel.rays(sketch.Lens{Frame: pose.Frame(), Camera: optics}, p.raysOf([]dataset.Sample{*row}), 2.5)
	return panel, nil
}

// sweepPanel shows a LIDAR's points from above with its forward axis to the right, the higher the lighter. A
// weak return is dimmed, if the LIDAR has intensities.
func (p *preview) sweepPanel(sensor schema.Sensor, pose schema.Pose, row *dataset.Sample) (*pen, error) {
	const width, pixelsPerM = sensorsHeight * 8 / 3, 3.5
	pointsM, err := blob.CleanPoints(*sensor.Lidar, row.Readings[sensor.Name].Sweep)
	if err != nil {
		return nil, err
	}
	intensities, err := dataset.PointIntensities(sensor, row)
	if err != nil {
		return nil, err
	}
	panel, level := p.typeface.newPen(width, sensorsHeight, panelColour), schema.Pose{TiltRad: pose.TiltRad}.Frame()
	lowestM := math.Inf(1)
	for i := range pointsM {
		pointsM[i] = level.WorldPoint(pointsM[i])
		lowestM = min(lowestM, pointsM[i].Z)
	}
	for i, pointM := range pointsM {
		x, y := int(width/2+pixelsPerM*pointM.X), int(sensorsHeight/2-pixelsPerM*pointM.Y)
		share := min((pointM.Z-lowestM)/2, 1)
		light := 1.0
		if i < len(intensities) {
			light = min(1, 0.6+float64(intensities[i])/250)
		}
		colour := color.RGBA{uint8(light * (45 + 160*share)), uint8(light * (75 + 180*share)), uint8(light * (130 + 110*share)), 255}
		if colour.G > panel.picture.RGBAAt(x, y).G {
			panel.picture.SetRGBA(x, y, colour)
		}
	}
	panel.dot(width/2, sensorsHeight/2, 2, textColour)
	return panel, nil
}
