import * as z from "zod";
import { RunError } from "../../model/errors.ts";
import type { ExternalItem } from "../../model/external.ts";
import type { ReadOnlyAdapter } from "../protocol.ts";
import { Api, type ApiOptions } from "./api.ts";
import type { Forge, ForgeRequest } from "./forge.ts";

const MAX_PAGES = 200;
const NUMBER = /^[1-9]\d{0,14}$/;
const REPOSITORY = "repository-";

const repositoryReply = z.object({ id: z.int().positive() });

/** Each open pull or merge request is an item, and so is the repository, for a source's anchor. */
export function forgeAdapter(forge: Forge, options: ApiOptions): ReadOnlyAdapter {
  const api = new Api(options, forge.tokenVariable);

  async function repositoryItem(): Promise<ExternalItem> {
    const { id } = await api.get(forge.repositoryPath, repositoryReply);
    return { id: `${REPOSITORY}${id}`, labels: {} };
  }

  /** Null only if the forge says that it is closed or merged. */
  function itemOf({ number, state, createdAt, repository }: ForgeRequest): ExternalItem | null {
    if (repository !== undefined && repository.toLowerCase() !== forge.repository.toLowerCase()) {
      throw new RunError(
        `the reply is about "${api.quote(repository)}", not ${forge.repository}. If the repository has moved, give its new name.`,
      );
    }
    if (forge.closedStates.includes(state)) return null;
    if (forge.openStates.includes(state))
      return { id: String(number), ...(createdAt && { createdAt }), labels: {} };
    throw new RunError(`${forge.noun} ${number} has the unknown state "${api.quote(state)}".`);
  }

  /** Only a page with nothing new ends the listing: a server may cap the size, and a proxy may drop the Link header. */
  async function openRequests(): Promise<ExternalItem[]> {
    // By number, since a request that opens meanwhile pushes another onto the next page too.
    const requests = new Map<number, ForgeRequest>();
    for (let page = 1; page <= MAX_PAGES; page++) {
      const batch = await api.get(
        `${forge.requestsPath}?${forge.listQuery}&page=${page}`,
        z.array(forge.request),
      );
      if (batch.every(({ number }) => requests.has(number)))
        return [...requests.values()].flatMap((request) => itemOf(request) ?? []);
      for (const request of batch) requests.set(request.number, request);
    }
    throw new RunError(`the listing of open ${forge.noun}s did not end within ${MAX_PAGES} pages.`);
  }

  return {
    // A request that closes during the listing moves another onto a page that was already read.
    complete: false,
    list: async () => [await repositoryItem(), ...(await openRequests())],
    async get(id) {
      if (id.startsWith(REPOSITORY)) {
        const item = await repositoryItem();
        if (item.id === id) return item;
        throw new RunError(`${forge.repository} is ${item.id}, not ${api.quote(id)}.`);
      }
      if (!NUMBER.test(id)) {
        throw new RunError(
          `${api.quote(JSON.stringify(id))} is not a ${forge.noun}'s number. Write it like 42.`,
        );
      }
      const request = await api.get(`${forge.requestsPath}/${id}`, forge.request);
      if (String(request.number) === id) return itemOf(request);
      throw new RunError(`the reply is about ${forge.noun} ${request.number}, not ${id}.`);
    },
  };
}
