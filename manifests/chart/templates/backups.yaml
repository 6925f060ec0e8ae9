{{- if eq .Values.backup.volume "new" }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "kgc.fullname" . }}-backups
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "kgc.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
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
