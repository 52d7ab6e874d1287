package schema

import "math"

// The letters of Path.Interactions.
const (
	Reflection   = 'R'
	Diffraction  = 'D'
	Scatter      = 'S'
	Transmission = 'T'
)

// Path is one ray from the transmitter to the receiver.
type Path struct {
	// Gain is the amplitude at the carrier, with the propagation phase and both elements' patterns.
	Gain complex128
	// PortGains is empty unless an end is dual-polarised. It then has the gain to the receiver's first port from each of
	// the transmitter's, followed by those to its second. Gain is the first of them.
	PortGains []complex128
	DelayS    float64
	DopplerHz float64

	DepartureAzimuthRad, DepartureZenithRad float64
	// Arrival angles point from the receiver back along the path.
	ArrivalAzimuthRad, ArrivalZenithRad float64

	Interactions string // one letter for each point, from the transmitter on
	PointsM      []Vec3 // without the two antennas
	// Edges has a unit vector along the edge of each diffraction, and EdgeNormals the normals of its two faces. They are
	// empty where the engine does not give them.
	Edges, EdgeNormals []Vec3
	// Tapers has one for each diffraction, or is empty.
	Tapers []Taper
}

// Taper is how a diffraction's amplitude changes across an array, beyond what the path's geometry tells.
type Taper struct {
	// BackPerRad and OnPerRad are the share that it gains as the ray back to the transmitter, or on to the receiver, turns
	// right-handedly about the edge. They are large where a face's reflection nearly cancels the passing wave.
	BackPerRad, OnPerRad float64
	// The edge ends CornerM along it from the path's point, and the amplitude falls evenly to nothing over the last
	// FadeM. Both are 0 where no corner is near.
	CornerM, FadeM float64
}

// Power is the squared size of an amplitude.
func Power(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

// Power is the path's power gain, between the two ports that it serves best.
func (p Path) Power() float64 {
	power := Power(p.Gain)
	for _, gain := range p.PortGains {
		power = max(power, Power(gain))
	}
	return power
}

// PowerDB is the path's power gain in decibels.
func (p Path) PowerDB() float64 { return 10 * math.Log10(p.Power()) }
