version: 1
rules:
  - id: argo-cd.applications
    description: Objects whose Argo CD Application is gone.
    nextStep: Add it to an Application, or delete it. First check that no Argo CD in another cluster manages it.
    # The Application may be in another cluster, or have been deleted without its resources on purpose.
    action: advisory
    requires: [Application.argoproj.io]
    dependents:
      kinds: "*"
      hasAnnotation: argocd.argoproj.io/tracking-id
      # APP:GROUP/KIND:NAMESPACE/NAME counts only on the object that it describes.
      # On a cluster-scoped object, NAMESPACE is the Application's destination.
      # Argo CD's cascade spares CRDs, Delete=false and Helm's keep. Prune=false counts only in a sync.
      where: >-
        cel.bind(id, object.metadata.annotations['argocd.argoproj.io/tracking-id'],
        id.startsWith(id.split(':')[0] + ':' + resource.group + '/' + resource.kind + ':')
        && id.endsWith((has(object.metadata.namespace) ? ':' + object.metadata.namespace : '') + '/' + object.metadata.name))
        && resource.kind != 'CustomResourceDefinition'
        && !('argocd.argoproj.io/installation-id' in object.metadata.annotations)
        && !object.metadata.annotations[?'argocd.argoproj.io/sync-options'].orValue('').contains('Delete=false')
        && object.metadata.annotations[?'helm.sh/resource-policy'].orValue('') != 'keep'
    # APP is NAME in Argo CD's own namespace, which could be any, and else NAMESPACE_NAME.
    owner:
      - each:
          cel: "[object.metadata.annotations['argocd.argoproj.io/tracking-id'].split(':')[0]].filter(app, !app.contains('_'))"
        kind: Application.argoproj.io
        name: { cel: item }
        anyNamespace: true
      - each:
          cel: "[object.metadata.annotations['argocd.argoproj.io/tracking-id'].split(':')[0]].filter(app, app.contains('_'))"
        kind: Application.argoproj.io
        name: { cel: "item.split('_')[1]" }
        namespace: { cel: "item.split('_')[0]" }
    # A renamed Application lists the object at once, and rewrites its tracking id only in a sync.
    claimedBy:
      kind: Application.argoproj.io
      # A hook with a generateName is listed with no name.
      each: { cel: "owner.?status.?resources.orValue([]).filter(r, r.?name.orValue('') != '')" }
      dependentKind: { cel: item.kind }
      names: { cel: item.name }
      # A cluster-scoped object is listed with no namespace, and any will match it.
      namespace: { cel: item.?namespace.orValue(owner.metadata.namespace) }
