package train

import (
	"context"

	"beamloom/internal/learn"
	"beamloom/internal/learn/lidarmap"
	"beamloom/schema"
	"beamloom/schema/dataset"
)

// vehicleSizesM lists the scenario's kinds of vehicle.
func (c *Corpus) vehicleSizesM() (sizesM [][3]float64) {
	for _, kind := range c.Scenario.VehicleTypes() {
		sizesM = append(sizesM, kind.SizeM.Array())
	}
	return sizesM
}

// surveyStreets gives each station the map that its training sweeps show, if the model learns one.
func (c *Corpus) surveyStreets(ctx context.Context, watcher *observer, stations []*station) error {
	const mostSweeps = 400 // for each station, which show every wall many times over
	if !watcher.about.Surveys {
		return nil
	}
	type surveyed struct {
		*station
		survey *lidarmap.Survey
		links  int
	}
	byName := map[string]*surveyed{}
	for _, s := range stations {
		byName[s.site.Station] = &surveyed{station: s, survey: lidarmap.NewSurvey(c.vehicleSizesM())}
	}
	for link, err := range c.Links(ctx, dataset.Train, watcher.columns...) {
		if err != nil {
			return err
		}
		s := byName[link.Station]
		if s == nil || !teaches(link) {
			continue
		}
		if s.links%(1+len(s.Train)/mostSweeps) == 0 {
			s.survey.Add(watcher.observe(&s.site, link.Sample, 0).Sweep())
		}
		s.links++
	}
	for _, s := range stations {
		s.site.Street = byName[s.site.Station].survey.Street()
		c.addRadio(&s.site)
	}
	return watcher.err
}

// addRadio tells a site with a map about both radios.
func (c *Corpus) addRadio(site *learn.Site) {
	if site.Street == nil {
		return
	}
	station, receiver := c.Scenario.Stations[site.Station], c.Scenario.Receivers
	pose := schema.Pose{YawRad: station.Pose().YawRad - site.YawRad, TiltRad: station.Pose().TiltRad}
	settings := c.Scenario.Radio.Settings()
	site.Radio = &lidarmap.Radio{
		Station:     schema.Antenna{Name: site.Station, Pose: pose, Element: station.Element()},
		Receiver:    schema.Antenna{Pose: receiver.Pose(), Element: receiver.Element()},
		FrequencyHz: settings.FrequencyHz, Air: settings.Air, Recipe: &c.Labels.Recipe,
	}
}
