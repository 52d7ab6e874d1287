package registry

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"beamloom/adapters"
	"beamloom/scenarios"
	"beamloom/schema"
)

// Finding is the health of one engine in one role.
type Finding struct {
	Role    string         `json:"role"`
	Engine  string         `json:"engine"`
	State   adapters.State `json:"state"`
	Version string         `json:"version"`
	Detail  string         `json:"detail"`
	Install string         `json:"install"`

	probe func(context.Context, any) adapters.Health
}

// Names lists the engines of all roles, each once.
func (r *Registry) Names() (names []string) {
	for _, f := range r.unexamined() {
		if !slices.Contains(names, f.Engine) {
			names = append(names, f.Engine)
		}
	}
	return names
}

func (r *Registry) unexamined() []Finding {
	return slices.Concat(r.Worlds.unexamined("world"), r.Traffic.unexamined("traffic"),
		r.Sensors.unexamined("sensors"), r.Radio.unexamined("radio"))
}

// Examine probes the engines of these names with their default options, or all engines if none is named.
func (r *Registry) Examine(ctx context.Context, names []string) ([]Finding, error) {
	findings, known := r.unexamined(), r.Names()
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, schema.BadInput("there is no engine %q; %s", name, scenarios.Choices(name, known))
		}
	}
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return len(names) > 0 && !slices.Contains(names, f.Engine) })
	var probes errgroup.Group
	for i := range findings {
		probes.Go(func() error {
			f := &findings[i]
			health := f.probe(ctx, nil)
			f.State, f.Version, f.Detail, f.Install = health.State, health.Version, health.Detail, health.Install
			return ctx.Err()
		})
	}
	return findings, probes.Wait()
}

func (d Drivers[Setup, Role]) unexamined(role string) (findings []Finding) {
	for _, driver := range d {
		if !slices.ContainsFunc(findings, func(f Finding) bool { return f.Engine == driver.Name }) {
			findings = append(findings, Finding{Role: role, Engine: driver.Name, probe: driver.Health})
		}
	}
	return findings
}
