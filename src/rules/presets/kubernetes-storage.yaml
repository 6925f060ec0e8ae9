version: 1
rules:
  - id: kubernetes.statefulset-claims
    description: Claims of a deleted StatefulSet.
    dependents:
      kinds: [PersistentVolumeClaim]
      hasOwnerReferences: false
      # A hand-made claim gains this manager too when it binds, but only for its volumeName.
      where: &made-by-a-set >-
        object.metadata.name.matches('^.+-.+-[0-9]+$')
        && object.metadata.?managedFields.orValue([]).exists(f,
        f.?manager.orValue('') in ['kube-controller-manager', 'k3s']
        && f.?fieldsV1[?'f:spec'][?'f:accessModes'].hasValue())
    owner:
      # The name is TEMPLATE-STATEFULSET-ORDINAL, and both parts may hold dashes.
      - &set
        each:
          cel: object.metadata.name.substring(0, object.metadata.name.lastIndexOf('-')).suffixes('-')
        kind: StatefulSet.apps
        name: { cel: item }
      # An upgrade, or an operator, may delete a set and make it again.
      - &helm-release
        kind: Secret
        labels: { owner: helm, name: { label: app.kubernetes.io/instance } }
      - { <<: *helm-release, kind: ConfigMap }
    oneOwner: true
    grace: 1d

  - id: kubernetes.scaled-down-claims
    description: Claims above a StatefulSet's replicas.
    nextStep: Delete the claim, unless the set will grow again and need its data.
    action: advisory
    finds: released
    dependents:
      kinds: [PersistentVolumeClaim]
      where: *made-by-a-set
    owner:
      <<: *set
      # A set at zero is only paused.
      releasedIf: >-
        owner.spec.?replicas.orValue(1) > 0
        && int(object.metadata.name.substring(object.metadata.name.lastIndexOf('-') + 1))
        >= owner.spec.?ordinals.?start.orValue(0) + owner.spec.?replicas.orValue(1)

  - id: kubernetes.released-volumes
    description: Volumes whose claim is gone.
    nextStep: Delete the disk in its storage system, and then the volume. Under Retain, deleting the volume frees no disk.
    action: advisory
    finds: missing-targets
    dependents:
      kinds: [PersistentVolume]
      # A claimRef with no uid is a reservation.
      where: "object.?status.?phase.orValue('') in ['Released', 'Failed'] && object.spec.?claimRef.?uid.hasValue()"
    owner:
      kind: PersistentVolumeClaim
      name: { field: spec.claimRef.name }
      namespace: { field: spec.claimRef.namespace }
      uid: { field: spec.claimRef.uid }
