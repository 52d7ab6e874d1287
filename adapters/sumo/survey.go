package sumo

import (
	"cmp"
	"math"
	"strings"

	"beamloom/internal/formats/sumofile"
	"beamloom/schema"
)

// loaded is what SUMO made of the arguments and the configuration. Asking it saves reading a configuration, with its
// synonyms and relative names, a second time.
type loaded struct {
	version           string
	network           string
	others            []string // route files and additional files
	beginS            float64
	smoothLaneChanges bool
}

func survey(s *server) (loaded, error) {
	_, version, err := s.Version()
	option := func(name string) string {
		value, optionErr := s.Option(name)
		err = cmp.Or(err, optionErr)
		return value
	}
	// A negative value, which means off, is no time to ParseTime.
	number := func(name string) float64 {
		value, _ := sumofile.ParseTime(option(name))
		return value
	}
	l := loaded{
		version: strings.TrimPrefix(version, "SUMO "), network: option("net-file"), beginS: number("begin"),
		smoothLaneChanges: number("lateral-resolution") > 0 || number("lanechange.duration") > 0,
	}
	for path := range strings.SplitSeq(option("route-files")+","+option("additional-files"), ",") {
		if path != "" {
			l.others = append(l.others, path)
		}
	}
	return l, err
}

// placeNetwork lines a user's projected network up with a scene that knows its place on Earth, at the scene's origin
// and with north in the same direction. Any other network gets back the coordinates that it was built from.
func (e *engine) placeNetwork(l loaded) error {
	location, err := sumofile.ReadLocation(l.network)
	origin := e.World.Scene.Origin
	if err != nil || origin == nil || !location.Projected || e.usesMap() {
		e.shiftM = e.options.ShiftM(location.OffsetM)
		return err
	}
	originM, originErr := e.server.Locate(origin.LatitudeDeg, origin.LongitudeDeg)
	northM, northErr := e.server.Locate(origin.LatitudeDeg+0.001, origin.LongitudeDeg)
	e.turnRad = math.Atan2(northM.X-originM.X, northM.Y-originM.Y)
	e.shiftM = e.options.ShiftM(schema.Pose{YawRad: e.turnRad}.Frame().WorldDirection(originM))
	return cmp.Or(originErr, northErr)
}

func (s *site) networkPose() schema.Pose { return schema.Pose{PositionM: s.shiftM, YawRad: s.turnRad} }

func (e *engine) chooseDemand(l loaded) error {
	if e.usesRing() {
		return nil
	}
	err := e.placeNetwork(l)
	if err != nil {
		return err
	}
	var given sumofile.Demand
	for _, path := range l.others {
		if err := given.Add(path); err != nil {
			return err
		}
	}
	switch {
	case given.Sources > 0:
		e.demand, err = newRouteFiles(e.site, given, l.beginS)
	case len(e.options.Routes) > 0:
		err = schema.BadInput("traffic.routes has no vehicle, trip or flow")
	default:
		// A map's roads and buildings share an origin, so a lane that meets a building is a tunnel or a passage.
		e.demand, err = newWanderers(e.site, l, !e.hasOwnNetwork() && e.options.OffsetM == [2]float64{})
	}
	return err
}
