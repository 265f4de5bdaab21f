package main

import "testing"

func TestACommandAloneHasTheHelpThatItHasAmongAll(t *testing.T) {
	for _, command := range commands {
		if made := command.make(new(app)).Name(); made != command.name {
			t.Errorf("%s is listed as %s", made, command.name)
		}
		alone, amongAll := runInProcess(t, "", command.name, "--help"), runInProcess(t, "", "help", command.name)
		if string(alone) != string(amongAll) {
			t.Errorf("alone:\n%s\namong all:\n%s", alone, amongAll)
		}
	}
}
