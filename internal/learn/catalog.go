package learn

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"beamloom/schema"
)

// methods gives each model at its defaults.
var methods = map[string]func() Method{}

func register[M Method](name string, defaults func() M) {
	methods[name] = func() Method { return defaults() }
}

// Names lists the models, Position first.
func Names() []string {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(methods)), func(name string) bool { return name == Position })
	return append([]string{Position}, others...)
}

// Options lends each model's options, at their defaults, to scenario files.
func Options() map[string]func() any {
	options := map[string]func() any{}
	for name, defaults := range methods {
		options[name] = func() any { return defaults() }
	}
	return options
}

// NewMethod returns a model with settings laid over its defaults. Settings are nil, a Method, or options as JSON or
// as a map.
func NewMethod(name string, settings any) (Method, error) {
	defaults, known := methods[name]
	if !known {
		return nil, schema.BadInput("there is no model %q; the models are %s", name, strings.Join(Names(), ", "))
	}
	method := defaults()
	if err := overlay(name, method, settings); err != nil {
		return nil, err
	}
	return method, nil
}

func overlay(name string, method Method, settings any) error {
	text, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(method); err != nil {
		return schema.BadInput("options of model %s: %w", name, err)
	}
	return nil
}

// NewDesign is NewMethod for a model that must have a feature and a network.
func NewDesign(name string, settings any) (Design, error) {
	method, err := NewMethod(name, settings)
	design, is := method.(Design)
	if err == nil && !is {
		err = schema.BadInput("the model %s has no feature for each link", name)
	}
	return design, err
}
