name: kgc
description: Finds, and can delete, Kubernetes objects whose owners are gone. The report goes to the job summary.

inputs:
  args:
    description: >-
      The flags of `kgc sweep`, parted by spaces or lines. Quotes group words, and no shell reads them.
      Nothing is deleted without `--yes`. `--fail-on` fails the step on any of orphans, unknown, incomplete,
      advisory and stuck. A teardown's gate needs `orphans,advisory`, since a leaked Helm release is advisory.
      With `--baseline` and an earlier step's `report`, what that step found fails nothing.
    default: --dry-run
  summary:
    description: "`false` keeps the report out of the job summary, as suits a step that only saves a baseline."
    default: "true"

outputs:
  report:
    description: The path of the JSON report, which `--plan` and `--baseline` take. Empty if the sweep made none.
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
        INPUT_SUMMARY: ${{ inputs.summary }}
      run: exec node "$GITHUB_ACTION_PATH/scripts/action.mjs"

branding:
  icon: trash-2
  color: blue
