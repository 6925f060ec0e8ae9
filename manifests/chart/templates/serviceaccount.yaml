{{- if include "kgc.createsServiceAccount" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "kgc.serviceAccountName" . | quote }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "kgc.labels" . | nindent 4 }}
  {{- with (.Values.serviceAccount).annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
automountServiceAccountToken: false
{{- end }}
