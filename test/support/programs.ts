import { canInstall, findProgram } from "../../scripts/cluster/programs.ts";
import { announceSkip, inCi } from "./availability.ts";

export const findPushgateway = (): string | undefined =>
  findProgram("prometheus-pushgateway") ?? findProgram("pushgateway");

const fromConda = (name: string, condaPackage = name) => ({
  isToBeHad: () => findProgram(name) !== undefined || canInstall([condaPackage]),
  how: `Put ${name} on the PATH, or micromamba, with which the tests install it.`,
});

const PROGRAMS = {
  helm: fromConda("helm", "kubernetes-helm"),
  actionlint: fromConda("actionlint"),
  rclone: fromConda("rclone"),
  gitea: fromConda("gitea", "gitea=1.25"),
  zsh: fromConda("zsh"),
  fish: fromConda("fish"),
  promtool: {
    isToBeHad: () => findProgram("promtool") !== undefined,
    how: "Debian's package is prometheus, or promtool in newer releases.",
  },
  pushgateway: {
    isToBeHad: () => findPushgateway() !== undefined,
    how: "Debian's package is prometheus-pushgateway.",
  },
};

/** For `skipIf`. Never true in CI, where the tests fail to start the program instead. */
export const lacks = (name: keyof typeof PROGRAMS): boolean => !inCi() && !PROGRAMS[name].isToBeHad();

/** A global set-up, so that the notice is the last thing on the screen. */
export function setup(): void {
  const missing = (Object.keys(PROGRAMS) as (keyof typeof PROGRAMS)[]).filter(lacks);
  if (missing.length === 0) return;
  const how = missing.map((name) => `${name}: ${PROGRAMS[name].how}`);
  announceSkip(`the tests that need ${missing.join(", ")}.`, how.join("\n"));
}
