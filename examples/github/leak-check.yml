# Fails the pipeline when a test's teardown leaks. What was there before the test doesn't count.
# Needs the variable KGC_REPOSITORY (OWNER/NAME of your copy of kgc) and the secret KUBECONFIG_TEXT.
name: End-to-end tests
on: pull_request

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    env:
      NAMESPACE: e2e
    steps:
      - uses: actions/checkout@v5
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.KGC_REPOSITORY }}
          path: kgc
      - name: Connect to the cluster
        env:
          KUBECONFIG_TEXT: ${{ secrets.KUBECONFIG_TEXT }}
        run: |
          (umask 077 && printenv KUBECONFIG_TEXT > "$RUNNER_TEMP/kubeconfig")
          echo "KUBECONFIG=$RUNNER_TEMP/kubeconfig" >> "$GITHUB_ENV"
      - name: Save a baseline
        id: before
        uses: ./kgc
        with:
          args: --dry-run --namespace "${{ env.NAMESPACE }}"
          summary: "false"
      - name: Test and tear down
        run: ./e2e.sh
      - name: Look for leaks
        uses: ./kgc
        with:
          # A leaked Helm release is an advisory finding.
          args: >-
            --dry-run --namespace "${{ env.NAMESPACE }}" --baseline "${{ steps.before.outputs.report }}"
            --fail-on orphans,advisory,incomplete --wait 2m
