# Generated from cluster.yaml by: npm run script -- scripts/demo/save-dump.ts
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: legacy
      uid: 1f09fc52-50fa-4e74-b9eb-6692b5abacae
      resourceVersion: "300"
      creationTimestamp: 2026-12-30T08:35:57Z
      deletionTimestamp: 2026-12-30T08:35:57Z
      labels:
        demo/uninstalled: "true"
        kubernetes.io/metadata.name: legacy
    spec:
      finalizers:
        - kubernetes
    status:
      phase: Terminating
      conditions:
        - type: NamespaceDeletionDiscoveryFailure
          status: "False"
          lastTransitionTime: 2026-12-30T08:36:03Z
          reason: ResourcesDiscovered
          message: All resources successfully discovered
        - type: NamespaceDeletionGroupVersionParsingFailure
          status: "False"
          lastTransitionTime: 2026-12-30T08:36:03Z
          reason: ParsedGroupVersions
          message: All legacy kube types successfully parsed
        - type: NamespaceDeletionContentFailure
          status: "False"
          lastTransitionTime: 2026-12-30T08:36:03Z
          reason: ContentDeleted
          message: All content successfully deleted, may be waiting on finalization
        - type: NamespaceContentRemaining
          status: "True"
          lastTransitionTime: 2026-12-30T08:36:03Z
          reason: SomeResourcesRemain
          message: "Some resources are remaining: configmaps. has 1 resource instances"
        - type: NamespaceFinalizersRemaining
          status: "True"
          lastTransitionTime: 2026-12-30T08:36:03Z
          reason: SomeFinalizersRemain
          message: "Some content in the namespace has finalizers remaining:
            backup.example.com/cleanup in 1 resource instances"
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: shop
      uid: 6a4231a7-261b-40a7-b852-274bf7ce8308
      resourceVersion: "220"
      creationTimestamp: 2026-12-30T08:35:54Z
      labels:
        kubernetes.io/metadata.name: shop
    spec:
      finalizers:
        - kubernetes
    status:
      phase: Active
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: staging
      uid: 5c236ecc-61a8-455d-ac35-995f8eb86546
      resourceVersion: "221"
      creationTimestamp: 2026-12-30T08:35:54Z
      labels:
        kubernetes.io/metadata.name: staging
    spec:
      finalizers:
        - kubernetes
    status:
      phase: Active
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
      namespace: shop
      uid: 14657f4b-9651-4beb-8cdc-c8462f6648fe
      resourceVersion: "243"
      generation: 1
      creationTimestamp: 2026-12-30T08:35:54Z
      annotations:
        deployment.kubernetes.io/revision: "1"
    spec:
      replicas: 2
      selector:
        matchLabels:
          app: web
      template:
        metadata:
          labels:
            app: web
        spec:
          containers:
            - name: web
              image: example.com/web:4.2
              resources: {}
              terminationMessagePath: /dev/termination-log
              terminationMessagePolicy: File
              imagePullPolicy: IfNotPresent
          restartPolicy: Always
          terminationGracePeriodSeconds: 30
          dnsPolicy: ClusterFirst
          securityContext: {}
          schedulerName: default-scheduler
      strategy:
        type: RollingUpdate
        rollingUpdate:
          maxUnavailable: 25%
          maxSurge: 25%
      revisionHistoryLimit: 10
      progressDeadlineSeconds: 600
    status:
      observedGeneration: 1
      replicas: 2
      updatedReplicas: 2
      unavailableReplicas: 2
      conditions:
        - type: Available
          status: "False"
          lastUpdateTime: 2026-12-30T08:35:54Z
          lastTransitionTime: 2026-12-30T08:35:54Z
          reason: MinimumReplicasUnavailable
          message: Deployment does not have minimum availability.
        - type: Progressing
          status: "True"
          lastUpdateTime: 2026-12-30T08:35:55Z
          lastTransitionTime: 2026-12-30T08:35:54Z
          reason: ReplicaSetUpdated
          message: ReplicaSet "web-5fd5cd74c4" is progressing.
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: cache
      namespace: shop
      uid: 199b62d1-4e0b-459a-9e27-c1f6f8f23cc0
      resourceVersion: "241"
      generation: 1
      creationTimestamp: 2026-12-30T08:35:54Z
    spec:
      replicas: 1
      selector:
        matchLabels:
          app: cache
      template:
        metadata:
          labels:
            app: cache
        spec:
          containers:
            - name: cache
              image: example.com/cache:7
              resources: {}
              terminationMessagePath: /dev/termination-log
              terminationMessagePolicy: File
              imagePullPolicy: IfNotPresent
          restartPolicy: Always
          terminationGracePeriodSeconds: 30
          dnsPolicy: ClusterFirst
          securityContext: {}
          schedulerName: default-scheduler
      serviceName: ""
      podManagementPolicy: OrderedReady
      updateStrategy:
        type: RollingUpdate
        rollingUpdate:
          partition: 0
      revisionHistoryLimit: 10
      persistentVolumeClaimRetentionPolicy:
        whenDeleted: Retain
        whenScaled: Retain
    status:
      observedGeneration: 1
      replicas: 1
      currentReplicas: 1
      updatedReplicas: 1
      currentRevision: cache-797dd58f7d
      updateRevision: cache-797dd58f7d
      collisionCount: 0
      availableReplicas: 0
  - apiVersion: example.com/v1
    kind: Preview
    metadata:
      creationTimestamp: 2026-12-30T08:35:56Z
      generation: 1
      name: pr-42
      namespace: staging
      resourceVersion: "244"
      uid: 3e13959d-6013-49d8-951c-b1a954343b56
  - apiVersion: v1
    kind: Secret
    metadata:
      name: old-tls
      namespace: staging
      uid: 3340b460-4dcc-4a8b-8f4c-30e40054a9db
      resourceVersion: "276"
      creationTimestamp: 2026-12-30T08:35:57Z
      annotations:
        reflector.v1.k8s.emberstack.com/auto-reflects: "True"
        reflector.v1.k8s.emberstack.com/reflects: shop/old-tls
    type: Opaque
  - apiVersion: v1
    kind: Secret
    metadata:
      name: pr-37-db
      namespace: staging
      uid: e1a8aea2-c02d-4be1-b1eb-7a2897f03863
      resourceVersion: "288"
      creationTimestamp: 2026-12-30T08:35:57Z
      labels:
        example.com/preview: pr-37
        kgc/keep: "true"
    type: Opaque
  - apiVersion: v1
    kind: Secret
    metadata:
      name: pr-41-db
      namespace: staging
      uid: 8d80157e-46b9-41b6-87c6-22a23f905b1c
      resourceVersion: "273"
      creationTimestamp: 2026-12-30T08:35:57Z
      labels:
        example.com/preview: pr-41
    type: Opaque
  - apiVersion: v1
    kind: Secret
    metadata:
      name: pr-42-db
      namespace: staging
      uid: d9519565-b84c-4ac0-a014-949a89d0c744
      resourceVersion: "245"
      creationTimestamp: 2026-12-30T08:35:56Z
      labels:
        example.com/preview: pr-42
    type: Opaque
  - apiVersion: v1
    kind: PersistentVolume
    metadata:
      name: pv-0
      uid: fc943e85-8689-4803-b9fc-a6da9b08f29e
      resourceVersion: "258"
      creationTimestamp: 2026-12-30T08:35:56Z
      finalizers:
        - kubernetes.io/pv-protection
    spec:
      capacity:
        storage: 100Gi
      csi:
        driver: disk.example.com
        volumeHandle: vol-0a41
      accessModes:
        - ReadWriteOnce
      claimRef:
        kind: PersistentVolumeClaim
        namespace: shop
        name: data-db-0
        uid: fcd8bc46-713c-46e4-a6e7-7abdcaf3be26
        apiVersion: v1
        resourceVersion: "252"
      persistentVolumeReclaimPolicy: Retain
      volumeMode: Filesystem
    status:
      phase: Bound
      lastPhaseTransitionTime: 2026-12-30T08:35:57Z
  - apiVersion: v1
    kind: PersistentVolume
    metadata:
      name: pv-1
      uid: 870f5237-eedd-4d5b-ab3f-effd24791d00
      resourceVersion: "275"
      creationTimestamp: 2026-12-30T08:35:56Z
      finalizers:
        - kubernetes.io/pv-protection
    spec:
      capacity:
        storage: 100Gi
      csi:
        driver: disk.example.com
        volumeHandle: vol-07c2
      accessModes:
        - ReadWriteOnce
      claimRef:
        kind: PersistentVolumeClaim
        namespace: shop
        name: data-db-1
        uid: ae3efc92-1c67-426f-a3e6-a6c686e87f1f
        apiVersion: v1
        resourceVersion: "260"
      persistentVolumeReclaimPolicy: Retain
      volumeMode: Filesystem
    status:
      phase: Bound
      lastPhaseTransitionTime: 2026-12-30T08:35:57Z
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata:
      name: ingress
      uid: 5ee2982e-e3cd-4765-ae5b-421887b03a0d
      resourceVersion: "253"
      generation: 1
      creationTimestamp: 2026-12-30T08:35:57Z
    webhooks:
      - name: validate.ingress.example.com
        clientConfig:
          service:
            namespace: shop
            name: ingress-hook
            port: 443
        rules:
          - operations:
              - CREATE
            apiGroups:
              - networking.k8s.io
            apiVersions:
              - v1
            resources:
              - ingresses
            scope: "*"
        failurePolicy: Fail
        matchPolicy: Equivalent
        namespaceSelector: {}
        objectSelector: {}
        sideEffects: None
        timeoutSeconds: 10
        admissionReviewVersions:
          - v1
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: backups
      namespace: legacy
      uid: ae988ede-91bb-4bf7-aedc-904e8aca6d63
      resourceVersion: "297"
      creationTimestamp: 2026-12-30T08:35:57Z
      deletionTimestamp: 2026-12-30T08:36:02Z
      deletionGracePeriodSeconds: 0
      finalizers:
        - backup.example.com/cleanup
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: search-config
      namespace: shop
      uid: e98c63cc-5b75-4657-a7d6-c46879047590
      resourceVersion: "280"
      creationTimestamp: 2026-12-30T08:35:57Z
      labels:
        app.kubernetes.io/managed-by: Helm
      annotations:
        meta.helm.sh/release-name: search
        meta.helm.sh/release-namespace: shop
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: web-config
      namespace: shop
      uid: a310344a-86fb-4cb7-887c-c13749d27901
      resourceVersion: "284"
      creationTimestamp: 2026-12-30T08:35:57Z
      ownerReferences:
        - apiVersion: apps/v1beta1
          kind: Deployment
          name: web
          uid: 14657f4b-9651-4beb-8cdc-c8462f6648fe
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: web-config
      namespace: staging
      uid: d1b77376-cb45-4042-8763-624a9af2a2ac
      resourceVersion: "285"
      creationTimestamp: 2026-12-30T08:35:57Z
      ownerReferences:
        - apiVersion: apps/v1beta1
          kind: Deployment
          name: web
          uid: 14657f4b-9651-4beb-8cdc-c8462f6648fe
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata:
      name: cart-5d8f7c
      namespace: shop
      uid: 220c7952-de6f-49d9-8974-ab9d5dc62e76
      resourceVersion: "286"
      generation: 1
      creationTimestamp: 2026-12-30T08:35:57Z
      ownerReferences:
        - apiVersion: rollouts.example.com/v1
          kind: Rollout
          name: cart
          uid: 39112357-54a7-48cc-81e2-8473d75f9faf
          controller: true
    spec:
      replicas: 2
      selector:
        matchLabels:
          app: cart
      template:
        metadata:
          labels:
            app: cart
        spec:
          containers:
            - name: cart
              image: example.com/cart:1.9
              resources: {}
              terminationMessagePath: /dev/termination-log
              terminationMessagePolicy: File
              imagePullPolicy: IfNotPresent
          restartPolicy: Always
          terminationGracePeriodSeconds: 30
          dnsPolicy: ClusterFirst
          securityContext: {}
          schedulerName: default-scheduler
    status:
      replicas: 2
      fullyLabeledReplicas: 2
      observedGeneration: 1
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata:
      name: web-5fd5cd74c4
      namespace: shop
      uid: 44dbe41f-913b-428b-bc97-9aefd7da1480
      resourceVersion: "242"
      generation: 1
      creationTimestamp: 2026-12-30T08:35:54Z
      labels:
        app: web
        pod-template-hash: 5fd5cd74c4
      annotations:
        deployment.kubernetes.io/desired-replicas: "2"
        deployment.kubernetes.io/max-replicas: "3"
        deployment.kubernetes.io/revision: "1"
      ownerReferences:
        - apiVersion: apps/v1
          kind: Deployment
          name: web
          uid: 14657f4b-9651-4beb-8cdc-c8462f6648fe
          controller: true
          blockOwnerDeletion: true
    spec:
      replicas: 2
      selector:
        matchLabels:
          app: web
          pod-template-hash: 5fd5cd74c4
      template:
        metadata:
          labels:
            app: web
            pod-template-hash: 5fd5cd74c4
        spec:
          containers:
            - name: web
              image: example.com/web:4.2
              resources: {}
              terminationMessagePath: /dev/termination-log
              terminationMessagePolicy: File
              imagePullPolicy: IfNotPresent
          restartPolicy: Always
          terminationGracePeriodSeconds: 30
          dnsPolicy: ClusterFirst
          securityContext: {}
          schedulerName: default-scheduler
    status:
      replicas: 2
      fullyLabeledReplicas: 2
      observedGeneration: 1
  - apiVersion: v1
    kind: Pod
    metadata:
      name: cache-0
      generateName: cache-
      namespace: shop
      uid: 2280bbcb-0043-442b-bc57-1e32718e5022
      resourceVersion: "235"
      generation: 1
      creationTimestamp: 2026-12-30T08:35:55Z
      labels:
        app: cache
        apps.kubernetes.io/pod-index: "0"
        controller-revision-hash: cache-797dd58f7d
        statefulset.kubernetes.io/pod-name: cache-0
      ownerReferences:
        - apiVersion: apps/v1
          kind: StatefulSet
          name: cache
          uid: 199b62d1-4e0b-459a-9e27-c1f6f8f23cc0
          controller: true
          blockOwnerDeletion: true
    spec:
      containers:
        - name: cache
          image: example.com/cache:7
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      hostname: cache-0
      schedulerName: default-scheduler
      tolerations:
        - key: node.kubernetes.io/not-ready
          operator: Exists
          effect: NoExecute
          tolerationSeconds: 300
        - key: node.kubernetes.io/unreachable
          operator: Exists
          effect: NoExecute
          tolerationSeconds: 300
      priority: 0
      enableServiceLinks: true
      preemptionPolicy: PreemptLowerPriority
    status:
      phase: Pending
      qosClass: BestEffort
  - apiVersion: v1
    kind: Pod
    metadata:
      name: cart-5d8f7c-pbj62
      generateName: cart-5d8f7c-
      namespace: shop
      uid: 42474581-1599-40b1-aa5d-5fd42c6c2458
      resourceVersion: "277"
      generation: 1
      creationTimestamp: 2026-12-30T08:35:57Z
      labels:
        app: cart
      ownerReferences:
        - apiVersion: apps/v1
          kind: ReplicaSet
          name: cart-5d8f7c
          uid: 220c7952-de6f-49d9-8974-ab9d5dc62e76
          controller: true
          blockOwnerDeletion: true
    spec:
      containers:
        - name: cart
          image: example.com/cart:1.9
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
      tolerations:
        - key: node.kubernetes.io/not-ready
          operator: Exists
          effect: NoExecute
          tolerationSeconds: 300
        - key: node.kubernetes.io/unreachable
          operator: Exists
          effect: NoExecute
          tolerationSeconds: 300
      priority: 0
      enableServiceLinks: true
      preemptionPolicy: PreemptLowerPriority
    status:
      phase: Pending
      qosClass: BestEffort
  - apiVersion: v1
    kind: Pod
    metadata:
      name: cart-5d8f7c-sfcgf
      generateName: cart-5d8f7c-
      namespace: shop
      uid: d012f42b-4e31-4df7-9d72-d89a328a6664
      resourceVersion: "274"
      generation: 1
      creationTimestamp: 2026-12-30T08:35:57Z
      labels:
        app: cart
      ownerReferences:
        - apiVersion: apps/v1
          kind: ReplicaSet
          name: cart-5d8f7c
          uid: 220c7952-de6f-49d9-8974-ab9d5dc62e76
          controller: true
          blockOwnerDeletion: true
    spec:
      containers:
        - name: cart
          image: example.com/cart:1.9
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
      tolerations:
        - key: node.kubernetes.io/not-ready
          operator: Exists
          effect: NoExecute
          tolerationSeconds: 300
        - key: node.kubernetes.io/unreachable
          operator: Exists
          effect: NoExecute
          tolerationSeconds: 300
      priority: 0
      enableServiceLinks: true
      preemptionPolicy: PreemptLowerPriority
    status:
      phase: Pending
      qosClass: BestEffort
  - apiVersion: v1
    kind: Pod
    metadata:
      name: web-5fd5cd74c4-5thj5
      generateName: web-5fd5cd74c4-
      namespace: shop
      uid: f74985d8-f531-464f-9ec7-468bc095d481
      resourceVersion: "233"
      generation: 1
      creationTimestamp: 2026-12-30T08:35:54Z
      labels:
        app: web
        pod-template-hash: 5fd5cd74c4
      ownerReferences:
        - apiVersion: apps/v1
          kind: ReplicaSet
          name: web-5fd5cd74c4
          uid: 44dbe41f-913b-428b-bc97-9aefd7da1480
          controller: true
          blockOwnerDeletion: true
    spec:
      containers:
        - name: web
          image: example.com/web:4.2
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
      tolerations:
        - key: node.kubernetes.io/not-ready
          operator: Exists
          effect: NoExecute
          tolerationSeconds: 300
        - key: node.kubernetes.io/unreachable
          operator: Exists
          effect: NoExecute
          tolerationSeconds: 300
      priority: 0
      enableServiceLinks: true
      preemptionPolicy: PreemptLowerPriority
    status:
      phase: Pending
      qosClass: BestEffort
  - apiVersion: v1
    kind: Pod
    metadata:
      name: web-5fd5cd74c4-jxxsp
      generateName: web-5fd5cd74c4-
      namespace: shop
      uid: d2b2d0f0-0571-454c-b09a-499731ede884
      resourceVersion: "231"
      generation: 1
      creationTimestamp: 2026-12-30T08:35:54Z
      labels:
        app: web
        pod-template-hash: 5fd5cd74c4
      ownerReferences:
        - apiVersion: apps/v1
          kind: ReplicaSet
          name: web-5fd5cd74c4
          uid: 44dbe41f-913b-428b-bc97-9aefd7da1480
          controller: true
          blockOwnerDeletion: true
    spec:
      containers:
        - name: web
          image: example.com/web:4.2
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
      tolerations:
        - key: node.kubernetes.io/not-ready
          operator: Exists
          effect: NoExecute
          tolerationSeconds: 300
        - key: node.kubernetes.io/unreachable
          operator: Exists
          effect: NoExecute
          tolerationSeconds: 300
      priority: 0
      enableServiceLinks: true
      preemptionPolicy: PreemptLowerPriority
    status:
      phase: Pending
      qosClass: BestEffort
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: data-db-0
      namespace: shop
      uid: fcd8bc46-713c-46e4-a6e7-7abdcaf3be26
      resourceVersion: "267"
      creationTimestamp: 2026-12-30T08:35:57Z
      labels:
        app: db
      annotations:
        pv.kubernetes.io/bind-completed: yes
        pv.kubernetes.io/bound-by-controller: yes
      finalizers:
        - kubernetes.io/pvc-protection
      managedFields:
        - manager: kube-controller-manager
          operation: Update
          apiVersion: v1
          time: 2026-12-30T08:35:57Z
          fieldsType: FieldsV1
          fieldsV1:
            f:metadata:
              f:annotations:
                .: {}
                f:pv.kubernetes.io/bind-completed: {}
                f:pv.kubernetes.io/bound-by-controller: {}
              f:labels:
                .: {}
                f:app: {}
            f:spec:
              f:accessModes: {}
              f:resources:
                f:requests:
                  .: {}
                  f:storage: {}
              f:volumeMode: {}
              f:volumeName: {}
        - manager: kube-controller-manager
          operation: Update
          apiVersion: v1
          time: 2026-12-30T08:35:57Z
          fieldsType: FieldsV1
          fieldsV1:
            f:status:
              f:accessModes: {}
              f:capacity:
                .: {}
                f:storage: {}
              f:phase: {}
          subresource: status
    spec:
      accessModes:
        - ReadWriteOnce
      resources:
        requests:
          storage: 100Gi
      volumeName: pv-0
      volumeMode: Filesystem
    status:
      phase: Bound
      accessModes:
        - ReadWriteOnce
      capacity:
        storage: 100Gi
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: data-db-1
      namespace: shop
      uid: ae3efc92-1c67-426f-a3e6-a6c686e87f1f
      resourceVersion: "282"
      creationTimestamp: 2026-12-30T08:35:57Z
      labels:
        app: db
      annotations:
        pv.kubernetes.io/bind-completed: yes
        pv.kubernetes.io/bound-by-controller: yes
      finalizers:
        - kubernetes.io/pvc-protection
      managedFields:
        - manager: kube-controller-manager
          operation: Update
          apiVersion: v1
          time: 2026-12-30T08:35:57Z
          fieldsType: FieldsV1
          fieldsV1:
            f:metadata:
              f:annotations:
                .: {}
                f:pv.kubernetes.io/bind-completed: {}
                f:pv.kubernetes.io/bound-by-controller: {}
              f:labels:
                .: {}
                f:app: {}
            f:spec:
              f:accessModes: {}
              f:resources:
                f:requests:
                  .: {}
                  f:storage: {}
              f:volumeMode: {}
              f:volumeName: {}
        - manager: kube-controller-manager
          operation: Update
          apiVersion: v1
          time: 2026-12-30T08:35:57Z
          fieldsType: FieldsV1
          fieldsV1:
            f:status:
              f:accessModes: {}
              f:capacity:
                .: {}
                f:storage: {}
              f:phase: {}
          subresource: status
    spec:
      accessModes:
        - ReadWriteOnce
      resources:
        requests:
          storage: 100Gi
      volumeName: pv-1
      volumeMode: Filesystem
    status:
      phase: Bound
      accessModes:
        - ReadWriteOnce
      capacity:
        storage: 100Gi
  - apiVersion: v1
    kind: Service
    metadata:
      name: kubernetes
      namespace: default
      uid: 39a5e108-9fff-44d5-b993-f04ecaeca864
      resourceVersion: "197"
      creationTimestamp: 2026-12-30T08:35:52Z
      labels:
        component: apiserver
        provider: kubernetes
    spec:
      ports:
        - name: https
          protocol: TCP
          port: 443
          targetPort: 38905
      clusterIP: 127.77.0.1
      clusterIPs:
        - 127.77.0.1
      type: ClusterIP
      sessionAffinity: None
      ipFamilies:
        - IPv4
      ipFamilyPolicy: SingleStack
      internalTrafficPolicy: Cluster
    status:
      loadBalancer: {}
