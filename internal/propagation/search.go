package propagation

import (
	"context"
	"math"

	"gonum.org/v1/gonum/cmplxs"

	"beamloom/internal/scene"
	"beamloom/schema"
)

// The two ends of a link.
const (
	fromTx = iota
	fromRx
)

// weakestPath is the power under which a path is dropped: -250 dB, which is Wireless InSite's threshold.
const weakestPath = 1e-25

// search finds one link's paths at a time, on one goroutine.
type search struct {
	*Tracer
	moment *scene.Moment
	number int // among the goroutines of a call
	stores [2]store
	source *source
	// keptRoots holds the receivers' tubes for the instant's further transmitters. It is nil unless they can use them.
	keptRoots map[schema.Antenna][]tube
	grower
	scatterer
	detourer
	launcher
	smoother
	skyline skyline

	antennas [2]antenna
	queue    queue
	meetings
	route route
	chain [mostStops]tube
	leads []lead
	best  strongest
	// floor is the power that a path needs in order to be kept. It is in 1/m²: the power gain of a path without
	// losses over 1 m, between the strongest directions of the two elements, is the unit.
	floor, unitPower float64
	needs            needs
	// peakGain is the product of the two elements' greatest gains.
	peakGain float64
	// Paths shorter than wayUnderM meet no face that looks down.
	wayUnderM float64
}

// run returns the paths of one of the source's links.
func (s *search) run(ctx context.Context, number int) ([]schema.Path, error) {
	paths, err := s.find(ctx, number)
	s.source.progress(1)
	return paths, s.explain(err, s.source.links[number])
}

func (s *search) find(ctx context.Context, number int) ([]schema.Path, error) {
	src := s.source
	link := src.links[number]
	s.antennas = [2]antenna{placeAntenna(link.Tx, s.geometry.OriginM), placeAntenna(link.Rx, s.geometry.OriginM)}
	for _, a := range s.antennas {
		if !s.moment.Clear(a.frame.OriginM, a.frame.OriginM) {
			return nil, nil // inside a vehicle
		}
	}
	s.peakGain = link.Tx.Element.PeakGain() * link.Rx.Element.PeakGain()
	overOneMetre := s.wavelengthM / (4 * math.Pi)
	s.unitPower = overOneMetre * overOneMetre * s.peakGain
	s.floor = weakestPath / s.unitPower
	s.best = strongest{limit: s.settings.Paths, leastShare: s.settings.LeastShare(), sameM: 1e-3}
	if s.multipleEdges {
		s.best.sameM = 2 * scene.FlatM // the two edges of a thin wall have a path each
	}
	s.needs = needs{}
	s.queue.reset()
	s.leads, s.echoes, s.echoStops = s.leads[:0], s.echoes[:0], s.echoStops[:0]
	s.wayUnderM = 0
	if s.settings.Diffractions > 0 && s.settings.Transmissions == 0 {
		// The underside of a vehicle or a lamp adds nothing that an automatic choice needs.
		s.wayUnderM = s.moment.WayUnderM(s.antennas[fromTx].frame.OriginM, s.antennas[fromRx].frame.OriginM, !s.thrifty)
	}
	rxRoots := s.receiverRoots(link.Rx)
	if s.detailed {
		for i := range src.ways[number] {
			s.tryWay(&src.ways[number][i])
		}
	}
	switch {
	case src.reaching != nil:
		s.tryReaching(src.reaching[number])
	case s.meetsHalfway() && !src.led:
		if err := s.meetHalfway(ctx, rxRoots); err != nil {
			return nil, err
		}
	default:
		for i := range src.leads[number] {
			s.tryLead(&src.leads[number][i], [2][]tube{src.roots, rxRoots})
		}
	}
	if s.multipleEdges {
		s.goOver()
		s.goRound()
	}
	if !s.mirrorsOnly() && !src.led {
		s.offer(src.roots, fromTx, math.Inf(1))
	}
	if s.settings.Diffractions > 0 {
		s.beginMeetings([2][]tube{src.roots, rxRoots})
		s.offer(rxRoots, fromRx, math.Inf(1))
	}
	if s.settings.Scattering {
		s.offerLitAreas(src.litAreasBy(s))
	}
	if err := s.work(ctx); err != nil {
		return nil, err
	}
	src.leads[number] = s.nextLeads(src.leads[number])
	if s.detailed { // last, since few are worth their cost once the floor is known
		s.tryGlimpses([2]*tube{&src.roots[0], &rxRoots[0]})
		for i := range src.glances[number] {
			s.tryGlance(&src.glances[number][i])
		}
	}
	if s.multipleEdges {
		s.crossFaces()
		s.joinDirectEdges()
		s.goRoundToEdges()
		s.addGrazedEdges()
		s.keepSkyline()
	}
	return s.settings.Kept(s.best.paths), nil
}

