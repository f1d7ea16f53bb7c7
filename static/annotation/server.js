// The tagger's requests. Only a Refusal is final: every other failure is worth another try.

import { post } from "../labelwright/requests.js";
import { phrase } from "./dom.js";

const PATIENCE_MS = 30_000;

export class Refusal extends Error {}

export class Server {
  constructor(urls) {
    this.urls = urls;
  }

  async post(name, body = {}) {
    let response;
    try {
      response = await post(this.urls[name], body, { signal: AbortSignal.timeout(PATIENCE_MS) });
    } catch {
      throw new Error(phrase("offline"));
    }
    if (response.ok || response.status === 409) return response.json();
    if (response.status === 401) throw new Error(phrase("signed-out"));
    const explained = response.headers.get("Content-Type")?.startsWith("text/plain");
    const reason = explained ? await response.text() : `${response.status} ${response.statusText}`;
    throw response.status === 422 ? new Refusal(reason) : new Error(reason);
  }
}
