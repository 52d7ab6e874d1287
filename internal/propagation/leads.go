package propagation

import (
	"cmp"
	"slices"

	"beamloom/schema"
)

// mostStops is the most interactions on one path.
const mostStops = MostReflections + MostTransmissions + 1

// lead is the faces and the wedge of a path that a link had an instant ago. Most leads still give a path, and trying
// them first raises the floor before any tube is grown. They are solved and tested like any other candidate, so one
// that has gone stale, or whose numbers now belong to another vehicle, costs only time.
type lead struct {
	faces [mostStops]int32
	kinds [mostStops]byte
	count int
	wedge int32
	power float64
}

func leadOf(r *route, power float64) lead {
	l := lead{count: len(r.stops), wedge: r.wedge, power: power}
	for i, stop := range r.stops {
		l.faces[i], l.kinds[i] = stop.face, stop.kind
	}
	return l
}

// bestLeads returns the strongest of the leads that the search has noted, each once, in the storage of old ones.
func (s *search) bestLeads(storage []lead) []lead {
	slices.SortStableFunc(s.leads, func(a, b lead) int { return cmp.Compare(b.power, a.power) })
	leads := slices.Compact(s.leads)
	return append(storage[:0], leads[:min(len(leads), s.settings.Paths)]...)
}

func (s *search) tryLead(l *lead, roots [2][]tube) {
	if int(slices.Max(l.faces[:])) >= s.moment.FaceCount() {
		return
	}
	tubes, bend := [2]*tube{&roots[fromTx][0], &roots[fromRx][0]}, 0
	for ; bend < l.count && l.kinds[bend] != schema.Diffraction; bend++ {
		tubes[fromTx] = s.continued(bend, tubes[fromTx], l.faces[bend], l.kinds[bend] == schema.Transmission)
	}
	for i := l.count - 1; i > bend; i-- {
		tubes[fromRx] = s.continued(i, tubes[fromRx], l.faces[i], l.kinds[i] == schema.Transmission)
	}
	if bend == l.count {
		s.tryMirrored(tubes[fromTx])
	} else if int(l.wedge) < s.moment.WedgeCount() {
		s.tryDiffracted(tubes, l.wedge)
	}
}
