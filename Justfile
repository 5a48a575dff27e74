set shell := ["bash", "-euo", "pipefail", "-c"]

export PATH := justfile_directory() / ".tools/bin" + ":" + env("PATH")

# A cache shared between checkouts reports findings under another's paths, where no exclusion matches.
export GOLANGCI_LINT_CACHE := justfile_directory() / ".tools/lint-cache"

version := `sed -n 's/^const release = "\(.*\)"$/\1/p' cmd/internal/cli/version.go`

# The commits of the releases.
releases := "b8d5d18 2fbfb17"

[private]
default:
    @just --list --unsorted

# Build bin/proceed-mcp.
build:
    CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/proceed-mcp

# Run the tests that need only Go.
test *args:
    go test {{ args }} ./...

# Run the same tests, and the binary that they drive, under the race detector.
race:
    CGO_ENABLED=1 go build -race -ldflags='-s -w' -o bin/race/ ./cmd/proceed-mcp
    CGO_ENABLED=1 PROCEED_TEST_BINARY="$PWD/bin/race/proceed-mcp" go test -race -timeout 30m ./...

# Run the tests against clients and servers from npm.
test-npm:
    npm ci --prefix .ci/npm
    go test -tags npm -timeout 20m ./cmd/e2e/ask ./cmd/e2e/gate ./cmd/e2e/network ./wire/chat/slack

# Open the HTML pages in Chromium.
test-browser:
    go test -tags browser -run Browser ./wire/changes ./cmd/e2e/team

# Check formatting, go.mod, the linters and the direction of imports.
lint:
    go mod tidy -diff
    golangci-lint run

# Compile and vet everything, tests too, for Linux, macOS and Windows.
vet:
    for system in linux darwin windows; do \
        export GOOS=$system CGO_ENABLED=0; go build -trimpath ./...; go vet -trimpath -tags npm,browser,soak,interop,conformance,namespaces,frameworks,service,upgrade ./...; \
    done

# Everything that CI runs.
check: lint vet test race test-npm test-browser check-release

# Build the archives, Debian packages and checksums into dist/.
release:
    VERSION={{ version }} goreleaser release --snapshot --clean

# Build a release, then install and run it as a user would.
check-release: release
    bash .ci/check-release {{ version }}

# Run the broker's models over many seeds, then kill it a thousand times under load.
soak:
    go test -run Model -timeout 60m ./actors/broker -rapid.seed 1000 -rapid.checks 400
    go test -tags soak -run Soak -timeout 60m -v ./cmd/e2e/soak

# Upgrade a state folder of each release, and waiting clients of the last. Needs the git history.
upgrade:
    for commit in {{ releases }}; do \
        folder=.tools/releases/$commit; rm -rf $folder; mkdir -p $folder; \
        git archive $commit | tar -x -C $folder; go build -C $folder -buildvcs=false ./cmd/proceed-mcp; \
    done
    PROCEED_RELEASES="$PWD/.tools/releases" go test -tags upgrade -run Upgrade -count 1 -v ./cmd/e2e/upkeep

# Drive real coding agents against stand-ins for their models.
interop:
    npm ci --prefix .ci/npm
    go test -tags interop -run Interop -timeout 30m -v ./cmd/e2e/interop

# Run the official MCP conformance suite's scenarios through the gate, and against /mcp. Needs Node.js 22.
conformance:
    npm ci --prefix .ci/conformance
    go test -tags conformance -run '^TestConformance' -count 1 -timeout 30m -v ./cmd/e2e/gate ./cmd/e2e/network

# Ask from another network namespace over TLS, directly and through nginx. Needs Linux, nginx and curl.
test-namespaces:
    go test -tags namespaces -run Namespaces -count 1 -v ./cmd/e2e/network

# Run examples/ against the real frameworks with a scripted model, and validate /openapi.json. Needs Linux and Node.js 22.
test-examples:
    npm ci --prefix .ci/frameworks
    go test -tags frameworks -run Examples -count 1 -v ./cmd/e2e/network

# Run setup and the service under a real systemd user manager and gnome-keyring. Needs root.
test-service *args:
    bash .ci/service-jail {{ args }}

# Measure the built binary.
[positional-arguments]
bench *args:
    go run ./cmd/proceed-bench "$@"

# Run every fuzz target for a while.
fuzz time="1m":
    git grep -E -o '^func Fuzz[A-Za-z0-9_]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
        go test -run '^$' -fuzz "^$target\$" -fuzztime {{ time }} "./$(dirname "$file")"; \
    done
