package propagation

import (
	"cmp"
	"slices"

	"beamloom/schema"
)

// lead is the way of a path that a link has, or had an instant ago. Most old leads still give a path, and trying them
// first raises the floor before any tube is grown. They are solved and tested like any other candidate, so one that has
// gone stale, or whose numbers now belong to another vehicle, costs only time.
type lead struct {
	way
	power, lengthM float64
	smoothed       bool
}

// strongestLeads sorts leads and drops the repeated ones.
func strongestLeads(leads []lead) []lead {
	slices.SortFunc(leads, func(a, b lead) int {
		if a.power == b.power {
			return compareWays(a.way, b.way)
		}
		return cmp.Compare(b.power, a.power)
	})
	return slices.Compact(leads)
}

// nextLeads returns the leads to try at the next instant, in the storage of old ones. They are of paths that the tubes
// would find anyway, so that they change no result.
func (s *search) nextLeads(storage []lead) []lead {
	storage = storage[:0]
	s.leads = strongestLeads(s.leads)
	for _, l := range s.leads {
		if l.edges <= 1 && !s.detailed && !s.thrifty && len(storage) < s.settings.Paths {
			storage = append(storage, l)
		}
	}
	return storage
}

func (s *search) tryLead(l *lead, roots [2][]tube) {
	count := int(l.count)
	bend := slices.Index(l.kinds[:count], schema.Diffraction)
	for i, part := range l.parts[:count] {
		if i == bend && int(part) >= s.moment.WedgeCount() || i != bend && int(part) >= s.moment.FaceCount() {
			return
		}
	}
	tubes := [2]*tube{&roots[fromTx][0], &roots[fromRx][0]}
	for i := 0; i < count && i != bend; i++ {
		tubes[fromTx] = s.continued(i, tubes[fromTx], l.parts[i], l.kinds[i] == schema.Transmission)
	}
	if bend < 0 {
		s.tryMirrored(tubes[fromTx])
		return
	}
	for i := count - 1; i > bend; i-- {
		tubes[fromRx] = s.continued(i, tubes[fromRx], l.parts[i], l.kinds[i] == schema.Transmission)
	}
	s.tryDiffracted(tubes, l.parts[bend])
}
