import type { World } from "../memory/cluster.ts";
import type { Thing } from "../memory/thing.ts";
import { ruleNamed, type Settings } from "./settings.ts";

/** Whether something near an orphan has lost an owner that may have been a dependent of that rule. `after` waits for it. */
export function hasRemnantsNear(orphan: Thing, id: string, world: World, settings: Settings): boolean {
  const kinds = [ruleNamed(settings, id)?.source.dependents.kinds ?? []]
    .flat()
    .map((kind) => kind.toLowerCase());
  return world.some(
    (thing) =>
      thing !== orphan &&
      (thing.namespace ?? orphan.namespace) === orphan.namespace &&
      thing.owners.some(({ kind }) =>
        [kind, `${kind}s`].some((name) => kinds.includes(name.toLowerCase())),
      ) &&
      !thing.owners.some((owner) => world.some(({ uid }) => uid === owner.uid)),
  );
}