// receiverRoots returns the tubes that leave a receiver, with all that earlier links have grown from them.
func (s *search) receiverRoots(rx schema.Antenna) []tube {
	const mostKeptTubes = 100_000
	if roots, kept := s.keptRoots[rx]; kept {
		return roots
	}
	memory := &s.stores[fromRx]
	if len(s.keptRoots) == 0 || memory.tubes.size() > mostKeptTubes {
		memory.reset()
		clear(s.keptRoots)
	}
	roots := memory.roots(rx, s.geometry.OriginM)
	if s.keptRoots != nil {
		s.keptRoots[rx] = roots
	}
	return roots
}

// work performs tasks until none could give a path that is strong enough.
func (s *search) work(ctx context.Context) error {
	for count := 1; ; count++ {
		if count%8192 == 0 {
			s.source.progress(0)
		}
		if count%64 == 1 {
			if err := mayContinue(ctx, s.stores[fromTx].tubes.size()+s.stores[fromRx].tubes.size()); err != nil {
				return err
			}
		}
		t := s.queue.pop(s.floor)
		if t == nil {
			return nil
		}
		s.perform(t)
	}
}

func (s *search) perform(t *task) {
	if t.litArea != nil {
		s.scatter(t.litArea)
		return
	}
	tube, end, ceiling := t.tube, int(t.end), t.ceiling
	promise := s.inShadow(t.promise, t.shortestM)
	if promise < promiseToMeet {
		return
	}
	longestM := s.longestM(tube.gain, t.shortestM)
	if !s.mayDescend(tube, end, t.shortestM, longestM) {
		return
	}
	if tube.parent != nil && !s.branches(tube) || promise < promiseToGrow {
		s.meetDirect(tube, end, s.reachM(tube, end, longestM))
		return
	}
	s.growAsNeeded(tube, end, longestM)
	s.offer(tube.children, end, ceiling)
	if s.multipleEdges && promise >= promiseToCross {
		s.crossers[end] = append(s.crossers[end], tube)
	}
	for i := range tube.edges {
		s.meet(tube, &tube.edges[i], end)
		if s.multipleEdges && tube.depth() <= 1 {
			s.noteStrongEdge(tube, &tube.edges[i], end)
		}
	}
}

// isShared reports whether a tube serves other links or diffuse paths too, or must be cut as if it did.
func (s *search) isShared(t *tube, end int) bool {
	return s.thrifty || end == fromTx && (len(s.source.links) > 1 || s.scattersAfter(t))
}

// growAsNeeded grows a tube for paths up to this long, or wholly if it is shared.
func (s *search) growAsNeeded(t *tube, end int, longestM float64) {
	if s.isShared(t, end) {
		s.grow(t, end, everything)
	} else {
		s.grow(t, end, s.reachM(t, end, longestM))
	}
}

