package controller

import (
	"encoding/json"
	"regexp"
	"strings"
)

// A key of a Secret or a ConfigMap may hold dots, so all the rest of such a path is the key.
var dataPath = regexp.MustCompile(`^(data|stringData|binaryData)(?:\.(.+)|\["(.+)"\])?$`)

func (r *run) createOnlyPaths(m *member) (all []string) {
	for object, paths := range r.CreateOnly {
		kind, name, _ := strings.Cut(object, "/")
		if strings.EqualFold(kind, m.kind().Kind) && (name == "" || name == m.desired.GetName()) {
			all = append(all, paths...)
		}
	}
	return all
}

func (r *run) createOnlyWaivers() (waivers []waiver) {
	for _, m := range r.members {
		for _, path := range r.createOnlyPaths(m) {
			if path = m.pathToKeep(path); path != "" {
				waivers = append(waivers, waiver{m.kind().Kind, m.desired.GetName(), path, "it is written only at creation"})
			}
		}
	}
	return waivers
}

// pathToKeep gives the path as a report writes it. It gives "" for a key of the data that the live
// object lacks, so that a key which a later release of the operator adds is written once.
func (m *member) pathToKeep(path string) string {
	parts := dataPath.FindStringSubmatch(path)
	if parts == nil || !m.holdsKeys() {
		return path
	}
	field, key := strings.Replace(parts[1], "stringData", "data", 1), parts[2]+parts[3]
	if key == "" {
		return field
	}
	if m.live == nil || !m.hasKey(field, key) {
		return ""
	}
	quoted, _ := json.Marshal(key)
	return field + "[" + string(quoted) + "]"
}

func (m *member) hasKey(field, key string) bool {
	keys, _ := fieldOf(m.live, field).(map[string]any)
	_, isThere := keys[key]
	return isThere
}

func (m *member) holdsKeys() bool {
	return m.kind().Group == "" && (m.kind().Kind == "Secret" || m.kind().Kind == "ConfigMap")
}
