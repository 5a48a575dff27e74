# Run by `just release`, which sets VERSION. It builds into dist/ and publishes nothing.
version: 2
project_name: proceed-mcp

snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - main: ./cmd/proceed-mcp
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - wrap_in_directory: true
    files: [LICENSE, README*, CHANGELOG*, docs/*, examples/*]
    format_overrides:
      - goos: windows
        formats: [zip]

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    description: Lets an AI agent ask a person before it acts
    maintainer: The proceed-mcp authors
    license: MIT
    section: utils
    recommends: [ca-certificates]
    mtime: "{{ .CommitDate }}"
    contents:
      - src: LICENSE
        dst: /usr/share/doc/proceed-mcp/copyright
      - src: docs
        dst: /usr/share/doc/proceed-mcp/docs
        type: tree

checksum:
  name_template: checksums.txt
