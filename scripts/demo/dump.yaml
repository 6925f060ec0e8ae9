# Generated from cluster.yaml by: npm run script -- scripts/demo/save-dump.ts
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: default
      uid: 40d16290-5839-4932-bec6-f05f096788fe
      resourceVersion: "8"
      creationTimestamp: 2026-12-30T08:46:01Z
      labels:
        kubernetes.io/metadata.name: default
    spec:
      finalizers:
        - kubernetes
    status:
      phase: Active
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: legacy
      uid: c5da6d9a-89c9-41fa-bf6f-1bc03043ff4d
      resourceVersion: "300"
      creationTimestamp: 2026-12-30T08:46:07Z
      deletionTimestamp: 2026-12-30T08:46:07Z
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
          lastTransitionTime: 2026-12-30T08:46:13Z
          reason: ResourcesDiscovered
          message: All resources successfully discovered
        - type: NamespaceDeletionGroupVersionParsingFailure
          status: "False"
          lastTransitionTime: 2026-12-30T08:46:13Z
          reason: ParsedGroupVersions
          message: All legacy kube types successfully parsed
        - type: NamespaceDeletionContentFailure
          status: "False"
          lastTransitionTime: 2026-12-30T08:46:13Z
          reason: ContentDeleted
          message: All content successfully deleted, may be waiting on finalization
        - type: NamespaceContentRemaining
          status: "True"
          lastTransitionTime: 2026-12-30T08:46:13Z
          reason: SomeResourcesRemain
          message: "Some resources are remaining: configmaps. has 1 resource instances"
        - type: NamespaceFinalizersRemaining
          status: "True"
          lastTransitionTime: 2026-12-30T08:46:13Z
          reason: SomeFinalizersRemain
          message: "Some content in the namespace has finalizers remaining:
            backup.example.com/cleanup in 1 resource instances"
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: shop
      uid: fbb9a641-6d90-4abe-916b-e1542ae640f5
      resourceVersion: "220"
      creationTimestamp: 2026-12-30T08:46:04Z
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
      uid: d00feed7-25c5-4b75-b57c-744124b622a9
      resourceVersion: "223"
      creationTimestamp: 2026-12-30T08:46:04Z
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
      uid: 6034669a-1be0-438c-ab09-922d76dfae28
      resourceVersion: "243"
      generation: 1
      creationTimestamp: 2026-12-30T08:46:04Z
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
          lastUpdateTime: 2026-12-30T08:46:04Z
          lastTransitionTime: 2026-12-30T08:46:04Z
          reason: MinimumReplicasUnavailable
          message: Deployment does not have minimum availability.
        - type: Progressing
          status: "True"
          lastUpdateTime: 2026-12-30T08:46:05Z
          lastTransitionTime: 2026-12-30T08:46:04Z
          reason: ReplicaSetUpdated
          message: ReplicaSet "web-5fd5cd74c4" is progressing.
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: cache
      namespace: shop
      uid: 406baa0b-ec22-4938-8ea5-bbe358dc3617
      resourceVersion: "242"
      generation: 1
      creationTimestamp: 2026-12-30T08:46:04Z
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
      creationTimestamp: 2026-12-30T08:46:06Z
      generation: 1
      name: pr-42
      namespace: staging
      resourceVersion: "244"
      uid: be2beca1-2212-4e34-8c83-a2ee93f7643b
  - apiVersion: v1
    kind: Secret
    metadata:
      name: old-tls
      namespace: staging
      uid: 544e5a71-d52c-46a8-b489-9bb1f14c1bbd
      resourceVersion: "278"
      creationTimestamp: 2026-12-30T08:46:07Z
      annotations:
        reflector.v1.k8s.emberstack.com/auto-reflects: "True"
        reflector.v1.k8s.emberstack.com/reflects: shop/old-tls
    type: Opaque
  - apiVersion: v1
    kind: Secret
    metadata:
      name: pr-37-db
      namespace: staging
      uid: 430a59f9-e7ca-49d2-8877-d18a7702aa63
      resourceVersion: "286"
      creationTimestamp: 2026-12-30T08:46:07Z
      labels:
        example.com/preview: pr-37
        kgc/keep: "true"
    type: Opaque
  - apiVersion: v1
    kind: Secret
    metadata:
      name: pr-41-db
      namespace: staging
      uid: 167a54bf-9c81-4895-899a-0c39fe2b88a3
      resourceVersion: "269"
      creationTimestamp: 2026-12-30T08:46:07Z
      labels:
        example.com/preview: pr-41
    type: Opaque
  - apiVersion: v1
    kind: Secret
    metadata:
      name: pr-42-db
      namespace: staging
      uid: f83baab4-3c24-4b1d-a51a-2162ce386bc4
      resourceVersion: "245"
      creationTimestamp: 2026-12-30T08:46:06Z
      labels:
        example.com/preview: pr-42
    type: Opaque
  - apiVersion: v1
    kind: PersistentVolume
    metadata:
      name: pv-0
      uid: 755ef72a-d130-42ef-bb76-790dfa6c8496
      resourceVersion: "262"
      creationTimestamp: 2026-12-30T08:46:06Z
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
        uid: d90e69ef-a29e-4327-b217-ede3eeea7f66
        apiVersion: v1
        resourceVersion: "253"
      persistentVolumeReclaimPolicy: Retain
      volumeMode: Filesystem
    status:
      phase: Bound
      lastPhaseTransitionTime: 2026-12-30T08:46:07Z
  - apiVersion: v1
    kind: PersistentVolume
    metadata:
      name: pv-1
      uid: 87b9af1b-a717-40b9-b9a5-d27620ae4cbd
      resourceVersion: "282"
      creationTimestamp: 2026-12-30T08:46:06Z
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
        uid: 1ea20448-d6a2-40bd-ae77-70f5b6c36377
        apiVersion: v1
        resourceVersion: "261"
      persistentVolumeReclaimPolicy: Retain
      volumeMode: Filesystem
    status:
      phase: Bound
      lastPhaseTransitionTime: 2026-12-30T08:46:07Z
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata:
      name: ingress
      uid: 4bc4971b-26c4-404d-a308-914d3d2abd3b
      resourceVersion: "252"
      generation: 1
      creationTimestamp: 2026-12-30T08:46:07Z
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
      uid: 477af4c0-d36a-4bac-bca1-387719d3179a
      resourceVersion: "298"
      creationTimestamp: 2026-12-30T08:46:07Z
      deletionTimestamp: 2026-12-30T08:46:13Z
      deletionGracePeriodSeconds: 0
      finalizers:
        - backup.example.com/cleanup
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: search-config
      namespace: shop
      uid: 5981d57e-2656-4b1e-b560-55ffc287f0dc
      resourceVersion: "280"
      creationTimestamp: 2026-12-30T08:46:07Z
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
      uid: 5545abbf-ea3f-4268-8368-d8a5112f9dd8
      resourceVersion: "281"
      creationTimestamp: 2026-12-30T08:46:07Z
      ownerReferences:
        - apiVersion: apps/v1beta1
          kind: Deployment
          name: web
          uid: 6034669a-1be0-438c-ab09-922d76dfae28
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: web-config
      namespace: staging
      uid: 1757f7e0-d0f1-43a5-bea9-89524f74eaef
      resourceVersion: "283"
      creationTimestamp: 2026-12-30T08:46:07Z
      ownerReferences:
        - apiVersion: apps/v1beta1
          kind: Deployment
          name: web
          uid: 6034669a-1be0-438c-ab09-922d76dfae28
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata:
      name: cart-5d8f7c
      namespace: shop
      uid: 0de186bd-3b76-4805-ba79-89a5ee9a2be8
      resourceVersion: "287"
      generation: 1
      creationTimestamp: 2026-12-30T08:46:07Z
      ownerReferences:
        - apiVersion: rollouts.example.com/v1
          kind: Rollout
          name: cart
          uid: d04af448-2469-408c-bedb-c10a9038749c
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
      uid: 5fbfedd1-ba78-4b86-bb77-50f18ec1ddba
      resourceVersion: "238"
      generation: 1
      creationTimestamp: 2026-12-30T08:46:04Z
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
          uid: 6034669a-1be0-438c-ab09-922d76dfae28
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
      uid: 3348bf8f-745a-4f2c-a9d6-768261bf29ab
      resourceVersion: "236"
      generation: 1
      creationTimestamp: 2026-12-30T08:46:04Z
      labels:
        app: cache
        apps.kubernetes.io/pod-index: "0"
        controller-revision-hash: cache-797dd58f7d
        statefulset.kubernetes.io/pod-name: cache-0
      ownerReferences:
        - apiVersion: apps/v1
          kind: StatefulSet
          name: cache
          uid: 406baa0b-ec22-4938-8ea5-bbe358dc3617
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
      name: cart-5d8f7c-jnhxj
      generateName: cart-5d8f7c-
      namespace: shop
      uid: d450b7f7-74a2-47e6-aff3-ff292a5ec72d
      resourceVersion: "270"
      generation: 1
      creationTimestamp: 2026-12-30T08:46:07Z
      labels:
        app: cart
      ownerReferences:
        - apiVersion: apps/v1
          kind: ReplicaSet
          name: cart-5d8f7c
          uid: 0de186bd-3b76-4805-ba79-89a5ee9a2be8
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
      name: cart-5d8f7c-llbfm
      generateName: cart-5d8f7c-
      namespace: shop
      uid: 60bdda3a-bb24-4f50-b3db-e1bca42e0405
      resourceVersion: "274"
      generation: 1
      creationTimestamp: 2026-12-30T08:46:07Z
      labels:
        app: cart
      ownerReferences:
        - apiVersion: apps/v1
          kind: ReplicaSet
          name: cart-5d8f7c
          uid: 0de186bd-3b76-4805-ba79-89a5ee9a2be8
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
      name: web-5fd5cd74c4-cdckd
      generateName: web-5fd5cd74c4-
      namespace: shop
      uid: 21158a27-9cdf-4d22-8abc-6df70f57a7cf
      resourceVersion: "231"
      generation: 1
      creationTimestamp: 2026-12-30T08:46:04Z
      labels:
        app: web
        pod-template-hash: 5fd5cd74c4
      ownerReferences:
        - apiVersion: apps/v1
          kind: ReplicaSet
          name: web-5fd5cd74c4
          uid: 5fbfedd1-ba78-4b86-bb77-50f18ec1ddba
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
      name: web-5fd5cd74c4-w6qv9
      generateName: web-5fd5cd74c4-
      namespace: shop
      uid: 9519ebbb-4c2d-4a8d-bcd6-1fa3a19d32ea
      resourceVersion: "228"
      generation: 1
      creationTimestamp: 2026-12-30T08:46:04Z
      labels:
        app: web
        pod-template-hash: 5fd5cd74c4
      ownerReferences:
        - apiVersion: apps/v1
          kind: ReplicaSet
          name: web-5fd5cd74c4
          uid: 5fbfedd1-ba78-4b86-bb77-50f18ec1ddba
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
      uid: d90e69ef-a29e-4327-b217-ede3eeea7f66
      resourceVersion: "272"
      creationTimestamp: 2026-12-30T08:46:07Z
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
          time: 2026-12-30T08:46:07Z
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
          time: 2026-12-30T08:46:07Z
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
      uid: 1ea20448-d6a2-40bd-ae77-70f5b6c36377
      resourceVersion: "288"
      creationTimestamp: 2026-12-30T08:46:07Z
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
          time: 2026-12-30T08:46:07Z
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
          time: 2026-12-30T08:46:07Z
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
      uid: 7886ecc5-edf6-47e4-a3e5-c9e0621f6005
      resourceVersion: "197"
      creationTimestamp: 2026-12-30T08:46:02Z
      labels:
        component: apiserver
        provider: kubernetes
    spec:
      ports:
        - name: https
          protocol: TCP
          port: 443
          targetPort: 45183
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
