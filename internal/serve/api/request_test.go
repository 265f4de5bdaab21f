package api

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func TestAWholeLimitOnWorkMayBeWrittenAsAFloat(t *testing.T) {
	for _, work := range []string{"1000", "1000.0", "1e3"} {
		if r, err := Decode([]byte(`{"op":"path","from":[0,0,0],"to":[0,0,0],"max_work":` + work + `}`)); err != nil || r.MaxWork != 1000 {
			t.Errorf("%s gives %d, %v", work, r.MaxWork, err)
		}
	}
}

var refusals = map[string]string{
	``:                                "not a JSON object",
	`null`:                            "not a JSON object",
	`[{"op":"nearest"}]`:              "not a JSON object",
	`{"op":"nearest"`:                 "not valid JSON",
	`{"op":"nearest","at":[0,0,0]}{}`: "not valid JSON",
	"{\"id\":\"\xff\"}":               "not UTF-8",
	`{}`:                              `no "op"`,
	`{"op":7}`:                        `no "op"`,
	`{"op":"fly"}`:                    `unknown op "fly"`,

	`{"op":"nearest"}`:                                 `needs "at"`,
	`{"op":"nearest","AT":[0,0,0]}`:                    `unknown field "AT"`,
	`{"op":"nearest","at":[0,0,0],"to":[0,0,0]}`:       `unknown field "to"`,
	`{"op":"nearest","at":[0,0]}`:                      `needs "at"`,
	`{"op":"nearest","at":[0,0,0,0]}`:                  `needs "at"`,
	`{"op":"nearest","at":[0,null,0]}`:                 `needs "at"`,
	`{"op":"nearest","at":[0,"1",0]}`:                  `needs "at"`,
	`{"op":"nearest","at":[[0,0,0]]}`:                  `needs "at"`,
	`{"op":"nearest","at":"0,0,0"}`:                    `needs "at"`,
	`{"op":"nearest","at":[0,1e999,0]}`:                `needs "at"`,
	`{"op":"path","from":[0,0,0]}`:                     `needs "to"`,
	`{"op":"nearest","at":[0,0,0],"extents":[1,-1,1]}`: "none negative",
	`{"op":"nearest","at":[0,0,0],"extents":2}`:        "three half-sizes",
	`{"op":"nearest","at":[0,0,0],"agent":1}`:          "must be a name",

	`{"op":"tiles","near":[0,0,0]}`:                               "give both",
	`{"op":"random","radius":3}`:                                  "give both",
	`{"op":"tiles","near":[0,0],"radius":3}`:                      `"near" must be three numbers`,
	`{"op":"tiles","near":[0,0,0],"radius":-3}`:                   "not negative",
	`{"op":"tiles","near":[0,0,0],"radius":1e999}`:                "must be a number",
	`{"op":"random","seed":1.5}`:                                  "whole number",
	`{"op":"tiles","seed":1}`:                                     `unknown field "seed"`,
	`{"op":"path","from":[0,0,0],"to":[0,0,0],"follow_ground":1}`: "true or false",

	`{"op":"path","from":[0,0,0],"goals":[]}`:                     "one or more points",
	`{"op":"path","from":[0,0,0],"goals":[0,0,0]}`:                "one or more points",
	`{"op":"path","from":[0,0,0],"goals":[[0,0,0]],"to":[0,0,0]}`: "only one of them",
	`{"op":"path","from":[0,0,0],"to":[0,0,0],"max_work":0}`:      "a whole number above 0",
	`{"op":"path","from":[0,0,0],"to":[0,0,0],"max_work":1.5}`:    "a whole number above 0",
	`{"op":"path","from":[0,0,0],"to":[0,0,0],"max_length":-1}`:   "a number above 0",
	`{"op":"nearest","at":[0,0,0],"island":"roof"}`:               `an "island" request`,
	`{"op":"valid"}`:                         `needs "points"`,
	`{"op":"valid","points":[[0,0,0],null]}`: "one or more points",

	`{"op":"random","costs":["water"]}`:      "a number for each area",
	`{"op":"random","costs":{"water":"4"}}`:  "a number for each area",
	`{"op":"random","costs":{"water":null}}`: "a number for each area",
	`{"op":"random","avoid":"water"}`:        "a list of areas",
	`{"op":"random","avoid":[null]}`:         "a list of areas",
}

func TestDecodeRefuses(t *testing.T) {
	for text, want := range refusals {
		if _, err := Decode([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

const fullRequest = ` { "op" : "path", "from" : [ -1, 2.5e1 ,3 ], "to":[4,5,6], "extents":[0,1,2], "agent":"dog", "id":12345678901234567890 } `

func TestDecode(t *testing.T) {
	for text, want := range map[string]Request{
		fullRequest: {
			ID: []byte("12345678901234567890"), Op: OpPath, Agent: "dog",
			From: [3]float64{-1, 25, 3}, To: [3]float64{4, 5, 6}, Extents: &[3]float64{0, 1, 2},
		},
		`{"op":"nearest","at":[1,2,3],"extents":null,"agent":null}`: {Op: OpNearest, At: [3]float64{1, 2, 3}},
	} {
		if got, err := Decode([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

// Whatever Decode accepts, encoding/json must read the same way; and any ID must fit into an answer.
func FuzzDecode(f *testing.F) {
	f.Add([]byte(fullRequest))
	for text := range refusals {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		got, err := Decode(text)
		if _, err := json.Marshal(Answer{ID: got.ID}); err != nil {
			t.Fatal(err)
		}
		if err != nil {
			return
		}
		var fields map[string]json.RawMessage // of a repeated key, only the last counts
		if err := json.Unmarshal(text, &fields); err != nil {
			t.Fatal(err)
		}
		points := map[string]*[3]float64{"at": &got.At, "from": &got.From, "to": &got.To, "extents": got.Extents}
		for name, point := range points {
			var want *[3]float64
			if fields[name] != nil && (name != "to" || got.Goals == nil) && (json.Unmarshal(fields[name], &want) != nil || !reflect.DeepEqual(point, want)) {
				t.Errorf("%s is %v, want %v", name, point, want)
			}
		}
	})
}
