{{- /*
A dry run mounts no claim, and under WaitForFirstConsumer `helm --wait` would wait for one for ever.
A bound claim stays in a disarmed release, since Helm 3 can't roll back onto an object that has left it.
*/ -}}
{{- $name := print (include "kgc.fullname" .) "-backups" -}}
{{- if eq .Values.backup.volume "new" }}
{{- if or .Values.armed (lookup "v1" "PersistentVolumeClaim" .Release.Namespace $name | dig "status" "phase" "" | eq "Bound") }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "kgc.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
    # Argo CD's pruning ignores Helm's policy, and it renders a chart with no lookup.
    argocd.argoproj.io/sync-options: Prune=false
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    kgc/keep: "true"
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.backup.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.backup.size }}
{{- end }}
{{- end }}
