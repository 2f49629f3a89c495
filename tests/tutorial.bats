#!/usr/bin/env bats
load helpers

@test "tutorial: its commands run and find the hot spot, and its fix removes it" {
	need_sampling
	cp "$PROJECT/examples/slow.c" .
	# shellcheck disable=SC2016
	sed -n '/^```sh$/,/^```$/{/^```/d;p}' "$PROJECT/docs/tutorial.md" >steps.sh
	run -0 bash -e steps.sh
	assert_contains "$output" "[slow]find"
	assert_contains "$output" "30          while (entry && strcmp"
	assert_contains "$(head -c 100 slow.html)" "html"
	cairn diff --json slow-*.cairn --vs fast-*.cairn >change.json
	assert_between "$(jq '.rows[] | select(.name == "find") | .total_after / .total_before' change.json)" 0 0.3
}

@test "demo: prints the example's call tree" {
	need_sampling
	ln -s "$PROJECT/examples" .
	mkdir build
	ln -s "$(command -v cairn)" build
	run -0 "$PROJECT/tools/demo"
	assert_contains "$output" "100.000% All Samples"
	assert_contains "$output" "[slow]find"
}
