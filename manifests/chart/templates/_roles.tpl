{{/* "true" if the sweep writes grace marks or finalizers. */}}
{{- define "kgc.patches" -}}
{{- $config := include "kgc.config" . | fromYaml -}}
{{- $patches := or $config.grace $config.finalize (regexMatch "--(grace|finalize)" (join " " .Values.extraArgs)) -}}
{{- range $config.rules }}{{ $patches = or $patches .finalizer .grace }}{{ end -}}
{{- /* This preset's rule has a grace period of its own. */ -}}
{{- $claims := "kubernetes([.]statefulset-claims)?([^.a-z0-9-]|$)" -}}
{{- $enforced := printf "%s --enforce=%s" (join " " .Values.extraArgs) (join "," $config.enforce) -}}
{{- $patches = or $patches (regexMatch (printf "--enforce[= ]([^ ]*,)?%s" $claims) $enforced) -}}
{{- if $patches }}true{{ end -}}
{{- end -}}

{{/* As JSON, the rules that the values ask for, by namespace. Those under "" are cluster-wide. */}}
{{- define "kgc.wantedRules" -}}
{{- $wanted := dict -}}
{{- with .Values.rbac.rules }}{{ $_ := set $wanted "" . }}{{ end -}}
{{- $documents := list -}}
{{- range regexSplit "(?m)^---.*$" (.Values.rbac.roles | default "" | trimPrefix "\ufeff") -1 -}}
  {{- $document := fromYaml . | default dict -}}
  {{- $documents = concat $documents (eq (toString $document.kind) "List" | ternary ($document.items | default list) (list $document)) -}}
{{- end -}}
{{- range $document := $documents -}}
  {{- $kind := toString $document.kind -}}
  {{- if dig "metadata" "labels" "kgc/source" "" $document -}}
    {{- /* It is for another cluster. */ -}}
  {{- else if has $kind (list "Role" "ClusterRole") -}}
    {{- $namespace := "" -}}
    {{- if eq $kind "Role" -}}
      {{- $namespace = dig "metadata" "namespace" "" $document | required "A Role in rbac.roles has no namespace." | toString -}}
    {{- end -}}
    {{- $_ := set $wanted $namespace (concat (get $wanted $namespace | default list) ($document.rules | default list)) -}}
  {{- else if and $document (not (has $kind (list "RoleBinding" "ClusterRoleBinding"))) -}}
    {{- fail (printf "rbac.roles takes what `kgc rbac` prints, and holds something else: %s" (coalesce $document.Error $document.kind "a document with no kind")) -}}
  {{- end -}}
{{- end -}}
{{- if and .Values.rbac.roles (not $wanted) -}}
  {{- fail "rbac.roles holds no Role or ClusterRole." -}}
{{- end -}}
{{- if not $wanted -}}
  {{- $verbs := list "get" "list" "delete" -}}
  {{- if include "kgc.patches" . }}{{ $verbs = append $verbs "patch" }}{{ end -}}
  {{- $rules := list (dict "apiGroups" (list "*") "resources" (list "*") "verbs" $verbs) -}}
  {{- if include "kgc.recordsEvents" . -}}
    {{- $rules = append $rules (dict "apiGroups" (list "") "resources" (list "events") "verbs" (list "create")) -}}
  {{- end -}}
  {{- $_ := set $wanted "" $rules -}}
{{- end -}}
{{- toJson $wanted -}}
{{- end -}}

{{/* These rules with only their reading verbs. */}}
{{- define "kgc.readOnly" -}}
{{- $rules := list -}}
{{- range $rule := . -}}
  {{- $verbs := list -}}
  {{- range list "get" "list" "watch" -}}
    {{- if or (has . $rule.verbs) (has "*" $rule.verbs) }}{{ $verbs = append $verbs . }}{{ end -}}
  {{- end -}}
  {{- if $verbs }}{{ $rules = append $rules (set (deepCopy $rule) "verbs" $verbs) }}{{ end -}}
{{- end -}}
{{- toYaml $rules -}}
{{- end -}}
