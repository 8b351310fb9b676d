version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, gocritic, intrange, misspell, nilerr, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocritic:
      disabled-checks: [appendAssign] # reusing a buffer under another name is deliberate here
    nolintlint:
      allow-unused: true
  exclusions:
    rules:
      # Closing what was only read, and removing a scratch folder.
      - linters: [errcheck]
        source: "defer (file\\.Close|writer\\.Close|os\\.RemoveAll)"
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/dashgym/dashgym]
