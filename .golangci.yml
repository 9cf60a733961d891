version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
  settings:
    testifylint:
      # Results are often compared bit for bit, on purpose.
      disable: [float-compare]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
