version: 1
rules:
  - id: olm.owners
    description: Objects whose ClusterServiceVersion or OperatorGroup is gone.
    nextStep: Delete it, unless its operator is in the middle of an upgrade.
    # In an upgrade the labels name the old version until the new one adopts the object.
    action: advisory
    requires: [ClusterServiceVersion.operators.coreos.com]
    dependents:
      kinds: "*"
      selector: >-
        olm.owner.kind in (ClusterServiceVersion, OperatorGroup),
        !reconcile.external-secrets.io/managed, !hnc.x-k8s.io/inherited-from
      where: "!(resource.kind in ['Endpoints', 'EndpointSlice'])"
    owner:
      kind: { cel: "object.metadata.labels['olm.owner.kind'] + '.operators.coreos.com'" }
      name: { label: olm.owner }
      namespace: { label: olm.owner.namespace }
