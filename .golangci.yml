version: "2"

linters:
  default: standard
  enable:
    - bidichk # text that reads one way and compiles another
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint # errors are matched through their wrappers
    - nilerr # an error that is checked and then dropped fails open
    - nolintlint
    - unconvert
    - usestdlibvars
  settings:
    # Imports point one way. Each rule names what a folder may import from internal/. Tests may import anything.
    depguard:
      rules:
        server:
          files: ["${base-path}/internal/server/**", "!$test"]
          list-mode: lax
          deny: &internal
            - pkg: github.com/pglatch/pglatch/internal
              desc: imports point one way; see the rules in .golangci.yml
          allow:
            - github.com/pglatch/pglatch/internal/auth
            - github.com/pglatch/pglatch/internal/credential
            - github.com/pglatch/pglatch/internal/dev
            - github.com/pglatch/pglatch/internal/keyring
            - github.com/pglatch/pglatch/internal/mail
            - github.com/pglatch/pglatch/internal/metrics
            - github.com/pglatch/pglatch/internal/store
            - github.com/pglatch/pglatch/internal/web
            - github.com/pglatch/pglatch/internal/webhook
        webhook:
          files: ["${base-path}/internal/webhook/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/pglatch/pglatch/internal/loopback
            - github.com/pglatch/pglatch/internal/operate/show
        web:
          files: ["${base-path}/internal/web/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/pglatch/pglatch/internal/browsername
            - github.com/pglatch/pglatch/internal/auth
            - github.com/pglatch/pglatch/internal/credential
            - github.com/pglatch/pglatch/internal/keyring
            - github.com/pglatch/pglatch/internal/web
        console: # an operator's tool, which has no part in signing in
          files: ["${base-path}/internal/console/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/pglatch/pglatch/internal/keyring
            - github.com/pglatch/pglatch/internal/operate
            - github.com/pglatch/pglatch/internal/store
            - github.com/pglatch/pglatch/internal/web
        cli:
          files: ["${base-path}/internal/cli/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/pglatch/pglatch/internal/auth/floor
            - github.com/pglatch/pglatch/internal/cli
            - github.com/pglatch/pglatch/internal/credential
            - github.com/pglatch/pglatch/internal/operate
            - github.com/pglatch/pglatch/internal/store
        operate: # below both cli and console
          files: ["${base-path}/internal/operate/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/pglatch/pglatch/internal/operate
            - github.com/pglatch/pglatch/internal/store
        dev:
          files: ["${base-path}/internal/dev/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/pglatch/pglatch/internal/credential
            - github.com/pglatch/pglatch/internal/dev
            - github.com/pglatch/pglatch/internal/loopback
            - github.com/pglatch/pglatch/internal/store
        mail:
          files: ["${base-path}/internal/mail/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/pglatch/pglatch/internal/browsername
            - github.com/pglatch/pglatch/internal/keyring
            - github.com/pglatch/pglatch/internal/loopback
            - github.com/pglatch/pglatch/internal/mail
            - github.com/pglatch/pglatch/internal/metrics
        auth:
          files: ["${base-path}/internal/auth/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/pglatch/pglatch/internal/auth
            - github.com/pglatch/pglatch/internal/credential
            - github.com/pglatch/pglatch/internal/keyring
            - github.com/pglatch/pglatch/internal/metrics
            - github.com/pglatch/pglatch/internal/store
        metrics:
          files: ["${base-path}/internal/metrics/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/pglatch/pglatch/internal/auth/admission
        credential:
          files: ["${base-path}/internal/credential/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/pglatch/pglatch/internal/credential
        keyring:
          files: ["${base-path}/internal/keyring/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/pglatch/pglatch/internal/keyring
        store:
          # The generator is a tool of its own, which starts a private PostgreSQL.
          files: ["${base-path}/internal/store/**", "!${base-path}/internal/store/generate/**", "!$test"]
          list-mode: lax
          deny: *internal
          allow:
            - github.com/pglatch/pglatch/internal/store
        public: # what other programs import or copy
          files: ["${base-path}/db/**", "${base-path}/sql/**", "${base-path}/docs/**", "!$test"]
          list-mode: lax
          deny: *internal
        product:
          files: ["!${base-path}/internal/test/**", "!$test"]
          list-mode: lax
          deny:
            - pkg: github.com/pglatch/pglatch/internal/test
              desc: only tests may import test helpers
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling # nothing useful follows a failed Close or a failed print
    rules:
      - path: _test\.go
        linters:
          - bodyclose # test helpers close the body before they return the response

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
