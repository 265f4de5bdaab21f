version: "2"

run:
  build-tags: [integration]

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - depguard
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
    # The layer rule: a layer imports its own packages and those that its rule allows, all of which are listed before it.
    # docs/internals/architecture.md has the same table.
    depguard:
      rules:
        base:
          list-mode: lax
          files: ["${config-path}/internal/base/**", "!$test"]
          allow: [navwatch/internal/base]
          deny: &module
            - {pkg: navwatch/, desc: see the layer rule in docs/internals/architecture.md}
        tile:
          list-mode: lax
          files: ["${config-path}/internal/tile/**", "!$test"]
          allow: [navwatch/internal/base, navwatch/internal/tile]
          deny: *module
        store:
          list-mode: lax
          files: ["${config-path}/store/**", "!$test"]
          allow: [navwatch/internal/base, navwatch/internal/tile, navwatch/store]
          deny: *module
        config:
          list-mode: lax
          files: ["${config-path}/manifest/**", "${config-path}/internal/config/**", "!$test"]
          allow: [navwatch/internal/base, navwatch/store, navwatch/manifest, navwatch/internal/config]
          deny: *module
        format:
          list-mode: lax
          files: ["${config-path}/internal/format/**", "!$test"]
          allow: [navwatch/internal/base, navwatch/internal/format]
          deny: *module
        scene:
          list-mode: lax
          files: ["${config-path}/internal/source/**", "${config-path}/internal/scene/**", "!$test"]
          allow: [navwatch/internal/base, navwatch/internal/tile, navwatch/manifest, navwatch/internal/config, navwatch/internal/format, navwatch/internal/source, navwatch/internal/scene]
          deny: *module
        tiling:
          list-mode: lax
          files: ["${config-path}/tiling/**", "!$test"]
          allow: [navwatch/internal/base, navwatch/internal/tile, navwatch/manifest, navwatch/internal/config, navwatch/internal/format, navwatch/internal/source, navwatch/internal/scene, navwatch/tiling]
          deny: *module
        bake:
          list-mode: lax
          files: ["${config-path}/internal/bake/**", "${config-path}/voxelize/**", "!$test"]
          allow: [navwatch/internal/base, navwatch/internal/tile, navwatch/internal/bake, navwatch/voxelize]
          deny: &moduleAndIO
            - {pkg: navwatch/, desc: see the layer rule in docs/internals/architecture.md}
            - {pkg: os, desc: geometry does no I/O}
            - {pkg: net, desc: geometry does no I/O}
        pathfind:
          list-mode: lax
          files: ["${config-path}/internal/pathfind/**", "!$test"]
          allow: [navwatch/internal/base, navwatch/internal/tile, navwatch/internal/pathfind]
          deny: *moduleAndIO
        connect:
          list-mode: lax
          files: ["${config-path}/internal/connect/**", "!$test"]
          allow: [navwatch/internal/base, navwatch/internal/tile, navwatch/internal/bake, navwatch/voxelize, navwatch/internal/pathfind, navwatch/internal/connect]
          deny: *moduleAndIO
        navmesh:
          list-mode: lax
          files: ["${config-path}/navmesh/**", "!$test"]
          allow: [navwatch/internal/base, navwatch/internal/tile, navwatch/internal/pathfind, navwatch/store, navwatch/navmesh]
          deny: *module
        crowd:
          list-mode: lax
          files: ["${config-path}/crowd/**", "!$test"]
          allow: [navwatch/internal/base, navwatch/internal/tile, navwatch/internal/pathfind, navwatch/navmesh, navwatch/crowd]
          deny: *module
        farm:
          list-mode: lax
          files: ["${config-path}/internal/farm/**", "!$test"]
          allow: [navwatch/internal/base, navwatch/internal/tile, navwatch/internal/bake, navwatch/voxelize, navwatch/internal/farm]
          deny: *module
        check:
          list-mode: lax
          files: ["${config-path}/internal/check/**", "!$test"]
          allow: [navwatch/internal/base, navwatch/internal/tile, navwatch/manifest, navwatch/internal/config, navwatch/internal/source, navwatch/internal/scene, navwatch/internal/connect, navwatch/store, navwatch/navmesh, navwatch/internal/check]
          deny: *module
        export:
          list-mode: lax
          files: ["${config-path}/internal/export/**", "!$test"]
          allow: [navwatch/internal/base, navwatch/internal/tile, navwatch/manifest, navwatch/internal/config, navwatch/internal/format, navwatch/internal/source, navwatch/internal/scene, navwatch/tiling, navwatch/internal/bake, navwatch/voxelize, navwatch/store, navwatch/internal/export]
          deny: *module
        # The remaining layers import any layer before them.
        build:
          files: ["${config-path}/build/**", "!$test"]
          deny:
            - {pkg: navwatch/internal/tool, desc: see the layer rule in docs/internals/architecture.md}
            - {pkg: navwatch/examples, desc: see the layer rule in docs/internals/architecture.md}
            - {pkg: navwatch/internal/serve, desc: see the layer rule in docs/internals/architecture.md}
            - {pkg: navwatch/internal/testing, desc: only tests import this}
        tool:
          files: ["${config-path}/internal/tool/**", "${config-path}/examples/**", "!$test"]
          deny:
            - {pkg: navwatch/internal/serve, desc: see the layer rule in docs/internals/architecture.md}
            - {pkg: navwatch/internal/testing, desc: only tests import this}
        serve:
          files: ["${config-path}/internal/serve/**", "!$test"]
          deny:
            - {pkg: navwatch/internal/testing, desc: only tests import this}
        command:
          files: ["${config-path}/cmd/navwatch/**", "!$test"]
          deny:
            - {pkg: navwatch/internal/testing, desc: only tests import this}
  exclusions:
    presets: [std-error-handling] # unchecked Close, Flush, Remove and printing

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
