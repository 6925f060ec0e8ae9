version: 1
rules:
  - id: rbac.bindings
    description: Bindings whose subjects are all ServiceAccounts that don't exist.
    nextStep: Delete the binding, unless its ServiceAccount is yet to come. Whoever creates that account gets these rights.
    # A binding may be made ahead of its ServiceAccount.
    action: advisory
    dependents:
      kinds: &bindings [RoleBinding.rbac.authorization.k8s.io, ClusterRoleBinding.rbac.authorization.k8s.io]
      # Kubernetes and its distributions bind accounts for controllers that may never run.
      selector: &not-stock "!kubernetes.io/bootstrapping,!addonmanager.kubernetes.io/mode,!hnc.x-k8s.io/inherited-from"
      where: >-
        !object.metadata.name.matches('^(system|eks):')
        && has(object.subjects) && object.subjects.all(s, s.kind == 'ServiceAccount')
    owner:
      each: { field: subjects }
      kind: ServiceAccount
      name: { cel: item.name }
      namespace: { cel: "has(item.namespace) ? item.namespace : object.metadata.namespace" }

  - id: rbac.roles
    description: Bindings whose role is gone.
    nextStep: Delete the binding, or bring its role back. It grants nothing now, and will grant any new role of that name.
    action: advisory
    finds: missing-targets
    dependents:
      kinds: *bindings
      selector: *not-stock
      where: "!object.metadata.name.matches('^(system|eks):')"
    owner:
      kind: { cel: object.roleRef.kind + '.rbac.authorization.k8s.io' }
      name: { field: roleRef.name }
