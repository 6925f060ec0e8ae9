# Needs the variable KGC_IMAGE (your build of the Dockerfile) and KUBECONFIG, a variable of type File.
# Give the environment "cleanup" a KUBECONFIG of its own, the only one that may delete.
stages: [baseline, test, check, plan, apply]

variables:
  NAMESPACE: e2e

.kgc:
  image:
    name: $KGC_IMAGE
    entrypoint: [""]

# What was there before the tests doesn't count as their leak.
baseline:
  extends: .kgc
  stage: baseline
  script:
    - kgc sweep --kubeconfig "$KUBECONFIG" --dry-run --namespace "$NAMESPACE" -o json > before.json
  artifacts:
    paths: [before.json]

e2e:
  stage: test
  script: [./e2e.sh]

# Fails the pipeline when the tests' teardown leaks. A leaked Helm release is an advisory finding.
leak-check:
  extends: .kgc
  stage: check
  script:
    - >-
      kgc sweep --kubeconfig "$KUBECONFIG" --dry-run --namespace "$NAMESPACE" --baseline before.json
      --fail-on orphans,advisory,incomplete --wait 2m --report junit=kgc.xml
  artifacts:
    when: always
    reports:
      junit: kgc.xml

plan:
  extends: .kgc
  stage: plan
  needs: []
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - >-
      kgc sweep --kubeconfig "$KUBECONFIG" --dry-run --config kgc.yaml
      --report json=plan.json --report html=plan.html
  artifacts:
    paths: [plan.json, plan.html]

# Deletes only what the plan showed, once someone starts it.
apply:
  extends: .kgc
  stage: apply
  needs: [plan]
  environment: cleanup
  resource_group: kgc
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: manual
      allow_failure: true
  script:
    - kgc sweep --kubeconfig "$KUBECONFIG" --yes --config kgc.yaml --plan plan.json
