# false: a dry run whose role has no verb that writes. true: it deletes, and needs a backup.volume.
armed: false

backup:
  # new: arming makes a claim, which outlives the release. existing: it uses claimName. none: no undo.
  volume: ""
  claimName: ""
  size: 1Gi
  storageClassName: ""
  # Empty keeps every run.
  retention: 30d

image:
  # Build the image and name it here. No name under .invalid resolves, so this default pulls nothing.
  repository: kgc.invalid/kgc
  # Default: the chart's appVersion.
  tag: ""
  # sha256:…, in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The objects are named RELEASE-kgc, or RELEASE if that holds "kgc". This takes the place of "kgc".
nameOverride: ""
# Their whole name. A new name is a new claim too, and the old backups stay in the old one.
fullnameOverride: ""

# kgc's config, inline. Or the text of a file: --set-file configFile=kgc.yaml
config: {}

# Other clusters' kubeconfigs, from Secrets in this namespace. This one is for `kubeconfig: /etc/kubeconfigs/hub`:
#   hub: { secretName: hub-kubeconfig, key: kubeconfig }
kubeconfigs: {}

# With no rules and no roles, one ClusterRole covers every kind.
rbac:
  create: true
  # The rules of a ClusterRole.
  rules: []
  # Or all that `kgc rbac` printed: --set-file rbac.roles=roles.yaml

serviceAccount:
  # false: the account in `name` exists already.
  create: true
  # Default: the objects' name.
  name: ""
  annotations: {}

schedule: "*/5 * * * *"
suspend: false
startingDeadlineSeconds: 240
activeDeadlineSeconds: 900
terminationGracePeriodSeconds: 60
successfulJobsHistoryLimit: 3
failedJobsHistoryLimit: 3

# The report on stdout, and the log on stderr.
output: table
logFormat: json
# A Pushgateway's URL.
pushgateway: ""
extraArgs: []

# Once armed, records an Event for each deletion and each grace mark. The default role gets the right.
events: false
# Once armed, posts to a webhook after a run that deleted, marked, failed or was refused.
notify:
  # The Secret in this namespace that holds the URL. No Pod starts without it.
  secretName: ""
  key: url

# Node's heap is sized from the memory limit.
resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    memory: 512Mi

# On OpenShift, which assigns them, set the three ids to null.
podSecurityContext:
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  # Otherwise each mount makes every backup readable by the group.
  fsGroupChangePolicy: OnRootMismatch

# For the credentials and files of adapters and command sources.
env: []
envFrom: []
volumes: []
volumeMounts: []

podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
