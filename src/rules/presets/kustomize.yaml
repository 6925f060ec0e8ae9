version: 1
rules:
  - id: kustomize.generated
    description: Generated ConfigMaps and Secrets that another has replaced.
    nextStep: Delete it, unless a program reads it by name. Applying with pruning removes such objects.
    # No list of uses is complete.
    action: advisory
    dependents:
      kinds: [ConfigMap, Secret]
      hasOwnerReferences: false
    generations: { length: 10, alphabet: 2456789bcdfghkmt }
