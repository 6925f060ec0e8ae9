version: 1
rules:
  - id: substrate.golden-actors
    description: Golden actors whose ActorTemplate is gone, or names another actor (Substrate as of June 2026).
    # Substrate removed this CRD on 1 September 2026, so the rule is off on a later installation.
    requires: [ActorTemplate.ate.dev]
    dependents:
      external:
        command: [kgc, adapter, substrate]
        # Suspending alone may take half a minute, and each call opens a port-forward.
        timeout: 2m
    owner:
      kind: ActorTemplate.ate.dev
      name: { label: templateName }
      namespace: { label: templateNamespace }
      # The controller creates the actor before it records the id, so an empty id releases nothing.
      releasedIf: "!(owner.?status.?goldenActorID.orValue('') in ['', object.id])"
    # An actor has no creation time.
    minAge: 0s
