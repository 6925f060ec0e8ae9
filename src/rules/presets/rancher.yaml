version: 1
rules:
  - id: rancher.owners
    description: Objects that Rancher or k3s applied for an owner that is gone.
    nextStep: Delete it, unless its owner is in another cluster or will be made again.
    action: advisory
    dependents:
      kinds: "*"
      hasAnnotation: objectset.rio.cattle.io/owner-gvk
      selector: >-
        objectset.rio.cattle.io/prune!=false,
        !reconcile.external-secrets.io/managed, !hnc.x-k8s.io/inherited-from
      # The owner is GROUP/VERSION, Kind=KIND. Those of these groups live in the management cluster, although a
      # downstream cluster serves some of their kinds.
      where: >-
        cel.bind(gvk, object.metadata.annotations['objectset.rio.cattle.io/owner-gvk'],
        gvk.matches('^[^/]*/[^/]+, Kind=.+$')
        && !gvk.matches('^(management|provisioning|project|fleet|rke[a-z-]*)[.]cattle[.]io/|cluster[.]x-k8s[.]io/'))
        && object.metadata.annotations[?'objectset.rio.cattle.io/owner-name'].orValue('') != ''
    owner:
      - each:
          cel: "[object.metadata.annotations[?'objectset.rio.cattle.io/owner-namespace'].orValue('')].filter(ns, ns != '')"
        kind: &kind
          cel: >-
            cel.bind(gvk, object.metadata.annotations['objectset.rio.cattle.io/owner-gvk'],
            gvk.split(', Kind=')[1] + '.' + gvk.split('/')[0])
        name: &name { annotation: objectset.rio.cattle.io/owner-name }
        namespace: { cel: item }
        ifKindRemoved: absent
      # A cluster-scoped owner's namespace is empty.
      - each:
          cel: "[object.metadata.annotations[?'objectset.rio.cattle.io/owner-namespace'].orValue('')].filter(ns, ns == '')"
        kind: *kind
        name: *name
        anyNamespace: true
        ifKindRemoved: absent
