package scenarios

import (
	"reflect"
	"strings"
)

// ReadSection fills a *Scene, *Radio, *Labels or *Device from keys that a program gives, with a scenario's defaults
// and checks. Each layer is a map in JSON or YAML, and is laid over those before it. Messages start with who and name.
func ReadSection(section any, who, name string, layers ...string) error {
	from := &source{name: who}
	l, r := loader{root: newMapping(origin{source: from})}, reader{}
	for _, text := range append([]string{"{}"}, layers...) {
		keys, err := parseYAML(text, from)
		if err != nil {
			r.fault(l.root.origin, name, "%v", err)
			return r.report()
		}
		layer := newMapping(l.root.origin)
		layer.entries[name] = keys
		layer.moveTo(l.root.origin)
		l.add(layer)
	}
	keys := l.root.entries[name]
	r.refuseUnknown(name, keys, r.readFields(name, keys, reflect.ValueOf(section).Elem()))
	if device, isDevice := section.(*Device); isDevice && len(r.faults) == 0 {
		alone := Scenario{Receivers: Receivers{Device: *device}}
		r.readAntennas(&alone, l.root)
		*device = alone.Receivers.Device
		for i := range r.faults {
			r.faults[i].key = strings.Replace(r.faults[i].key, ReceiverKeys("")[0], name, 1)
		}
	}
	if len(r.faults) > 0 {
		return r.report()
	}
	return nil
}

// KeysOf is the inverse of ReadSection. Unlike Resolved, it gives each file's whole path.
func KeysOf(section any) map[string]any {
	r := resolver{files: map[string]string{}}
	keys := r.resolveSection("", reflect.ValueOf(section))
	for dotted, path := range r.files {
		within, names := keys, strings.Split(dotted, ".")
		for _, name := range names[:len(names)-1] {
			within = within[name].(map[string]any)
		}
		within[names[len(names)-1]] = path
	}
	return keys
}
