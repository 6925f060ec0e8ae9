name: kgc
description: Finds, and can delete, Kubernetes objects whose owners are gone. The report goes to the job summary.

inputs:
  args:
    description: >-
      The flags of `kgc sweep`, parted by spaces or lines. Quotes group words, and no shell reads them.
      Nothing is deleted without `--yes`. `--fail-on` fails the step on any of orphans, unknown, incomplete,
      advisory and stuck.
    default: --dry-run

outputs:
  report:
    description: The path of the JSON report, which `--plan` takes. Empty if the sweep made none.
    value: ${{ steps.sweep.outputs.report }}
  due:
    description: How many findings have the decision `delete`. Empty if the sweep made no report.
    value: ${{ steps.sweep.outputs.due }}
  exit-code:
    description: The exit code of kgc, which is also the step's.
    value: ${{ steps.sweep.outputs.exit-code }}

runs:
  using: composite
  steps:
    - name: Build kgc
      shell: bash
      run: node "$GITHUB_ACTION_PATH/scripts/prepare.mjs"
    - name: Sweep
      id: sweep
      shell: bash
      env:
        INPUT_ARGS: ${{ inputs.args }}
      run: exec node "$GITHUB_ACTION_PATH/scripts/action.mjs"

branding:
  icon: trash-2
  color: blue
