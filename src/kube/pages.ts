import { setImmediate } from 'node:timers/promises';
import { listOf, map, shape, text } from '../flux/view.js';
import { isObject, type JsonObject } from '../syntax/json.js';

const asList = shape({ metadata: shape({ continue: text, resourceVersion: text }), items: listOf(map) }).view;

export interface Page {
  readonly items: JsonObject[];
  readonly resourceVersion: string;
}

/** A list, one page at a time. `fetchPage` gets the `continue` token of the page before. */
export async function* pagesOf(fetchPage: (token?: string) => Promise<JsonObject>): AsyncGenerator<Page> {
  let pending: Promise<JsonObject> | undefined = fetchPage();
  while (pending) {
    const { metadata, items } = asList(await pending);
    // The API server prepares the next page while the caller works on this one, and may never come for it.
    pending = metadata.continue ? fetchPage(metadata.continue) : undefined;
    pending?.catch(() => undefined);
    await setImmediate();
    yield { items: items.filter(isObject), resourceVersion: metadata.resourceVersion ?? '' };
  }
}
