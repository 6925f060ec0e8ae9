version: 1
rules:
  - id: kubernetes.statefulset-claims
    description: Claims of a deleted StatefulSet.
    dependents:
      kinds: [PersistentVolumeClaim]
      hasOwnerReferences: false
      # Strimzi keeps its claims on purpose.
      selector: &not-strimzi "!strimzi.io/cluster,app.kubernetes.io/managed-by!=strimzi-cluster-operator"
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
              object.metadata.?labels[?'app.kubernetes.io/instance']
              .or(object.metadata.?labels[?'release'])
      - { <<: *release, kind: ConfigMap }

      # The Prometheus operator deletes a set to change it, and a shard's to scale down.
      - &operated
        kind: Prometheus.monitoring.coreos.com
        ifKindRemoved: absent
        name:
          cel: >-
            object.metadata.?labels[?'app.kubernetes.io/managed-by'].orValue('') == 'prometheus-operator'
            && object.metadata.?labels[?'app.kubernetes.io/name'].orValue('') != 'prometheus-agent'
            ? object.metadata.?labels[?'operator.prometheus.io/name'].orValue(null) : null
      - <<: *operated
        kind: PrometheusAgent.monitoring.coreos.com
        name:
          cel: >-
            object.metadata.?labels[?'app.kubernetes.io/managed-by'].orValue('') == 'prometheus-operator'
            && object.metadata.?labels[?'app.kubernetes.io/name'].orValue('') == 'prometheus-agent'
            ? object.metadata.?labels[?'operator.prometheus.io/name'].orValue(null) : null
      - <<: *operated
        kind: Alertmanager.monitoring.coreos.com
        name:
          cel: >-
            object.metadata.?labels[?'app.kubernetes.io/managed-by'].orValue('') == 'prometheus-operator'
            ? object.metadata.?labels[?'alertmanager'].orValue(null) : null
      - <<: *operated
        kind: ThanosRuler.monitoring.coreos.com
        name:
          cel: >-
            object.metadata.?labels[?'app.kubernetes.io/managed-by'].orValue('') == 'prometheus-operator'
            ? object.metadata.?labels[?'thanos-ruler'].orValue(null) : null
    lookups:
      sets: &if-of-a-release
        kind: StatefulSet.apps
        anyNamespace: true
        where: "object.metadata.?labels[?'app.kubernetes.io/instance'].hasValue() || object.metadata.?labels[?'release'].hasValue()"
      secrets: { <<: *if-of-a-release, kind: Secret, selector: owner=helm }
      configMaps: { <<: *if-of-a-release, kind: ConfigMap, selector: owner=helm }
    keepIf:
      - because: it has no labels, so it may be a Pod's ephemeral claim that was left on purpose
        cel: size(object.metadata.?labels.orValue({})) == 0

      - because: another operator manages it, and may only have stopped its database
        cel: >-
          !(object.metadata.?labels[?'app.kubernetes.io/managed-by'].orValue('helm').lowerAscii()
          in ['helm', 'tiller', 'kustomize', 'prometheus-operator'])

      - because: a manifest declares it
        cel: >-
          object.metadata.managedFields.exists(f, f.?manager.orValue('') == 'kubectl-client-side-apply'
          || f.?operation.orValue('') == 'Apply' && f.?fieldsV1[?'f:spec'].hasValue())
          || object.metadata.?annotations[?'meta.helm.sh/release-name'].hasValue()
          || object.metadata.?annotations[?'argocd.argoproj.io/tracking-id'].hasValue()

      - because: a mark of Helm's, Argo CD's or Flux's may say that it is to stay
        cel: >-
          object.metadata.?annotations[?'helm.sh/resource-policy'].hasValue()
          || object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].hasValue()
          || object.metadata.?annotations[?'kustomize.toolkit.fluxcd.io/prune'].hasValue()
          || object.metadata.?annotations[?'kustomize.toolkit.fluxcd.io/reconcile'].hasValue()
          || object.metadata.?annotations[?'kustomize.toolkit.fluxcd.io/ssa'].hasValue()
          || object.metadata.?labels.orValue({}).exists(key, key.startsWith('kustomize.toolkit.fluxcd.io/')
          && key.split('/')[1] in ['prune', 'reconcile', 'ssa'])

      # Flux, and a chart's namespaceOverride, put a set outside the namespace of its release's records.
      # A release that has this very set beside its records is only a namesake, as staging is of production.
      - because: its Helm release may still have a record, kept for a rollback or in another namespace
        cel: >-
          lookups.secrets != null
          && (lookups.secrets.map(record, [record.metadata.namespace, record.metadata.labels[?'name'].orValue('.')])
          + lookups.configMaps.map(record, [record.metadata.namespace, record.metadata.labels[?'name'].orValue('.')])
          ).exists(record, cel.bind(release, record[1],
          [object.metadata.labels[?'app.kubernetes.io/instance'], object.metadata.labels[?'release']].exists(label,
          label.orValue('/').lowerAscii().split('_').join('-')
          in [release, release.split('.').join('-'), release.split('.').join(''), release.split('.')[0]]))
          && !lookups.sets.exists(set, set.metadata.namespace == record[0]
          && set.metadata.?annotations[?'meta.helm.sh/release-name'].orValue('') == record[1]
          && set.spec.?volumeClaimTemplates.orValue([]).exists(template, template.metadata.name + '-' + set.metadata.name
          == object.metadata.name.substring(0, object.metadata.name.lastIndexOf('-')))))
    oneOwner: true
    grace: 1d

  - id: kubernetes.scaled-down-claims
    description: Claims beyond a StatefulSet's replicas.
    nextStep: Delete the claim, unless the set will grow again and need its data.
    action: advisory
    finds: released
    dependents:
      kinds: [PersistentVolumeClaim]
      selector: *not-strimzi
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
