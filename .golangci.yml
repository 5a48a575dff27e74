version: "2"

run:
  build-tags: [npm, browser, soak, interop, conformance, namespaces, frameworks, service, upgrade]
  allow-parallel-runners: true

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocritic
    - intrange
    - makezero
    - nilnesserr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        # Imports point one way: cmd, actors, wire, state.
        state:
          files: ["${config-path}/state/**", "!$test"]
          deny:
            - { pkg: proceed-mcp/wire, desc: state is below wire }
            - { pkg: proceed-mcp/actors, desc: state is below actors }
            - { pkg: proceed-mcp/cmd, desc: state is below cmd }
        wire:
          files: ["${config-path}/wire/**", "!$test"]
          deny:
            - { pkg: proceed-mcp/actors, desc: wire is below actors }
            - { pkg: proceed-mcp/cmd, desc: wire is below cmd }
        actors:
          files: ["${config-path}/actors/**", "!$test"]
          deny:
            - { pkg: proceed-mcp/cmd, desc: actors is below cmd }
        actor-library:
          files: ["$all", "!${config-path}/actors/runtime/**"]
          deny:
            - { pkg: github.com/asynkron/protoactor-go, desc: only actors/runtime knows the actor library }
        # The broker and the shared channel code know no channel in particular.
        broker:
          files: ["${config-path}/actors/broker/**", "!$test"]
          deny:
            - { pkg: proceed-mcp/actors/channel/, desc: the broker knows channels only by package channel }
            - { pkg: proceed-mcp/wire/chat, desc: the broker knows channels only by package channel }
        seam:
          files: ["${config-path}/actors/channel/*.go", "${config-path}/wire/card/**", "${config-path}/wire/link/**", "${config-path}/wire/chat/*.go", "!$test"]
          deny:
            - { pkg: proceed-mcp/actors/channel/, desc: this code serves every channel }
            - { pkg: proceed-mcp/wire/chat/, desc: this code serves every chat }
        channels:
          files: ["${config-path}/actors/channel/**", "${config-path}/actors/runtime/**", "!$test", "!**/*test/*.go"]
          deny:
            - { pkg: proceed-mcp/actors/broker, desc: a channel reaches the broker only by messages }
            - { pkg: proceed-mcp/state/ledger, desc: only the broker writes the journal }
        # An agent is known by its own package, and by the one list.
        agent-list:
          files: ["$all", "!$test", "!${config-path}/wire/agent/**"]
          list-mode: lax
          allow: [proceed-mcp/wire/agent/agents, proceed-mcp/wire/agent/connect, proceed-mcp/wire/agent/hook]
          deny:
            - { pkg: proceed-mcp/wire/agent/, desc: reach an agent through package agents }
        agent-engines:
          files: ["${config-path}/wire/agent/*.go", "${config-path}/wire/agent/hook/**", "${config-path}/wire/agent/connect/**", "${config-path}/wire/settings/**", "!$test"]
          deny:
            - { pkg: proceed-mcp/wire/agent/, desc: this code serves every agent }
        agents:
          files: ["${config-path}/wire/agent/**", "!$test"]
          deny:
            - { pkg: proceed-mcp/wire/agent/hook, desc: an agent describes what happened and the hook decides }
            - { pkg: github.com/modelcontextprotocol/go-sdk, desc: a hook needs no MCP library }
            - { pkg: proceed-mcp/wire/mcp/tools, desc: a hook needs no MCP library; use package names }
        pure:
          files: ["${config-path}/state/approval/**", "${config-path}/state/policy/**", "${config-path}/state/mask/**", "!$test"]
          deny:
            - { pkg: os, desc: these rules do no I/O }
            - { pkg: net/http, desc: these rules do no I/O }
            - { pkg: proceed-mcp/state/home, desc: these rules do no I/O }
        # Within the policy, data goes one way: shell, judge, rules. Program files serve those and the mask.
        policy:
          files: ["${config-path}/state/policy/*.go", "${config-path}/state/policy/match/**", "!$test"]
          deny:
            - { pkg: proceed-mcp/state/policy/judge, desc: what crosses the link is below the judge }
            - { pkg: proceed-mcp/state/policy/rules, desc: what crosses the link is below the rules }
            - { pkg: proceed-mcp/state/policy/shell, desc: what crosses the link is below the parser }
            - { pkg: proceed-mcp/state/policy/programs, desc: what crosses the link is below the program files }
        below-judge:
          files: ["${config-path}/state/policy/shell/**", "${config-path}/state/policy/programs/**", "${config-path}/state/policy/rules/**", "!$test"]
          deny:
            - { pkg: proceed-mcp/state/policy/judge, desc: the judge calls the parser and the files; the rules see only its acts }
            - { pkg: proceed-mcp/state/policy/shell, desc: only the judge parses a line }
            - { pkg: proceed-mcp/state/mask, desc: the mask reads the program files }
        judge:
          files: ["${config-path}/state/policy/judge/**", "${config-path}/state/policy/shell/**", "${config-path}/state/policy/programs/**", "!$test"]
          deny:
            - { pkg: proceed-mcp/state/policy/rules, desc: a call is judged before any rule sees it }
            - { pkg: proceed-mcp/state/snapshot, desc: the judge learns of the world only through judge.Disk }
        # A package whose name ends in "test" is a test aid.
        shipped:
          files: ["$all", "!$test", "!**/*test/*.go", "!${config-path}/cmd/internal/rig/**", "!${config-path}/cmd/proceed-bench/**"]
          deny:
            - { pkg: proceed-mcp/wire/chat/telegram/telegramtest, desc: the fake is not shipped }
            - { pkg: proceed-mcp/wire/chat/slack/slacktest, desc: the fake is not shipped }
            - { pkg: proceed-mcp/wire/workspace/workspacetest, desc: test aids are not shipped }
            - { pkg: proceed-mcp/cmd/internal/rig, desc: the rig is not shipped }
            - { pkg: net/http/httptest, desc: test aids are not shipped }
            - { pkg: testing, desc: test aids are not shipped }
        fake:
          files: ["**/telegramtest/**", "**/slacktest/**", "!$test"]
          deny:
            - { pkg: proceed-mcp/, desc: the fake must not share a mistake with the code that it checks }
            - { pkg: github.com/go-telegram/bot, desc: the fake must not share a mistake with the code that it checks }
            - { pkg: github.com/slack-go/slack, desc: the fake must not share a mistake with the code that it checks }
            - { pkg: github.com/gorilla/websocket, desc: the fake must not share a mistake with the code that it checks }
  exclusions:
    presets: [comments, std-error-handling]