// offer queues the tubes from one end that could still give a path strong enough.
//
// No interaction makes a ray stronger than its unfolded length allows, and that holds for diffraction too: a shadow
// boundary gives half the unobstructed field, and at most two of them fall together.
func (s *search) offer(tubes []tube, end int, ceiling float64) {
	targetM := s.antennas[1-end].frame.OriginM
	for i := range tubes {
		t := &tubes[i]
		if t.gain < s.floor*t.straightM2(targetM) {
			continue
		}
		if end == fromTx && !s.meetsHalfway() && t.reaches(targetM) {
			s.tryMirrored(t)
		}
		// The receiver's tubes serve only to meet the transmitter's on an edge.
		mayBend := s.settings.Diffractions > 0 && s.allows(t.depth()+1) && !s.isPastEdges(t)
		if !mayBend && (end == fromRx || !s.branches(t)) {
			continue
		}
		shortestM := t.shortestM(targetM)
		if own := min(ceiling, s.ceilingAt(t.gain, shortestM)); own >= s.floor && !s.isSliver(t, own) {
			promise := math.Inf(1)
			if s.weighsTubes(end) && t.parent != nil {
				promise = s.promise(t, end, shortestM) * s.standing(own)
			}
			if s.inShadow(promise, shortestM) >= promiseToMeet {
				task := s.queue.push(own)
				task.tube, task.end, task.shortestM, task.promise = t, int8(end), shortestM, promise
			}
		}
	}
}

func (s *search) tryMirrored(t *tube) {
	if s.route.mirrored(s, t) {
		s.consider()
	}
}

func (s *search) tryDiffracted(tubes [2]*tube, wedge int32) {
	if s.route.diffracted(s, tubes, wedge) {
		s.consider()
	}
}

// consider keeps the solved route if it is strong enough and really open.
func (s *search) consider() {
	r := &s.route
	if s.multipleEdges && s.detailed && s.source != nil { // a map sums powers, in which the facets' luck evens out
		s.considerOnDetail()
		return
	}
	if s.multipleEdges {
		s.considerBent()
		return
	}
	var path schema.Path
	power := eachPortPair(&s.antennas, &path, func() complex128 { return s.amplitude(r) })
	if power >= s.floor*s.unitPower && r.isOpen(s.moment) {
		s.keepRoute(path, power)
	}
}

// considerBent is consider for a route with any number of edges.
func (s *search) considerBent() {
	r := &s.route
	if len(r.bends) == 0 && !r.findBends(s.moment) { // a caller that has found the bends has found them in the open
		return
	}
	r.mirroredShare = s.smallFacesShare(r)
	if share := r.mirroredShare * s.weighBends(r); !s.mayKeep(share*share, r.lengthM) {
		return
	}
	// A ray test costs less than the field of several edges, and more than that of one.
	isOpen := func() bool { return r.liesOnFaces(s.moment) && r.firstBlocked(s.moment) < 0 }
	if len(r.bends) > 1 && !isOpen() {
		return
	}
	var path schema.Path
	power := s.bentGains(r, &path)
	if r.alongSheet {
		var other schema.Path
		r.underside = true
		r.findBends(s.moment)
		s.weighBends(r)
		s.bentGains(r, &other)
		r.underside, path.Gain = false, path.Gain+other.Gain
		cmplxs.Add(path.PortGains, other.PortGains)
		power = path.Power()
	}
	if power >= s.floorAt(r.lengthM)*s.unitPower && (len(r.bends) > 1 || isOpen()) {
		s.keepRoute(path, power)
	}
}

func (s *search) bentGains(r *route, path *schema.Path) (power float64) {
	if len(r.bends) == 0 {
		return eachPortPair(&s.antennas, path, func() complex128 { return scaled(s.amplitude(r), r.mirroredShare) })
	}
	for i := range r.bends {
		s.fadeAtCorners(&r.bends[i], r.stops[r.bends[i].stop].pointM)
	}
	return eachPortPair(&s.antennas, path, func() complex128 { return scaled(s.bentAmplitude(r), r.mirroredShare) })
}

func (s *search) keepRoute(path schema.Path, power float64) {
	s.leads = append(s.leads, lead{way: wayOf(&s.route), power: power, lengthM: s.route.lengthM})
	path = s.pathOf(&s.route, path)
	if s.multipleEdges && s.source != nil { // a map has no use for them
		path.Tapers = s.tapersOf(&s.route, power)
	}
	s.keep(path)
}

func (s *search) keep(path schema.Path) {
	if s.allows(len(path.Interactions)) {
		s.floor = max(s.floor, s.best.add(path)/s.unitPower)
		s.raiseNeeds()
	}
}
