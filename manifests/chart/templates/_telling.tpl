{{/* "true" if the sweep records Events. */}}
{{- define "kgc.recordsEvents" -}}
{{- $config := include "kgc.config" . | fromYaml -}}
{{- if or .Values.events $config.events (has "--events" (.Values.extraArgs | default list)) }}true{{ end -}}
{{- end -}}

{{/* The variable that brings the notification's URL, or nothing. */}}
{{- define "kgc.notifyEnv" -}}
{{- $text := include "kgc.config" . -}}
{{- $config := fromYaml $text -}}
{{- /* kgc reads some files that Helm can't, such as JSON with comments. */ -}}
{{- $unparsed := or $config.Error (not $config) -}}
{{- if or $config.notify (and $unparsed (regexMatch "(?m)(^notify|\"notify\")\\s*:" $text)) -}}
  {{- fail "The config has `notify`, whose URL would be open to read in a ConfigMap. Put the URL in a Secret, and set notify.secretName." -}}
{{- end -}}
{{- range .Values.extraArgs -}}
  {{- /* Kubernetes fills in a $(NAME) from env, which can come from a Secret. */ -}}
  {{- if and (regexMatch "^--notify($|[= ])" (toString .)) (not (regexMatch "--notify[= ]\\$\\(" (join " " $.Values.extraArgs))) -}}
    {{- fail "extraArgs has --notify, whose URL would be open to read in the CronJob. Put the URL in a Secret, and set notify.secretName." -}}
  {{- end -}}
{{- end -}}
{{- with (.Values.notify).secretName -}}
  {{- range $.Values.env -}}
    {{- if eq (toString .name) "KGC_NOTIFY_URL" }}{{ fail "env has KGC_NOTIFY_URL, which notify.secretName sets too. Keep one." }}{{ end -}}
  {{- end -}}
  {{- /* Not optional: without its Secret the sweep would delete and tell nobody. */ -}}
  {{- $secret := dict "name" . "key" ($.Values.notify.key | default "url") -}}
  {{- list (dict "name" "KGC_NOTIFY_URL" "valueFrom" (dict "secretKeyRef" $secret)) | toYaml -}}
{{- end -}}
{{- end -}}
