// Which apps the far cluster has. Each has a namespace of its own name.

export interface FarSize {
  /** At least the well-known ones of crds.ts are installed. */
  readonly crds: number;
  readonly apps: number;
  /** One app in this many has lost its owner. A multiple of three would hit a single tool. */
  readonly goneEvery: number;
}

export const FULL_SIZE: FarSize = { crds: 400, apps: 100, goneEvery: 10 };

export const TOOLS = ["Helm", "Flux", "Argo CD"] as const;
export type Tool = (typeof TOOLS)[number];

export interface App {
  readonly index: number;
  readonly name: string;
  readonly tool: Tool;
  readonly owner: "release" | "Kustomization" | "HelmRelease" | "Application";
  readonly isOwnerGone: boolean;
}

const TEAMS = ["billing", "search", "catalog", "checkout", "identity", "shipping", "reports"];

export function appsOf({ apps, goneEvery }: FarSize): App[] {
  return Array.from({ length: apps }, (_, index) => {
    const tool = TOOLS[index % TOOLS.length] as Tool;
    const fluxOwner = index % 9 === 4 ? "HelmRelease" : "Kustomization";
    return {
      index,
      name: `${TEAMS[index % TEAMS.length]}-${String(index).padStart(3, "0")}`,
      tool,
      owner: ({ Helm: "release", Flux: fluxOwner, "Argo CD": "Application" } as const)[tool],
      isOwnerGone: index % goneEvery === goneEvery - 1,
    };
  });
}
