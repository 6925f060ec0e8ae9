version: 1
rules:
  - id: external-secrets.owned
    description: Secrets written under the creation policy Owner that no ExternalSecret targets.
    requires: [ExternalSecret.external-secrets.io]
    dependents:
      kinds: [Secret]
      selector: reconcile.external-secrets.io/created-by
      # Copies have the labels but not the field manager. A claim also saves a Secret whose references dangle.
      where: >-
        has(object.metadata.ownerReferences) || object.metadata.?managedFields.orValue([]).exists(f,
        f.?manager.orValue('').startsWith('externalsecrets.external-secrets.io/'))
    lookups:
      everywhere:
        kind: ExternalSecret.external-secrets.io
        anyNamespace: true
        where: "!has(object.metadata.ownerReferences)"
    # A whole copy has the field manager too, and belongs to the ExternalSecret that wrote the original.
    # The manager holds a hash in place of a name of over 27 characters, so any such name may be meant.
    owner:
      each:
        cel: >-
          has(object.metadata.ownerReferences) ? [] : lookups.everywhere.filter(e,
          e.metadata.namespace != object.metadata.namespace
          && (e.?spec.?target.?name.orValue('') == '' ? e.metadata.name : e.spec.target.name) == object.metadata.name
          && object.metadata.managedFields.exists(f,
          f.?manager.orValue('') == 'externalsecrets.external-secrets.io/' + e.metadata.name
          || f.?manager.orValue('').startsWith('externalsecrets.external-secrets.io/sha3/') && size(e.metadata.name) > 27)
          ).map(e, e.metadata.namespace + '/' + e.metadata.name)
      kind: ExternalSecret.external-secrets.io
      namespace: { cel: "item.split('/')[0]" }
      name: { cel: "item.split('/')[1]" }
    claimedBy: &target
      kind: ExternalSecret.external-secrets.io
      names:
        cel: "owner.?spec.?target.?name.orValue('') == '' ? owner.metadata.name : owner.spec.target.name"

  - id: external-secrets.unowned
    description: Secrets written under another creation policy that no ExternalSecret targets.
    nextStep: Delete the Secret if nothing else writes or reads it. Nothing refreshes its values.
    # Orphan leaves the Secret on purpose, and under Merge it is someone else's.
    action: advisory
    requires: [ExternalSecret.external-secrets.io]
    dependents:
      kinds: [Secret]
      selector: reconcile.external-secrets.io/managed=true,!reconcile.external-secrets.io/created-by
      where: >-
        object.metadata.?managedFields.orValue([]).exists(f,
        f.?manager.orValue('').startsWith('externalsecrets.external-secrets.io/'))
    claimedBy: *target

  - id: external-secrets.renamed
    description: Secrets whose ExternalSecret now writes another Secret.
    nextStep: Move its users to the new Secret, and delete this one. Nothing refreshes its values.
    # The operator removes it only under the policy Owner, and only while the provider answers.
    action: advisory
    requires: [ExternalSecret.external-secrets.io]
    dependents:
      kinds: [Secret]
      selector: reconcile.external-secrets.io/created-by
      hasOwnerReferences: true
      where: >-
        object.metadata.ownerReferences.exists(ref,
        ref.kind == 'ExternalSecret' && ref.apiVersion.startsWith('external-secrets.io/') && ref.?controller.orValue(false))
    owner:
      each:
        cel: object.metadata.ownerReferences.filter(ref, ref.?controller.orValue(false))
      kind: ExternalSecret.external-secrets.io
      name: { cel: item.name }
      uid: { cel: item.uid }
      releasedIf: >-
        (owner.?spec.?target.?name.orValue('') == '' ? owner.metadata.name : owner.spec.target.name) != object.metadata.name
    # Another ExternalSecret may have taken the old name.
    claimedBy: *target
    oneOwner: true
