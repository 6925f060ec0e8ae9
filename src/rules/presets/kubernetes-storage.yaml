version: 1
rules:
  - id: kubernetes.statefulset-claims
    description: Claims of a deleted StatefulSet.
    dependents:
      kinds: [PersistentVolumeClaim]
      hasOwnerReferences: false
      # A hand-made claim gains this manager too when it binds, but only for its volumeName.
      # A set gives its claims its selector's labels, and an ephemeral claim seldom has any.
      where: &made-by-a-set >-
        object.metadata.name.matches('^.+-.+-[0-9]+$')
        && size(object.metadata.?labels.orValue({})) > 0
        && object.metadata.?managedFields.orValue([]).exists(f,
        f.?manager.orValue('') in ['kube-controller-manager', 'k3s']
        && f.?fieldsV1[?'f:spec'][?'f:accessModes'].hasValue())
    owner:
      # The name is TEMPLATE-STATEFULSET-ORDINAL, and both parts may hold dashes.
      - &set
        each:
          cel: >-
            object.metadata.name.substring(0, object.metadata.name.lastIndexOf('-'))
            .suffixes('-').filter(name, name.matches('^[a-z0-9](.*[a-z0-9])?$'))
        kind: StatefulSet.apps
        name: { cel: item }

      # A live release may have switched its set off, or be making it again. Older charts label with `release`.
      - &release
        kind: Secret
        labels:
          owner: helm
          status: deployed
          name:
            cel: >-
              object.metadata.labels[?'app.kubernetes.io/instance']
              .or(object.metadata.labels[?'release'])
      - { <<: *release, kind: ConfigMap }

      # The Prometheus operator deletes a set to change it, and a shard's to scale down.
      - &operated
        kind: Prometheus.monitoring.coreos.com
        ifKindRemoved: absent
        name:
          cel: >-
            object.metadata.labels[?'app.kubernetes.io/managed-by'].orValue('') == 'prometheus-operator'
            && object.metadata.labels[?'app.kubernetes.io/name'].orValue('') != 'prometheus-agent'
            ? object.metadata.labels[?'operator.prometheus.io/name'].orValue(null) : null
      - <<: *operated
        kind: PrometheusAgent.monitoring.coreos.com
        name:
          cel: >-
            object.metadata.labels[?'app.kubernetes.io/managed-by'].orValue('') == 'prometheus-operator'
            && object.metadata.labels[?'app.kubernetes.io/name'].orValue('') == 'prometheus-agent'
            ? object.metadata.labels[?'operator.prometheus.io/name'].orValue(null) : null
      - <<: *operated
        kind: Alertmanager.monitoring.coreos.com
        name:
          cel: >-
            object.metadata.labels[?'app.kubernetes.io/managed-by'].orValue('') == 'prometheus-operator'
            ? object.metadata.labels[?'alertmanager'].orValue(null) : null
      - <<: *operated
        kind: ThanosRuler.monitoring.coreos.com
        name:
          cel: >-
            object.metadata.labels[?'app.kubernetes.io/managed-by'].orValue('') == 'prometheus-operator'
            ? object.metadata.labels[?'thanos-ruler'].orValue(null) : null
    lookups:
      secrets: &records
        kind: Secret
        selector: owner=helm
        anyNamespace: true
        where: "'app.kubernetes.io/instance' in object.metadata.labels || 'release' in object.metadata.labels"
      configMaps: { <<: *records, kind: ConfigMap }
    # These are reported, and never deleted:
    # 1. The claim of another operator, which may only have stopped its database.
    # 2. A claim that a manifest declares, as to resize it, or that is marked to outlive its release.
    # 3. A claim whose release may have a record: one kept for a rollback, or in Flux's storage namespace.
    keepIf: >-
      !(object.metadata.labels[?'app.kubernetes.io/managed-by'].orValue('helm').lowerAscii()
      in ['helm', 'tiller', 'kustomize', 'prometheus-operator'])

      || object.metadata.managedFields.exists(f, f.?operation.orValue('') == 'Apply' && f.?fieldsV1[?'f:spec'].hasValue())
      || object.metadata.?annotations.orValue({}).exists(key, key in [
      'kubectl.kubernetes.io/last-applied-configuration', 'meta.helm.sh/release-name', 'helm.sh/resource-policy',
      'argocd.argoproj.io/tracking-id', 'argocd.argoproj.io/sync-options', 'kustomize.toolkit.fluxcd.io/prune'])

      || lookups.secrets != null
      && (lookups.secrets.map(record, record.metadata.labels[?'name'].orValue('.'))
      + lookups.configMaps.map(record, record.metadata.labels[?'name'].orValue('.'))).exists(release,
      ['app.kubernetes.io/instance', 'release'].exists(key, key in object.metadata.labels
      && object.metadata.labels[key].lowerAscii().split('_').join('-')
      in [release, release.split('.').join('-'), release.split('.').join(''), release.split('.')[0]]))
    oneOwner: true
    grace: 1d

  - id: kubernetes.scaled-down-claims
    description: Claims beyond a StatefulSet's replicas.
    nextStep: Delete the claim, unless the set will grow again and need its data.
    action: advisory
    finds: released
    dependents:
      kinds: [PersistentVolumeClaim]
      where: *made-by-a-set
    owner:
      <<: *set
      # A set at zero is only paused. A set that has no such template only fits the end of the name.
      releasedIf: >-
        cel.bind(ordinal, object.metadata.name.substring(object.metadata.name.lastIndexOf('-') + 1),
        cel.bind(start, owner.spec.?ordinals.?start.orValue(0),
        cel.bind(replicas, owner.spec.?replicas.orValue(1),
        replicas > 0
        && owner.spec.?volumeClaimTemplates.orValue([]).exists(template,
        object.metadata.name == template.metadata.name + '-' + owner.metadata.name + '-' + ordinal)
        && (int(ordinal) < start || int(ordinal) >= start + replicas))))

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
