version: 1
rules:
  - id: helm.releases
    description: Objects of a Helm release of which no record is left.
    nextStep: Delete it, or install the release again, which adopts it. With Helm's SQL driver, use --disable helm.
    # The record may be in a database, which the cluster knows nothing of.
    action: advisory
    dependents:
      kinds: "*"
      hasAnnotation: meta.helm.sh/release-name
      # Flux may keep the record in another namespace. External Secrets and HNC copy the marks.
      selector: >-
        app.kubernetes.io/managed-by=Helm,
        !helm.toolkit.fluxcd.io/name, !kustomize.toolkit.fluxcd.io/name,
        !reconcile.external-secrets.io/managed, !hnc.x-k8s.io/inherited-from
      where: >-
        !(resource.kind in ['Endpoints', 'EndpointSlice'])
        && !('argocd.argoproj.io/tracking-id' in object.metadata.annotations)
        && object.metadata.annotations[?'helm.sh/resource-policy'].orValue('').trim().lowerAscii() != 'keep'
    owner:
      - &record
        kind: Secret
        labels: { owner: helm, name: { annotation: meta.helm.sh/release-name } }
        namespace: { annotation: meta.helm.sh/release-namespace }
      - { <<: *record, kind: ConfigMap }

  - id: helm.hooks
    description: Hooks of an uninstalled Helm release.
    nextStep: Delete it, unless a new install will need its data. Helm never removes a hook at an uninstall.
    action: advisory
    # Helm doesn't manage a hook as a part of its release, so a live one excuses it from no other rule.
    finds: missing-targets
    dependents:
      kinds: "*"
      hasAnnotation: helm.sh/hook
      # Helm stamps no release on a hook, so the chart's own label is all there is.
      selector: >-
        app.kubernetes.io/instance,
        !helm.toolkit.fluxcd.io/name, !kustomize.toolkit.fluxcd.io/name, !argocd.argoproj.io/instance,
        !reconcile.external-secrets.io/managed, !hnc.x-k8s.io/inherited-from
      hasOwnerReferences: false
      # Argo CD runs a chart's hooks with no release. helm.releases judges what names its release.
      where: >-
        resource.kind != 'CustomResourceDefinition'
        && object.metadata.labels['app.kubernetes.io/instance'] != ''
        && !('argocd.argoproj.io/tracking-id' in object.metadata.annotations)
        && !('meta.helm.sh/release-name' in object.metadata.annotations)
        && object.metadata.annotations[?'helm.sh/resource-policy'].orValue('').trim().lowerAscii() != 'keep'
    owner:
      # A hook need not be in its release's namespace.
      - &any-record
        kind: Secret
        labels: { owner: helm, name: &instance { label: app.kubernetes.io/instance } }
        anyNamespace: true
      - { <<: *any-record, kind: ConfigMap }
      # A workload shows that the chart is still installed, by another tool or under another release name.
      - &workload
        kind: Deployment.apps
        labels: { app.kubernetes.io/instance: *instance }
        anyNamespace: true
      - { <<: *workload, kind: StatefulSet.apps }
      - { <<: *workload, kind: DaemonSet.apps }
      # So does the hook's own field manager, after `helm template | kubectl apply`. This reads it for a suspect alone.
      - kind: { cel: resource.kind + '.' + resource.group }
        name: { field: metadata.name }
        releasedIf: >-
          !owner.metadata.?managedFields.orValue([]).exists(f,
          f.?manager.orValue('').matches('^(kubectl(-create|-client-side-apply)?|argocd.*|kapp)$'))
    oneOwner: true
