version: "2"

run:
  build-tags: [integration]

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - durationcheck
    - errorlint
    - makezero
    - misspell # with no locale, British spelling passes
    - nilnesserr
    - nolintlint
    - unconvert
    - unparam
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling] # unchecked Close, Flush, Remove and printing

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
