version: 1
rules:
  - id: eno.slices
    description: ResourceSlices that their Composition no longer lists.
    requires: [Composition.eno.azure.io]
    dependents:
      kinds: [ResourceSlice.eno.azure.io]
    owner:
      each:
        cel: >-
          object.metadata.?ownerReferences.orValue([]).filter(ref,
          ref.?controller.orValue(false) && ref.kind == 'Composition' && ref.apiVersion.startsWith('eno.azure.io/'))
      kind: Composition.eno.azure.io
      name: { cel: item.name }
      uid: { cel: item.uid }
      # A running synthesis writes its slices before it lists them, and stamps them with its predecessor's UUID.
      # A canceled one stays in flight and never becomes current. A terminating Composition needs its slices.
      releasedIf: >-
        !has(owner.metadata.deletionTimestamp)
        && (!owner.?status.?inFlightSynthesis.hasValue()
        || owner.?status.?inFlightSynthesis.?canceled.orValue('') != ''
        && owner.?status.?inFlightSynthesis.?uuid.orValue('') != '')
        && !owner.?status.?inFlightSynthesis.?resourceSlices.orValue([]).exists(s, s.name == object.metadata.name)
        && !owner.?status.?currentSynthesis.?resourceSlices.orValue([]).exists(s, s.name == object.metadata.name)
        && !owner.?status.?previousSynthesis.?resourceSlices.orValue([]).exists(s, s.name == object.metadata.name)
    # With `object.spec` the scan would fetch every slice whole: up to 512 KiB of manifests each, Secrets among them.
    lookups:
      slice:
        kind: ResourceSlice.eno.azure.io
        name: { field: metadata.name }
    keepIf:
      - because: it has the UUID of the canceled synthesis, so Eno keeps it too
        cel: >-
          owner != null && owner.?status.?inFlightSynthesis.hasValue()
          && (lookups.slice == null
          || lookups.slice.?spec.?synthesisUUID.orValue('') == owner.status.inFlightSynthesis.?uuid.orValue(''))
