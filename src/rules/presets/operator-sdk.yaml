version: 1
rules:
  - id: operator-sdk.primary
    description: Objects that an operator made for a resource that is gone.
    nextStep: Delete it, unless the operator shares it between several resources.
    # The annotations only drive the operator's watches, and promise no deletion.
    action: advisory
    dependents:
      kinds: "*"
      hasAnnotation: operator-sdk/primary-resource
      selector: "!reconcile.external-secrets.io/managed,!hnc.x-k8s.io/inherited-from"
      # A Helm-based operator puts them on what its chart keeps, in place of an ownerReference.
      where: >-
        object.metadata.annotations['operator-sdk/primary-resource'].trim() != ''
        && object.metadata.annotations[?'operator-sdk/primary-resource-type'].orValue('') != ''
        && object.metadata.annotations[?'helm.sh/resource-policy'].orValue('').trim().lowerAscii() != 'keep'
    owner:
      # NAMESPACE/NAME
      - each:
          cel: "[object.metadata.annotations['operator-sdk/primary-resource']].filter(id, id.indexOf('/') > 0)"
        kind: { annotation: operator-sdk/primary-resource-type }
        namespace: { cel: "item.split('/')[0]" }
        name: &name { cel: "item.substring(item.indexOf('/') + 1)" }
        ifKindRemoved: absent
      # /NAME or NAME
      - each:
          cel: "[object.metadata.annotations['operator-sdk/primary-resource']].filter(id, id.indexOf('/') <= 0)"
        kind: { annotation: operator-sdk/primary-resource-type }
        anyNamespace: true
        name: *name
        ifKindRemoved: absent
