package dataset

import (
	"unsafe"

	"beamloom/schema"
)

// PathsWithoutPoints selects what a channel is made from, which reads faster than "paths".
var PathsWithoutPoints = []string{
	"paths.gain_re", "paths.gain_im", "paths.delay_s", "paths.departure_azimuth_rad", "paths.departure_zenith_rad",
	"paths.arrival_azimuth_rad", "paths.arrival_zenith_rad",
}

// PortGainColumns selects the gains between the ports of dual-polarised elements.
var PortGainColumns = []string{"paths.port_gains.re", "paths.port_gains.im"}

// partsOf gives the real and the imaginary part an address, which spares an allocation for each.
func partsOf(z *complex128) *[2]float64 { return (*[2]float64)(unsafe.Pointer(z)) }

var complexRecord = record(
	member("re", number, func(z *complex128) *float64 { return &partsOf(z)[0] }),
	member("im", number, func(z *complex128) *float64 { return &partsOf(z)[1] }),
)

var taperRecord = record(
	member("back_per_rad", number, func(t *schema.Taper) *float64 { return &t.BackPerRad }),
	member("on_per_rad", number, func(t *schema.Taper) *float64 { return &t.OnPerRad }),
	member("corner_m", number, func(t *schema.Taper) *float64 { return &t.CornerM }),
	member("fade_m", number, func(t *schema.Taper) *float64 { return &t.FadeM }),
)

func pathRecord(layout int) codec[schema.Path] {
	fields := []field[schema.Path]{
		member("gain_re", number, func(p *schema.Path) *float64 { return &partsOf(&p.Gain)[0] }),
		member("gain_im", number, func(p *schema.Path) *float64 { return &partsOf(&p.Gain)[1] }),
		member("delay_s", number, func(p *schema.Path) *float64 { return &p.DelayS }),
		member("doppler_hz", number, func(p *schema.Path) *float64 { return &p.DopplerHz }),
		member("departure_azimuth_rad", number, func(p *schema.Path) *float64 { return &p.DepartureAzimuthRad }),
		member("departure_zenith_rad", number, func(p *schema.Path) *float64 { return &p.DepartureZenithRad }),
		member("arrival_azimuth_rad", number, func(p *schema.Path) *float64 { return &p.ArrivalAzimuthRad }),
		member("arrival_zenith_rad", number, func(p *schema.Path) *float64 { return &p.ArrivalZenithRad }),
		member("interactions", text, func(p *schema.Path) *string { return &p.Interactions }),
		member("points_m", list(vector), func(p *schema.Path) *[]schema.Vec3 { return &p.PointsM }),
	}
	if layout >= 1 {
		fields = append(fields,
			member("edges", list(vector), func(p *schema.Path) *[]schema.Vec3 { return &p.Edges }),
			member("edge_normals", list(vector), func(p *schema.Path) *[]schema.Vec3 { return &p.EdgeNormals }),
			member("tapers", list(taperRecord), func(p *schema.Path) *[]schema.Taper { return &p.Tapers }),
			member("port_gains", list(complexRecord), func(p *schema.Path) *[]complex128 { return &p.PortGains }))
	}
	return record(fields...)
}
