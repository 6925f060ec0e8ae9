{{/* Not under /etc/kgc, which is a read-only volume itself. */}}
{{- define "kgc.kubeconfigDir" -}}
/etc/kubeconfigs
{{- end -}}

{{/* The sources of a projected volume with a file for each of `kubeconfigs`, or nothing. */}}
{{- define "kgc.kubeconfigs" -}}
{{- $dir := include "kgc.kubeconfigDir" . -}}
{{- $config := include "kgc.config" . | fromYaml -}}
{{- $sourceOf := dict -}}
{{- if kindIs "map" $config.sources -}}
  {{- range $name, $source := $config.sources -}}
    {{- if kindIs "map" $source }}{{ $_ := set $sourceOf (toString $source.kubeconfig) $name }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- $secrets := list -}}
{{- range $name, $entry := .Values.kubeconfigs -}}
  {{- if $entry -}}
    {{- $path := print $dir "/" $name -}}
    {{- /* A config that Helm can't parse is left for kgc to judge. */ -}}
    {{- if not (or (hasKey $sourceOf $path) $config.Error) -}}
      {{- fail (printf "kubeconfigs.%s would go unused: no source in the config has `kubeconfig: %s`." $name $path) -}}
    {{- end -}}
    {{- $_ := unset $sourceOf $path -}}
    {{- $item := dict "key" ($entry.key | default "kubeconfig") "path" $name -}}
    {{- /* Optional, or a missing Secret would leave the Pod waiting, with no log, until its deadline. */ -}}
    {{- $secrets = append $secrets (dict "secret" (dict "name" $entry.secretName "optional" true "items" (list $item))) -}}
  {{- end -}}
{{- end -}}
{{- $mounts := list -}}
{{- range .Values.volumeMounts }}{{ $mounts = append $mounts (toString .mountPath | clean) }}{{ end -}}
{{- range $path, $name := $sourceOf -}}
  {{- if and (eq (dir $path) $dir) (not (has $dir $mounts)) (not (has $path $mounts)) -}}
    {{- fail (printf "The source %s reads %s, and nothing is mounted there. Set kubeconfigs.%s.secretName." $name $path (base $path)) -}}
  {{- end -}}
{{- end -}}
{{- with $secrets }}{{ toYaml . }}{{ end -}}
{{- end -}}
