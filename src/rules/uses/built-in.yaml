# The ways in which one object uses another by name, in the format of a config's `uses`.
version: 1
uses:
  # Where a PodSpec is. A template counts although it has no Pod just now.
  - by: Pod
    podSpec: spec
    where: "!(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
  - by: Job.batch
    podSpec: spec.template.spec
    where: "!object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True')"
  - by:
      - Deployment.apps
      - ReplicaSet.apps
      - StatefulSet.apps
      - DaemonSet.apps
      - ReplicationController
      - Rollout.argoproj.io
      - Service.serving.knative.dev
      - DeploymentConfig.apps.openshift.io
    podSpec: spec.template.spec
  - { by: CronJob.batch, podSpec: spec.jobTemplate.spec.template.spec }
  - { by: PodTemplate, podSpec: template.spec }

  # What a PodSpec names.
  - by: PodSpec
    kind: Secret
    names:
      - field: imagePullSecrets[*].name
      - field: containers[*].env[*].valueFrom.secretKeyRef.name
      - field: containers[*].envFrom[*].secretRef.name
      - field: initContainers[*].env[*].valueFrom.secretKeyRef.name
      - field: initContainers[*].envFrom[*].secretRef.name
      - field: ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
      - field: ephemeralContainers[*].envFrom[*].secretRef.name
      - field: volumes[*].secret.secretName
      - field: volumes[*].projected.sources[*].secret.name
      - field: volumes[*].csi.nodePublishSecretRef.name
      - field: volumes[*].azureFile.secretName
      - field: volumes[*].cephfs.secretRef.name
      - field: volumes[*].cinder.secretRef.name
      - field: volumes[*].flexVolume.secretRef.name
      - field: volumes[*].iscsi.secretRef.name
      - field: volumes[*].rbd.secretRef.name
      - field: volumes[*].scaleIO.secretRef.name
      - field: volumes[*].storageos.secretRef.name
  - by: PodSpec
    kind: ConfigMap
    names:
      - field: containers[*].env[*].valueFrom.configMapKeyRef.name
      - field: containers[*].envFrom[*].configMapRef.name
      - field: initContainers[*].env[*].valueFrom.configMapKeyRef.name
      - field: initContainers[*].envFrom[*].configMapRef.name
      - field: ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
      - field: ephemeralContainers[*].envFrom[*].configMapRef.name
      - field: volumes[*].configMap.name
      - field: volumes[*].projected.sources[*].configMap.name
  - by: PodSpec
    kind: PersistentVolumeClaim
    names: { field: "volumes[*].persistentVolumeClaim.claimName" }
  - by: PodSpec
    kind: ServiceAccount
    names: { cel: "item.?serviceAccountName.orValue('') == '' ? 'default' : item.serviceAccountName" }
  - { by: PodSpec, kind: Service, names: { field: subdomain } }
  - { by: PodSpec, kind: PriorityClass.scheduling.k8s.io, names: { field: priorityClassName } }
  - { by: PodSpec, kind: RuntimeClass.node.k8s.io, names: { field: runtimeClassName } }
  # A DaemonSet's Pods and mirror Pods go only after their Node.
  - by: PodSpec
    kind: Node
    names: { field: nodeName }
    where: >-
      !object.metadata.?ownerReferences.orValue([]).exists(r, r.kind == 'DaemonSet') &&
      !('kubernetes.io/config.mirror' in object.metadata.?annotations.orValue({}))
  - { by: PodSpec, kind: Endpoints, names: { field: "volumes[*].glusterfs.endpoints" } }
  - { by: PodSpec, kind: CSIDriver.storage.k8s.io, names: { field: "volumes[*].csi.driver" } }
  - by: PodSpec
    kind: ClusterTrustBundle.certificates.k8s.io
    names: { field: "volumes[*].projected.sources[*].clusterTrustBundle.name" }
  - by: PodSpec
    kind: ResourceClaim.resource.k8s.io
    names: { field: "resourceClaims[*].resourceClaimName" }
  - by: PodSpec
    kind: ResourceClaimTemplate.resource.k8s.io
    names: { field: "resourceClaims[*].resourceClaimTemplateName" }

  # What an ephemeral volume's claim is made from. A data source may be of either kind.
  - by: PodSpec
    kind: StorageClass.storage.k8s.io
    names: { field: "volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName" }
  - by: PodSpec
    kind: VolumeAttributesClass.storage.k8s.io
    names: { field: "volumes[*].ephemeral.volumeClaimTemplate.spec.volumeAttributesClassName" }
  - by: PodSpec
    kind: PersistentVolumeClaim
    names: &ephemeralSources
      - field: volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource.name
      - field: volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef.name
  - { by: PodSpec, kind: VolumeSnapshot.snapshot.storage.k8s.io, names: *ephemeralSources }
  - by: PodSpec
    kind: PersistentVolume
    names: { field: "volumes[*].ephemeral.volumeClaimTemplate.spec.volumeName" }

  # Kubernetes keeps a deleted claim terminating for a finished Pod too, and it can't be brought back.
  - by: Pod
    kind: PersistentVolumeClaim
    names: { field: "spec.volumes[*].persistentVolumeClaim.claimName" }
  - by: Pod
    kind: PersistentVolumeClaim
    each: { field: "spec.volumes[*]" }
    names: { cel: "has(item.ephemeral) ? [object.metadata.name + '-' + item.name] : []" }
  - by: Pod
    kind: ResourceClaim.resource.k8s.io
    names: { field: "status.resourceClaimStatuses[*].resourceClaimName" }
    where: "!(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"

  - by: ServiceAccount
    kind: Secret
    names: [{ field: "imagePullSecrets[*].name" }, { field: "secrets[*].name" }]

  - { by: Ingress.networking.k8s.io, kind: Secret, names: { field: "spec.tls[*].secretName" } }
  - by: Ingress.networking.k8s.io
    kind: Service
    names:
      - field: spec.defaultBackend.service.name
      - field: spec.rules[*].http.paths[*].backend.service.name
  - by: Ingress.networking.k8s.io
    kind: IngressClass.networking.k8s.io
    names: { field: spec.ingressClassName }

  - { by: StatefulSet.apps, kind: Service, names: { field: spec.serviceName } }
  # Also above its present replicas, since scaling up takes those claims again.
  - by: StatefulSet.apps
    kind: PersistentVolumeClaim
    each: { field: "spec.volumeClaimTemplates[*]" }
    names: { cel: "item.metadata.name + '-' + object.metadata.name" }
    numbered: true
  - by: StatefulSet.apps
    kind: StorageClass.storage.k8s.io
    names: { field: "spec.volumeClaimTemplates[*].spec.storageClassName" }
  - by: StatefulSet.apps
    kind: VolumeAttributesClass.storage.k8s.io
    names: { field: "spec.volumeClaimTemplates[*].spec.volumeAttributesClassName" }
  - by: StatefulSet.apps
    kind: PersistentVolumeClaim
    names: &templateSources
      - field: spec.volumeClaimTemplates[*].spec.dataSource.name
      - field: spec.volumeClaimTemplates[*].spec.dataSourceRef.name
  - { by: StatefulSet.apps, kind: VolumeSnapshot.snapshot.storage.k8s.io, names: *templateSources }

  - { by: PersistentVolumeClaim, kind: PersistentVolume, names: { field: spec.volumeName } }
  - { by: PersistentVolumeClaim, kind: StorageClass.storage.k8s.io, names: { field: spec.storageClassName } }
  - by: PersistentVolumeClaim
    kind: VolumeAttributesClass.storage.k8s.io
    names: { field: spec.volumeAttributesClassName }
  - by: PersistentVolumeClaim
    kind: PersistentVolumeClaim
    names: &sources [{ field: spec.dataSource.name }, { field: spec.dataSourceRef.name }]
    where: >-
      object.?status.?phase.orValue('') != 'Bound' &&
      object.?spec.?dataSourceRef.or(object.?spec.?dataSource).?kind.orValue('') == 'PersistentVolumeClaim'
  - by: PersistentVolumeClaim
    kind: VolumeSnapshot.snapshot.storage.k8s.io
    names: *sources
    namespace: { field: spec.dataSourceRef.namespace }
    where: >-
      object.?status.?phase.orValue('') != 'Bound' &&
      object.?spec.?dataSourceRef.or(object.?spec.?dataSource).?kind.orValue('') == 'VolumeSnapshot'

  - by: PersistentVolume
    kind: Secret
    names: { field: spec.csi.controllerPublishSecretRef.name }
    namespace: { field: spec.csi.controllerPublishSecretRef.namespace }
  - by: PersistentVolume
    kind: Secret
    names: { field: spec.csi.controllerExpandSecretRef.name }
    namespace: { field: spec.csi.controllerExpandSecretRef.namespace }
  - by: PersistentVolume
    kind: Secret
    names: { field: spec.csi.nodeStageSecretRef.name }
    namespace: { field: spec.csi.nodeStageSecretRef.namespace }
  - by: PersistentVolume
    kind: Secret
    names: { field: spec.csi.nodePublishSecretRef.name }
    namespace: { field: spec.csi.nodePublishSecretRef.namespace }
  - by: PersistentVolume
    kind: Secret
    names: { field: spec.csi.nodeExpandSecretRef.name }
    namespace: { field: spec.csi.nodeExpandSecretRef.namespace }
  - by: PersistentVolume
    kind: Secret
    names: { field: spec.cephfs.secretRef.name }
    namespace: { field: spec.cephfs.secretRef.namespace }
  - by: PersistentVolume
    kind: Secret
    names: { field: spec.cinder.secretRef.name }
    namespace: { field: spec.cinder.secretRef.namespace }
  - by: PersistentVolume
    kind: Secret
    names: { field: spec.flexVolume.secretRef.name }
    namespace: { field: spec.flexVolume.secretRef.namespace }
  - by: PersistentVolume
    kind: Secret
    names: { field: spec.iscsi.secretRef.name }
    namespace: { field: spec.iscsi.secretRef.namespace }
  - by: PersistentVolume
    kind: Secret
    names: { field: spec.rbd.secretRef.name }
    namespace: { field: spec.rbd.secretRef.namespace }
  - by: PersistentVolume
    kind: Secret
    names: { field: spec.scaleIO.secretRef.name }
    namespace: { field: spec.scaleIO.secretRef.namespace }
  - by: PersistentVolume
    kind: Secret
    names: { field: spec.storageos.secretRef.name }
    namespace: { field: spec.storageos.secretRef.namespace }
  - by: PersistentVolume
    kind: Secret
    names: { field: spec.azureFile.secretName }
    namespace: { field: spec.azureFile.secretNamespace }
  - by: PersistentVolume
    kind: Secret
    names: { annotation: volume.kubernetes.io/provisioner-deletion-secret-name }
    namespace: { annotation: volume.kubernetes.io/provisioner-deletion-secret-namespace }
  - { by: PersistentVolume, kind: CSIDriver.storage.k8s.io, names: { field: spec.csi.driver } }
  - by: PersistentVolume
    kind: Endpoints
    names: { field: spec.glusterfs.endpoints }
    namespace: { field: spec.glusterfs.endpointsNamespace }
  - by: StorageClass.storage.k8s.io
    kind: Secret
    each: { cel: "object.?parameters.orValue({}).filter(key, key.matches('(secret-name|[sS]ecretName)$'))" }
    names: { cel: "object.parameters[item]" }
    namespace: { cel: "object.parameters[?(item + 'space')].orValue('')" }

  - by: RoleBinding.rbac.authorization.k8s.io
    kind: Role.rbac.authorization.k8s.io
    names: { field: roleRef.name }
    where: object.roleRef.kind == 'Role'
  - by: [RoleBinding.rbac.authorization.k8s.io, ClusterRoleBinding.rbac.authorization.k8s.io]
    kind: ClusterRole.rbac.authorization.k8s.io
    names: { field: roleRef.name }
    where: object.roleRef.kind == 'ClusterRole'

  - by:
      - MutatingWebhookConfiguration.admissionregistration.k8s.io
      - ValidatingWebhookConfiguration.admissionregistration.k8s.io
    kind: Service
    each: { field: "webhooks[*].clientConfig.service" }
    names: { cel: item.name }
    namespace: { cel: item.namespace }
  - by: APIService.apiregistration.k8s.io
    kind: Service
    names: { field: spec.service.name }
    namespace: { field: spec.service.namespace }
  - by: CustomResourceDefinition.apiextensions.k8s.io
    kind: Service
    names: { field: spec.conversion.webhook.clientConfig.service.name }
    namespace: { field: spec.conversion.webhook.clientConfig.service.namespace }

  - by: Gateway.gateway.networking.k8s.io
    kind: Secret
    each: { field: "spec.listeners[*].tls.certificateRefs[*]" }
    where: item.?kind.orValue('Secret') == 'Secret'
    names: { cel: item.name }
    namespace: &itemNamespace { cel: "item.?namespace.orValue('')" }
  - by: Gateway.gateway.networking.k8s.io
    kind: GatewayClass.gateway.networking.k8s.io
    names: { field: spec.gatewayClassName }
  - by: &routes
      - HTTPRoute.gateway.networking.k8s.io
      - GRPCRoute.gateway.networking.k8s.io
      - TCPRoute.gateway.networking.k8s.io
      - TLSRoute.gateway.networking.k8s.io
      - UDPRoute.gateway.networking.k8s.io
    kind: Service
    each: { field: "spec.rules[*].backendRefs[*]" }
    where: item.?kind.orValue('Service') == 'Service'
    names: { cel: item.name }
    namespace: *itemNamespace
  - by: *routes
    kind: Gateway.gateway.networking.k8s.io
    each: { field: "spec.parentRefs[*]" }
    where: item.?kind.orValue('Gateway') == 'Gateway'
    names: { cel: item.name }
    namespace: *itemNamespace

  - { by: Certificate.cert-manager.io, kind: Secret, names: { field: spec.secretName } }
  - by: [Issuer.cert-manager.io, ClusterIssuer.cert-manager.io]
    kind: Secret
    names:
      - field: spec.ca.secretName
      - field: spec.acme.privateKeySecretRef.name
      - field: spec.acme.externalAccountBinding.keySecretRef.name

  - by: HelmRelease.helm.toolkit.fluxcd.io
    kind: Secret
    each: { field: "spec.valuesFrom[*]" }
    where: item.kind == 'Secret'
    names: { cel: item.name }
  - by: HelmRelease.helm.toolkit.fluxcd.io
    kind: ConfigMap
    each: { field: "spec.valuesFrom[*]" }
    where: item.kind == 'ConfigMap'
    names: { cel: item.name }
  - by: Kustomization.kustomize.toolkit.fluxcd.io
    kind: Secret
    each: { field: "spec.postBuild.substituteFrom[*]" }
    where: item.kind == 'Secret'
    names: { cel: item.name }
  - by: Kustomization.kustomize.toolkit.fluxcd.io
    kind: ConfigMap
    each: { field: "spec.postBuild.substituteFrom[*]" }
    where: item.kind == 'ConfigMap'
    names: { cel: item.name }
  - by: Kustomization.kustomize.toolkit.fluxcd.io
    kind: Secret
    names: { field: spec.decryption.secretRef.name }
  - by: &flux [HelmRelease.helm.toolkit.fluxcd.io, Kustomization.kustomize.toolkit.fluxcd.io]
    kind: Secret
    names: { field: spec.kubeConfig.secretRef.name }
  - { by: *flux, kind: ServiceAccount, names: { field: spec.serviceAccountName } }

  - by: &monitors [Prometheus.monitoring.coreos.com, Alertmanager.monitoring.coreos.com]
    kind: Secret
    names:
      - field: spec.secrets[*]
      - field: spec.configSecret
      - field: spec.additionalScrapeConfigs.name
  - { by: *monitors, kind: ConfigMap, names: { field: "spec.configMaps[*]" } }
