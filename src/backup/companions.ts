import { kindKey } from "../model/kind.ts";
import { valueAt } from "../model/object.ts";
import { fieldAt, type Saved } from "./saved.ts";

/** The name of the ServiceAccount whose token this is. */
export function accountOf(saved: Saved): string | undefined {
  if (kindKey(saved) !== "Secret" || saved.object.type !== "kubernetes.io/service-account-token") return;
  return valueAt(saved.object.metadata.annotations, "kubernetes.io/service-account.name");
}

/** What Kubernetes deletes with no ownerReference: Endpoints, a token and a volume, to their Service, account and claim. */
export function principalsOf(objects: readonly Saved[]): Map<Saved, Saved> {
  const byUid = new Map(objects.map((saved) => [saved.uid, saved]));
  const byName = new Map(
    objects.map((saved) => [`${kindKey(saved)}/${saved.namespace}/${saved.name}`, saved]),
  );
  const principalOf = (saved: Saved): Saved | undefined => {
    switch (kindKey(saved)) {
      case "Endpoints":
        return byName.get(`Service/${saved.namespace}/${saved.name}`);
      case "Secret":
        return byName.get(`ServiceAccount/${saved.namespace}/${accountOf(saved) ?? ""}`);
      case "PersistentVolume":
        return byUid.get(String(fieldAt(saved.object, "spec", "claimRef", "uid")));
      default:
        return undefined;
    }
  };
  const principals = new Map<Saved, Saved>();
  for (const saved of objects) {
    const principal = principalOf(saved);
    if (principal !== undefined) principals.set(saved, principal);
  }
  return principals;
}
