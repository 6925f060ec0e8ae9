version: 1
rules:
  - id: flux.kustomizations
    description: Objects whose Flux Kustomization is gone.
    nextStep: Delete it, or add it to another Kustomization, unless Flux applies it from another cluster.
    # The owner may be in another cluster, or have been deleted with pruning off.
    action: advisory
    requires: [Kustomization.kustomize.toolkit.fluxcd.io]
    dependents:
      kinds: "*"
      selector: >-
        kustomize.toolkit.fluxcd.io/name,
        !reconcile.external-secrets.io/managed, !hnc.x-k8s.io/inherited-from
      # Flux takes each of its opt-outs as a label or as an annotation. OpenShift's Project is a view of a Namespace.
      where: &prunable >-
        !(resource.kind in ['Endpoints', 'EndpointSlice']) && resource.group != 'project.openshift.io'
        && object.metadata.labels[?'kustomize.toolkit.fluxcd.io/prune'].orValue('').lowerAscii() != 'disabled'
        && object.metadata.?annotations[?'kustomize.toolkit.fluxcd.io/prune'].orValue('').lowerAscii() != 'disabled'
        && object.metadata.labels[?'kustomize.toolkit.fluxcd.io/reconcile'].orValue('').lowerAscii() != 'disabled'
        && object.metadata.?annotations[?'kustomize.toolkit.fluxcd.io/reconcile'].orValue('').lowerAscii() != 'disabled'
        && object.metadata.labels[?'kustomize.toolkit.fluxcd.io/ssa'].orValue('').lowerAscii() != 'ignore'
        && object.metadata.?annotations[?'kustomize.toolkit.fluxcd.io/ssa'].orValue('').lowerAscii() != 'ignore'
    owner: &kustomization
      kind: Kustomization.kustomize.toolkit.fluxcd.io
      name: { label: kustomize.toolkit.fluxcd.io/name }
      namespace: { label: kustomize.toolkit.fluxcd.io/namespace }

  - id: flux.dropped
    description: Objects that their Flux Kustomization no longer applies.
    nextStep: Delete it, or put it back in the Kustomization's source. Flux has forgotten it, and will never prune it.
    action: advisory
    finds: released
    requires: [Kustomization.kustomize.toolkit.fluxcd.io]
    dependents:
      kinds: "*"
      # An object that moved into a HelmRelease keeps its old labels.
      selector: >-
        kustomize.toolkit.fluxcd.io/name, !helm.toolkit.fluxcd.io/name,
        !reconcile.external-secrets.io/managed, !hnc.x-k8s.io/inherited-from
      # Operators copy a custom resource's labels to what they make for it.
      hasOwnerReferences: false
      where: *prunable
    owner:
      # The inventory counts once it is of this cluster and up to date.
      - <<: *kustomization
        releasedIf: >-
          !owner.?spec.?kubeConfig.hasValue() && !owner.?spec.?suspend.orValue(false)
          && owner.?status.?observedGeneration.orValue(owner.metadata.generation) == owner.metadata.generation
          && owner.?status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'True')
          && has(owner.status.inventory)
      # Only the field manager tells what Flux applied from a copy of its labels. Naming the object itself reads that
      # for a suspect alone, where `dependents` would have the scan decode it for every object.
      - kind: { cel: resource.kind + '.' + resource.group }
        name: { field: metadata.name }
        releasedIf: owner.metadata.?managedFields.orValue([]).exists(f, f.?manager.orValue('') == 'kustomize-controller')
    # An id is NAMESPACE_NAME_GROUP_KIND, with __ for a colon in an RBAC name.
    claimedBy:
      kind: Kustomization.kustomize.toolkit.fluxcd.io
      each: { cel: "owner.?status.?inventory.?entries.orValue([]).map(entry, entry.id)" }
      dependentKind: { cel: "item.substring(item.lastIndexOf('_') + 1)" }
      namespace: { cel: "item.startsWith('_') ? owner.metadata.namespace : item.split('_')[0]" }
      names:
        cel: >-
          cel.bind(name, item.substring(item.indexOf('_') + 1, item.lastIndexOf('_', item.lastIndexOf('_') - 1)),
          [name, name.split('__').join(':')])
    oneOwner: true

  - id: flux.helm-releases
    description: Objects whose Flux HelmRelease is gone.
    nextStep: Uninstall its release with Helm, or delete it, unless Flux installs it from another cluster.
    action: advisory
    requires: [HelmRelease.helm.toolkit.fluxcd.io]
    dependents:
      kinds: "*"
      selector: >-
        helm.toolkit.fluxcd.io/name,
        !reconcile.external-secrets.io/managed, !hnc.x-k8s.io/inherited-from
      # An uninstall leaves CRDs, hooks and kept objects on purpose.
      where: >-
        !(resource.kind in ['Endpoints', 'EndpointSlice', 'CustomResourceDefinition'])
        && !object.metadata.?annotations[?'helm.sh/hook'].hasValue()
        && object.metadata.?annotations[?'helm.sh/resource-policy'].orValue('').trim().lowerAscii() != 'keep'
    owner:
      kind: HelmRelease.helm.toolkit.fluxcd.io
      name: { label: helm.toolkit.fluxcd.io/name }
      namespace: { label: helm.toolkit.fluxcd.io/namespace }
