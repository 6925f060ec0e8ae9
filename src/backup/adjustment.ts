import type { KubeObject } from "../model/object.ts";
import type { ClusterWriter } from "../ports/writer.ts";
import type { Outlook } from "./outlook.ts";
import type { Saved } from "./saved.ts";
import type { Target } from "./target.ts";

export interface Context {
  readonly target: Target;
  readonly outlook: Outlook;
  /** A dry run has none. */
  readonly writer: ClusterWriter | undefined;
}

/** What the user should know, or why the object could not work. */
export type Adjusted = readonly string[] | { readonly refusal: string };

/** Readies a manifest for its creation, in place. */
export type Adjustment = (
  manifest: KubeObject,
  saved: Saved,
  context: Context,
) => Adjusted | Promise<Adjusted>;
