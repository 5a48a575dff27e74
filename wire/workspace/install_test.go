package workspace_test

import "testing"

func TestAGrantToInstallDoesNotReachTheWholeMachine(t *testing.T) {
	newFixture(t).wantOffer("exact", `
		npm install -g x
		npm install --location=global x
		pip install --user x
		python3 -m pip install --break-system-packages x`)
}
