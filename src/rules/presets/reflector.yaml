version: 1
rules:
  - id: reflector.mirrors
    description: Automatic mirrors whose source is gone.
    dependents:
      kinds: [Secret, ConfigMap]
      hasAnnotation: reflector.v1.k8s.emberstack.com/reflects
      # Any other mirror is the user's own object, which Reflector only fills.
      where: >-
        object.metadata.annotations[?'reflector.v1.k8s.emberstack.com/auto-reflects'].orValue('').lowerAscii() == 'true'
        && size(object.metadata.annotations['reflector.v1.k8s.emberstack.com/reflects'].split('/')) == 2
    owner:
      kind: { cel: resource.kind }
      namespace:
        { cel: "object.metadata.annotations['reflector.v1.k8s.emberstack.com/reflects'].split('/')[0]" }
      name: { cel: "object.metadata.annotations['reflector.v1.k8s.emberstack.com/reflects'].split('/')[1]" }
    # External Secrets copies the annotations, also into other clusters. Only its field manager shows that.
    keepIf: >-
      object.metadata.?managedFields.orValue([]).exists(f, f.?manager.orValue('').contains('external-secrets'))
