import { writeYaml } from "../model/yaml/write.ts";
import { INVISIBLE } from "./json.ts";

export function renderYaml(data: unknown): string {
  return writeYaml(data, INVISIBLE);
}
