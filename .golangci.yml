version: "2"

linters:
  default: standard
  enable:
    - bidichk # text that reads one way and compiles another
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint # errors are matched through their wrappers
    - nilerr # an error that is checked and then dropped fails open
    - nolintlint
    - unconvert
    - usestdlibvars
  settings:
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
