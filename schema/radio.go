package schema

import (
	"math"
	"slices"
)

// Antenna is one end of a link at one instant.
type Antenna struct {
	Name        string // the station's name or the vehicle's id
	Pose        Pose
	VelocityMps Vec3
	Element     Element
}

// Link is one transmitter and one receiver in one snapshot.
type Link struct{ Tx, Rx Antenna }

// Air is the medium between the surfaces. Its zero value is vacuum.
type Air struct {
	Refractivity      float64 // (n - 1)·10⁶
	AbsorptionDBPerKm float64
}

// RadioSettings says which paths a ray tracer looks for. The counts are the most of each interaction on one path.
type RadioSettings struct {
	FrequencyHz   float64
	Reflections   int
	Diffractions  int
	Transmissions int
	// Interactions, unless it is 0, is the most of all kinds together.
	Interactions int
	// Scattering adds paths that end in one diffuse bounce, after at most ScatteringReflections mirror ones.
	Scattering            bool
	ScatteringReflections int
	// Paths is the most that are kept for each link, from the strongest down.
	Paths int
	// WithinDB, unless it is 0, has the paths chosen automatically from those within this much of the strongest. See Kept.
	WithinDB float64
	Air      Air
}

// LeastShare is the part of the strongest path's power that another needs in order to be kept.
func (s RadioSettings) LeastShare() float64 {
	if s.WithinDB == 0 {
		return 0
	}
	return math.Pow(10, -s.WithinDB/10)
}

// An automatic choice keeps the first AlwaysKept paths, those with StrongShare of the strongest's power, and those that add
// SpreadShare to the mean square delay from the strongest.
const AlwaysKept, StrongShare, SpreadShare = 30, 3e-3, 3e-4

// Kept returns those of a link's paths, given strongest first, that the settings keep. Beams need only strong paths, and
// the delay spread late ones too. So an automatic choice keeps a weak path only if it comes late enough to count.
func (s RadioSettings) Kept(paths []Path) []Path {
	count, share := min(len(paths), s.Paths), s.LeastShare()
	for count > 0 && paths[count-1].Power() < share*paths[0].Power() {
		count--
	}
	paths = paths[:count]
	if s.WithinDB == 0 || count <= AlwaysKept {
		return paths
	}
	spread := func(p *Path) float64 {
		lateS := p.DelayS - paths[0].DelayS
		return p.Power() * lateS * lateS
	}
	total := 0.0
	for i := range paths {
		total += spread(&paths[i])
	}
	kept := slices.Clone(paths[:AlwaysKept])
	for i := AlwaysKept; i < count; i++ {
		if p := &paths[i]; p.Power() >= StrongShare*paths[0].Power() || spread(p) >= SpreadShare*total {
			kept = append(kept, *p)
		}
	}
	return kept
}

// TracedLink is a link as the engine placed it, with its paths, strongest first.
type TracedLink struct {
	Link
	Paths []Path
}

// RadioFrame is a radio engine's answer for one snapshot, with the links in the order asked.
type RadioFrame struct {
	Stamp
	Links []TracedLink
}
