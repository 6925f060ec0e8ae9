version: 1
rules:
  - id: cert-manager.secrets
    description: Secrets whose Certificate is gone, or now writes another Secret.
    nextStep: Delete the Secret once nothing serves it. Nothing renews its certificate.
    # cert-manager leaves them on purpose, and they are often still served.
    action: advisory
    requires: [Certificate.cert-manager.io]
    dependents:
      kinds: [Secret]
      hasAnnotation: cert-manager.io/certificate-name
      selector: "!reconcile.external-secrets.io/managed,!hnc.x-k8s.io/inherited-from"
      where: "!('reflector.v1.k8s.emberstack.com/reflects' in object.metadata.annotations)"
    owner:
      - kind: Certificate.cert-manager.io
        name: { annotation: cert-manager.io/certificate-name }
        releasedIf: owner.?spec.?secretName.orValue(object.metadata.name) != object.metadata.name
      # One that cert-manager didn't write may be a copy, whose Certificate is in another namespace.
      - kind: Certificate.cert-manager.io
        name:
          cel: >-
            object.metadata.?managedFields.orValue([]).exists(f, f.?manager.orValue('').startsWith('cert-manager'))
            ? null : object.metadata.annotations['cert-manager.io/certificate-name']
        anyNamespace: true
