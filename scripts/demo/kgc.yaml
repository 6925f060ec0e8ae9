version: 1
minAge: 0s # the default, 5m, would hold all of a cluster this young
enforce: [kubernetes, removed-kinds, reflector]
rules:
  - id: preview-secrets
    action: delete
    dependents: { kinds: [Secret], selector: example.com/preview }
    owner: { kind: Preview.example.com, name: { label: example.com/preview } }
