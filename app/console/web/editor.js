import { ask } from "./api.js";
import { button, card, count, countOf, faint, fill, h, notify, problemList, row } from "./dom.js";
import { textField } from "./fields.js";
import { previewCard } from "./preview.js";
import { rulesCard } from "./rules.js";
import { inputCard, serverCard } from "./servers.js";

class Editor {
  body = h("div", { className: "stack" });
  shown = h("div", { id: "shown", className: "stack" });
  outcome = h("p", { id: "outcome" });
  /** @type {Problem[]} */
  problems = [];
  /** @type {Discovery | null} */
  found = null;

  /** @param {JobFile} file */
  constructor(file) {
    this.file = file;
    this.saved = JSON.stringify(file.form);
    addEventListener(
      "beforeunload",
      (event) => this.saved !== JSON.stringify(this.file.form) && event.preventDefault(),
    );
  }

  draw() {
    const { form, file, running } = this.file;
    /** @type {Draft} */
    const draft = {
      form,
      found: this.found,
      findings: (part) => problemList(this.problems.filter((each) => each.part === part)),
      redraw: () => this.settle([], ""),
    };
    fill(
      this.body,
      card(
        "Job",
        faint(
          file,
          running &&
            ". The running node keeps its own copy, and takes a saved change when it next starts.",
        ),
        row(
          textField(
            "Name, which is also the consumer group",
            form.name,
            (text) => (form.name = text),
          ),
        ),
        ...draft.findings(""),
      ),
      inputCard(draft),
      h(
        "div",
        { className: "columns" },
        serverCard(draft, "sources"),
        serverCard(draft, "targets"),
      ),
      rulesCard(draft),
    );
  }

  /**
   * @param {Problem[]} problems
   * @param {string} words What is so if none of them is an error.
   */
  settle(problems, words) {
    const errors = problems.filter(({ severity }) => severity === "error").length;
    this.problems = problems;
    this.outcome.className = errors > 0 ? "bad" : "good";
    fill(this.outcome, errors > 0 ? `Errors, each shown at its place: ${errors}` : words);
    this.draw();
    this.body.querySelector(".problem.bad")?.scrollIntoView({ block: "center" });
  }

  /**
   * @template T
   * @param {string} step
   * @returns {Promise<Result & T>}
   */
  send(step, more = {}) {
    fill(this.outcome);
    return ask(`job/${step}`, { revision: this.file.revision, form: this.file.form, ...more });
  }

  /** @param {Node} result */
  show(result) {
    fill(this.shown, result);
    this.shown.scrollIntoView({ block: "nearest" });
  }

  async discover() {
    const found = /** @type {Discovery} */ (await this.send("discover"));
    const tables = [
      ...Object.values(found.sources ?? {}),
      ...Object.values(found.targets ?? {}),
    ].flat();
    this.found = found;
    this.settle(
      found.problems,
      `Found ${countOf(found.topics?.length ?? 0, "topic")} and ${countOf(tables.length, "table")}.`,
    );
  }

  async check() {
    this.settle((await this.send("check")).problems, "Ready to run.");
  }

  async preview() {
    /** @type {Result & { messages?: Message[] }} */
    const { problems, messages } = await this.send("preview");
    this.settle(problems, "");
    if (messages) this.show(previewCard(messages));
  }

  /** @param {boolean} apply */
  async makeTables(apply) {
    /** @type {Result & { created?: number, targets?: Record<string, { statements: string[] }> }} */
    const { problems, created, targets = {} } = await this.send("tables", { apply });
    this.settle(
      problems,
      `${apply ? "Tables created" : "Tables that the outputs lack"}: ${count(created)}`,
    );
    const statements = Object.values(targets).flatMap((each) => each.statements);
    if (apply || statements.length === 0) fill(this.shown);
    else
      this.show(
        card(
          "Missing tables",
          h("pre", { className: "scroll" }, statements.join(";\n")),
          button("Create them", () => this.makeTables(true), "primary"),
        ),
      );
  }

  async save() {
    /** @type {Result & JobFile & { saved: boolean }} */
    const result = await this.send("save");
    if (result.saved) {
      this.file = result;
      this.saved = JSON.stringify(result.form);
    }
    this.settle(result.problems, "");
    this.outcome.prepend(result.saved ? `Saved ${result.file}. ` : "Not saved. ");
  }

  nodes() {
    this.draw();
    const actions = row(
      button("Look at the servers", () => this.discover()),
      button("Missing tables", () => this.makeTables(false)),
      button("Preview", () => this.preview()),
      button("Check", () => this.check()),
      button("Save", () => this.save(), "primary"),
    );
    return [
      this.body,
      this.shown,
      h("section", { className: "card actions" }, this.outcome, actions),
    ];
  }
}

/** It outlasts a visit to another page.
 * @type {Editor | undefined} */
let editor;

/** @returns {Page} */
export function editorPage() {
  const holder = h("div", { className: "stack" });
  const open = async () => {
    editor ??= new Editor(await ask("job"));
    fill(holder, ...editor.nodes());
  };
  open().catch(notify);
  return { nodes: [holder] };
}
