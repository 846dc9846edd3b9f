// The token stays in this tab, and goes only into a header: no other site can have it sent.

const tokenKey = "penstock-token";

/** The console would not do it, and says why. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {Problem[]} problems
   */
  constructor(status, problems) {
    super(problems.map(({ what, fix }) => (fix ? `${what}; ${fix}` : what)).join(" "));
    this.status = status;
  }
}

/** @param {string} token */
export function keepToken(token) {
  sessionStorage.setItem(tokenKey, token.trim());
}

export function hasToken() {
  return Boolean(sessionStorage.getItem(tokenKey));
}

/**
 * A request with a body is a POST.
 * @template T
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function ask(path, body) {
  const response = await fetch(`api/${path}`, {
    method: body ? "POST" : "GET",
    headers: {
      Authorization: `Bearer ${sessionStorage.getItem(tokenKey)}`,
      "Content-Type": "application/json",
    },
    body: body && JSON.stringify(body),
  });
  const answer = await response.json();
  if (!response.ok) throw new Refusal(response.status, answer.problems);
  return answer;
}
