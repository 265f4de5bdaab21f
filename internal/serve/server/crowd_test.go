package server

import (
	"encoding/json"
	"io"
	"testing"

	"navwatch/crowd"
	"navwatch/internal/base/geom"
	"navwatch/internal/serve/viewer"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/teststore"
)

const crossing = "GET /viewer/crowd?from=10,0,10&to=30,0,10&count="

func twoHalls() testscene.Scene {
	return testscene.Scene{
		testscene.Box("west", geom.Vec{1, -1, 1}, geom.Vec{18, 0, 19}),
		testscene.Box("east", geom.Vec{22, -1, 1}, geom.Vec{39, 0, 19}),
	}
}

func TestACrowdWaitsForASaveAndJamsAtTheBridge(t *testing.T) {
	const count = 60
	project := teststore.New(t, "")
	s, _ := start(t, Options{}, project.Build(twoHalls()).Path())
	response, err := send(s, crossing+"60", "")
	must(t, err)
	defer response.Body.Close()
	lines, heldAtBridge := json.NewDecoder(response.Body), 0
	waitForAll := func(want crowd.State) {
		for reached := 0; reached < count; {
			var frame viewer.CrowdFrame
			must(t, lines.Decode(&frame))
			if frame.Seconds > 300 {
				t.Fatalf("not all are %s: %v", want, frame)
			}
			reached = 0
			for _, agent := range frame.Agents {
				if agent.State == want {
					reached++
				} else if want == crowd.Arrived && agent.State == "held_up" && agent.At[0] > 14 && agent.At[0] < 19 {
					heldAtBridge++
				}
			}
		}
	}
	waitForAll(crowd.Blocked)
	project.Build(append(twoHalls(), testscene.Box("bridge", geom.Vec{17, -1, 9}, geom.Vec{23, 0, 10.6})))
	waitForAll(crowd.Arrived)
	if heldAtBridge == 0 {
		t.Error("nobody was held up at the bridge")
	}
	if err := lines.Decode(new(any)); err != io.EOF {
		t.Errorf("after all had arrived came %v", err)
	}
}

func TestCrowdsAreLimitedAndEndWithTheirRequests(t *testing.T) {
	s, _ := start(t, Options{}, teststore.Build(t, twoHalls(), "").Path())
	for _, count := range []string{"", "0", "201", "1.5", "1e9"} {
		expect(t, s, 400, "1 to 200 agents", crossing+count, "")
	}
	expect(t, s, 400, "two points", "GET /viewer/crowd?from=nan,0,0&to=5,0,5&count=1", "")
	expect(t, s, 400, "at the start", "GET /viewer/crowd?from=5,90,5&to=5,0,5&count=1", "")
	expect(t, s, 400, "at the goal", "GET /viewer/crowd?from=5,0,5&to=1e300,0,5&count=1", "")
	expect(t, s, 400, "no agent", crossing+"1&agent=elf", "")

	var pages []io.Closer
	for range mostCrowds {
		response, err := send(s, crossing+"1", "")
		must(t, err)
		pages = append(pages, response.Body)
	}
	expect(t, s, 429, "walking already", crossing+"1", "")
	for _, page := range pages {
		must(t, page.Close())
	}
	must(t, s.crowds.Acquire(t.Context(), mostCrowds))
}
