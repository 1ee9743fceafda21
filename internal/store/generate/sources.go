package main

import (
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const versionFunction = "schema_version"

var (
	sourceDirs     = []string{"sql/functions", "sql/views"}
	versionLiteral = regexp.MustCompile(`RETURN \d+;`)
	mention        = regexp.MustCompile(`\blatch\.(\w+)`)
)

// sources holds the file of each function and view, by name.
type sources map[string]file

// object is the name of the function or view that a source file defines.
func (f file) object() string { return strings.TrimSuffix(filepath.Base(f.path), ".sql") }

func readSources() (sources, error) {
	all := sources{}
	for _, dir := range sourceDirs {
		err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".sql" {
				return err
			}
			source, err := readFile(path)
			if twin, taken := all[source.object()]; taken {
				return fmt.Errorf("%s and %s have the same name", twin.path, path)
			}
			all[source.object()] = source
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if !versionLiteral.MatchString(all[versionFunction].text) {
		return nil, fmt.Errorf("%s.sql must exist and hold `RETURN <number>;`", versionFunction)
	}
	return all, nil
}

// versionFunction is the source of schema_version as of a version.
func (s sources) versionFunction(version int) file {
	source := s[versionFunction]
	source.text = versionLiteral.ReplaceAllString(source.text, fmt.Sprintf("RETURN %d;", version))
	return source
}

// at returns the files as of a version, in an order that PostgreSQL accepts. That is name order, except that a view
// or SQL function follows what it mentions. A plpgsql body may name what is defined further down.
func (s sources) at(version int) []file {
	pending := maps.Clone(s)
	pending[versionFunction] = s.versionFunction(version)
	var ordered []file
	var add func(name string)
	add = func(name string) {
		source, waiting := pending[name]
		if !waiting {
			return
		}
		delete(pending, name)
		if !strings.Contains(source.text, "LANGUAGE plpgsql") {
			for _, found := range mention.FindAllStringSubmatch(source.text, -1) {
				add(found[1])
			}
		}
		ordered = append(ordered, source)
	}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		add(name)
	}
	return ordered
}
