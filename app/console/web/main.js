import { ask, hasToken, keepToken, Refusal } from "./api.js";
import { badge, byId, card, faint, fill, h, notify, row } from "./dom.js";
import { editorPage } from "./editor.js";
import { heldPage } from "./held.js";
import { overviewPage } from "./overview.js";
import { roundsPage } from "./rounds.js";
import { verifyPage } from "./verify.js";

/** @type {Map<string, () => Page>} */
const pages = new Map([
  ["#overview", overviewPage],
  ["#held", heldPage],
  ["#verify", verifyPage],
  ["#replay", roundsPage],
  ["#job", editorPage],
]);
const lookInterval = 2000;

/** Null while the token is asked for.
 * @type {Page | null} */
let page = null;
let isOutOfTouch = false;

function askForToken() {
  const input = h("input", {
    id: "token",
    type: "password",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
    autocomplete: "off",
  });
  const form = h(
    "form",
    {},
    row(h("label", {}, "Token", input), h("button", { className: "primary" }, "Open")),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    keepToken(input.value);
    open();
  };
  page = null;
  fill(
    byId("page"),
    card(
      "This console needs its token",
      faint(
        "It is the job's http_token, or else in the file console-token, which the log names at the start.",
      ),
      form,
    ),
  );
  input.focus();
}

async function look() {
  try {
    /** @type {Live} */
    const live = await ask("live");
    fill(byId("job-name"), live.status?.job);
    fill(byId("job-state"), live.status && badge(live.status.state));
    document.title = live.status ? `${live.status.job}: ${live.status.state}` : "Penstock";
    if (isOutOfTouch) notify(null);
    isOutOfTouch = false;
    page?.update?.(live);
  } catch (trouble) {
    isOutOfTouch = true;
    if (!(trouble instanceof Refusal))
      return notify("The process does not answer. What is shown is from before.");
    notify(trouble.status === 401 ? "That token is wrong." : trouble);
    if (trouble.status === 401 && page) askForToken();
  }
}

function open() {
  notify(null);
  if (!hasToken()) return askForToken();
  const name = pages.has(location.hash) ? location.hash : "#overview";
  for (const link of document.querySelectorAll("nav a"))
    link.ariaCurrent = link.getAttribute("href") === name ? "page" : null;
  page = (pages.get(name) ?? overviewPage)();
  fill(byId("page"), ...page.nodes);
  look();
}

async function keepLooking() {
  if (page && !document.hidden) await look();
  setTimeout(keepLooking, lookInterval);
}

addEventListener("hashchange", open);
open();
setTimeout(keepLooking, lookInterval);
