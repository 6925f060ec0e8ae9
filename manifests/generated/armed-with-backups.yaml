# Generated from the chart with armed=true,backup.volume=new, by "npm run manifests".
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kgc
  namespace: kgc
  labels:
    app.kubernetes.io/name: kgc
    app.kubernetes.io/instance: kgc
    app.kubernetes.io/version: 0.1.0
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: kgc
  namespace: kgc
  labels:
    app.kubernetes.io/name: kgc
    app.kubernetes.io/instance: kgc
    app.kubernetes.io/version: 0.1.0
data:
  kgc.yaml: |
    version: 1
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: kgc-backups
  namespace: kgc
  labels:
    app.kubernetes.io/name: kgc
    app.kubernetes.io/instance: kgc
    app.kubernetes.io/version: 0.1.0
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    kgc/keep: "true"
spec:
  accessModes:
    - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/instance: kgc
    app.kubernetes.io/name: kgc
    app.kubernetes.io/version: 0.1.0
  name: kgc:kgc
rules:
  - apiGroups:
      - "*"
    resources:
      - "*"
    verbs:
      - get
      - list
      - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/instance: kgc
    app.kubernetes.io/name: kgc
    app.kubernetes.io/version: 0.1.0
  name: kgc:kgc
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kgc:kgc
subjects:
  - kind: ServiceAccount
    name: kgc
    namespace: kgc
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: kgc
  namespace: kgc
  labels:
    app.kubernetes.io/name: kgc
    app.kubernetes.io/instance: kgc
    app.kubernetes.io/version: 0.1.0
spec:
  schedule: "*/5 * * * *"
  suspend: false
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 240
  successfulJobsHistoryLimit: 3
  failedJobsHistoryLimit: 3
  jobTemplate:
    metadata:
      labels:
        app.kubernetes.io/name: kgc
        app.kubernetes.io/instance: kgc
        app.kubernetes.io/version: 0.1.0
    spec:
      backoffLimit: 0
      activeDeadlineSeconds: 900
      template:
        metadata:
          labels:
            app.kubernetes.io/instance: kgc
            app.kubernetes.io/name: kgc
            app.kubernetes.io/version: 0.1.0
        spec:
          restartPolicy: Never
          serviceAccountName: kgc
          automountServiceAccountToken: true
          enableServiceLinks: false
          terminationGracePeriodSeconds: 60
          securityContext:
            fsGroup: 65532
            fsGroupChangePolicy: OnRootMismatch
            runAsGroup: 65532
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: kgc
              image: kgc.invalid/kgc:0.1.0
              imagePullPolicy: IfNotPresent
              command:
                - kgc
              args:
                - sweep
                - --yes
                - --config=/etc/kgc/kgc.yaml
                - --output=table
                - --log-format=json
                - --backup-dir=/backups
                - --backup-retention=30d
              env:
                - name: NODE_OPTIONS
                  value: --max-old-space-size=384
                - name: HOME
                  value: /tmp
              resources:
                limits:
                  memory: 512Mi
                requests:
                  cpu: 100m
                  memory: 128Mi
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop:
                    - ALL
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - name: config
                  mountPath: /etc/kgc
                  readOnly: true
                - name: tmp
                  mountPath: /tmp
                - name: backups
                  mountPath: /backups
          volumes:
            - name: config
              configMap:
                name: kgc
            - name: tmp
              emptyDir:
                medium: Memory
                sizeLimit: 16Mi
            - name: backups
              persistentVolumeClaim:
                claimName: kgc-backups
