version: "2"

linters:
  default: standard
  settings:
    staticcheck:
      dot-import-whitelist: # avo's instructions are meant to read as assembly
        - github.com/mmcloughlin/avo/build
        - github.com/mmcloughlin/avo/operand
