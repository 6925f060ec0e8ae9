{{/* Not .Chart.Name, which a parent chart's alias changes: the released objects would be renamed. */}}
{{- define "kgc.name" -}}
{{- .Values.nameOverride | default "kgc" | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{/* A CronJob's name may have 52 characters. */}}
{{- define "kgc.fullname" -}}
{{- $name := include "kgc.name" . -}}
{{- $derived := contains $name .Release.Name | ternary .Release.Name (print .Release.Name "-" $name) -}}
{{- .Values.fullnameOverride | default $derived | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{- define "kgc.selectorLabels" -}}
app.kubernetes.io/name: {{ include "kgc.name" . | quote }}
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end -}}

{{/* A label's value has no "+", and ends in a letter or a digit. Flux adds "+REVISION" to a chart's version. */}}
{{- define "kgc.labelValue" -}}
{{- replace "+" "_" . | trunc 63 | trimAll "-_." | quote -}}
{{- end -}}

{{- define "kgc.labels" -}}
{{ include "kgc.selectorLabels" . }}
app.kubernetes.io/version: {{ include "kgc.labelValue" .Chart.AppVersion }}
app.kubernetes.io/managed-by: {{ quote .Release.Service }}
helm.sh/chart: {{ include "kgc.labelValue" (print .Chart.Name "-" .Chart.Version) }}
{{- end -}}

{{/* podLabels may replace any label but the two that find the Pods. */}}
{{- define "kgc.podLabels" -}}
{{- $selector := include "kgc.selectorLabels" . | fromYaml -}}
{{- mergeOverwrite (include "kgc.labels" . | fromYaml) (.Values.podLabels | default dict) $selector | toYaml -}}
{{- end -}}

{{/* "true" unless it is set to false: `helm upgrade --reuse-values` brings no default for a newer key. */}}
{{- define "kgc.createsServiceAccount" -}}
{{- if dig "create" true (.Values.serviceAccount | default dict) }}true{{ end -}}
{{- end -}}

{{- define "kgc.serviceAccountName" -}}
{{- if (.Values.serviceAccount).name -}}
  {{- .Values.serviceAccount.name -}}
{{- else if include "kgc.createsServiceAccount" . -}}
  {{- include "kgc.fullname" . -}}
{{- else if .Values.rbac.create -}}
  {{- fail "serviceAccount.create=false needs serviceAccount.name. Otherwise kgc's role would go to the account `default`, and so to other Pods." -}}
{{- else -}}
  default
{{- end -}}
{{- end -}}

{{- define "kgc.metadata" -}}
name: {{ include "kgc.fullname" . | quote }}
namespace: {{ quote .Release.Namespace }}
labels:
  {{- include "kgc.labels" . | nindent 2 }}
{{- end -}}

{{- define "kgc.config" -}}
{{- if and .Values.config .Values.configFile -}}
  {{- fail "config and configFile are both set. Keep one." -}}
{{- end -}}
{{- .Values.configFile | default (printf "%s\n" (merge (dict) (.Values.config | default dict) (dict "version" 1) | toYaml)) -}}
{{- end -}}

{{/* The claim that an armed sweep saves to, or nothing. */}}
{{- define "kgc.backupClaim" -}}
{{- $backup := .Values.backup -}}
{{- if and $backup.claimName (ne $backup.volume "existing") -}}
  {{- fail "backup.claimName is used only with backup.volume=existing." -}}
{{- else if not .Values.armed -}}
{{- else if eq $backup.volume "new" -}}
  {{- include "kgc.fullname" . }}-backups
{{- else if eq $backup.volume "existing" -}}
  {{- required "backup.volume=existing needs backup.claimName." $backup.claimName -}}
{{- else if ne $backup.volume "none" -}}
  {{- fail "armed=true needs a choice: backup.volume=new, backup.volume=existing with backup.claimName, or backup.volume=none to delete with no undo." -}}
{{- end -}}
{{- end -}}

{{/* Three quarters of the memory limit, but leaving 128 MiB for Node itself, its young objects and buffers. */}}
{{- define "kgc.heapMiB" -}}
{{- $limit := .Values.resources.limits.memory -}}
{{- $bytesIn := dict "M" 1000000 "Mi" 1048576 "G" 1000000000 "Gi" 1073741824 -}}
{{- $mib := divf (mulf (regexFind "^[0-9.]+" $limit) (get $bytesIn (regexFind "[MG]i?$" $limit))) 1048576 | int -}}
{{- if lt $mib 192 -}}
  {{- fail (printf "resources.limits.memory is %s, and kgc needs at least 192Mi." $limit) -}}
{{- end -}}
{{- min (div (mul $mib 3) 4) (sub $mib 128) -}}
{{- end -}}
