import { setFlagsFromString } from "node:v8";

/**
 * A page's objects all outlive a young collection that falls inside that page. V8 may then put every later page
 * straight into the old generation, where it lingers: 195 MiB in place of 147 for 100,000 objects.
 * Call it after the imports, since a changed flag voids the compiled code that Node has for its own modules.
 */
export function keepPagesYoung(): void {
  setFlagsFromString("--no-allocation-site-pretenuring");
}
