version: 1
rules:
  - id: applyset.members
    description: Members of an ApplySet whose parent is gone.
    nextStep: Delete it, or apply it again with the same --applyset, which makes a new parent.
    action: advisory
    # Kubernetes ties no member's life to the parent, and one listed parent settles it for every kind.
    finds: missing-targets
    dependents:
      kinds: "*"
      # kro's parents are of kinds that no label marks.
      selector: >-
        applyset.kubernetes.io/part-of, !kro.run/instance-id,
        !reconcile.external-secrets.io/managed, !hnc.x-k8s.io/inherited-from
      hasOwnerReferences: false
      where: "!(resource.kind in ['Endpoints', 'EndpointSlice'])"
    lookups:
      parentTypes:
        kind: CustomResourceDefinition.apiextensions.k8s.io
        selector: applyset.kubernetes.io/is-parent-type
    # The id is a hash, which tells neither the parent's kind nor its namespace.
    owner:
      - &parent
        kind: Secret
        labels: { applyset.kubernetes.io/id: { label: applyset.kubernetes.io/part-of } }
        anyNamespace: true
      # kubectl wants a parent's CRD labelled, and other tools may not.
      - { <<: *parent, kind: ConfigMap, anyKind: true }
      - <<: *parent
        each: { cel: "lookups.parentTypes.map(crd, crd.metadata.name)" }
        kind: { cel: item }
    oneOwner: true
