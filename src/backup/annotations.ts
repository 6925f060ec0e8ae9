/** The UID that a restored object had before, by which its dependents know it on a later run. */
export const RESTORED_FROM = "kgc/restored-from";
/** Holds that same UID while the object still waits to be linked to an owner. */
export const UNLINKED = "kgc/unlinked";
