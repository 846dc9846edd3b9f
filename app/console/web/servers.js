// The editor's input and outputs.

import { button, card, countOf, faint, h, row } from "./dom.js";
import { choiceField, listField, textField, tick, toggled } from "./fields.js";

const formats = ["debezium", "canal", "ticdc", "maxwell", "oms", "ogg", "dts"];

/**
 * @param {Draft} draft
 * @param {Stream} stream
 */
function topicChoices({ found, redraw }, stream) {
  const choices = (found?.topics ?? []).map(({ name, messages, format, tables }) =>
    tick(
      `${name} (${[countOf(messages, "message"), format, ...tables.slice(0, 3)].filter(Boolean).join(", ")})`,
      stream.topics?.includes(name) ?? false,
      (isIn) => {
        stream.topics = toggled(stream.topics, name, isIn);
        stream.format ||= format;
        redraw();
      },
    ),
  );
  return (
    choices.length > 0 &&
    h("fieldset", { className: "scroll" }, h("legend", {}, "Topics on the brokers"), ...choices)
  );
}

/** @param {Draft} draft */
export function inputCard(draft) {
  const { form, findings, redraw } = draft;
  const { stream } = form;
  if (form.has_other_input)
    return card(
      "Input",
      faint("The job reads files or several streams, which stay as they are."),
      ...findings("stream"),
    );
  /** @param {Stream | null} wanted */
  const set = (wanted) => () => {
    form.stream = wanted;
    redraw();
  };
  if (!stream)
    return card(
      "Input",
      faint("With none, the job can copy and verify, and follows no changes."),
      button("Read from Kafka", set({ brokers: null, topics: null, format: null })),
    );
  return card(
    "Input",
    row(
      textField("Brokers", stream.brokers, (text) => (stream.brokers = text), {
        hint: "127.0.0.1:9092",
      }),
      listField("Topics", stream.topics, (names) => (stream.topics = names)),
      choiceField("Format", stream.format, formats, (name) => (stream.format = name)),
      textField("Producer's time zone", stream.time_zone, (text) => (stream.time_zone = text), {
        hint: "if it sends none",
      }),
      button("Remove", set(null)),
    ),
    topicChoices(draft, stream),
    ...findings("stream"),
  );
}

/**
 * @param {Draft} draft
 * @param {"sources" | "targets"} group
 */
export function serverCard({ form, findings, redraw }, group) {
  const noun = group === "sources" ? "source" : "target";
  const entries = form[group].flatMap((server) => {
    const remove = button("Remove", () => {
      form[group] = form[group].filter((each) => each !== server);
      redraw();
    });
    const parts =
      server.url === undefined
        ? [h("p", {}, h("strong", {}, server.name), " ", h("code", {}, server.address))]
        : [
            textField("Name", server.name, (text) => (server.name = text)),
            textField("URL", server.url, (text) => (server.url = text), {
              isSecret: true,
              hint: "mysql://USER:PASSWORD@HOST:PORT",
            }),
          ];
    return [row(...parts, remove), ...findings(`${group}.${server.name}`)];
  });
  const add = () => {
    form[group].push({
      name: form[group].length > 0 ? `${noun}${form[group].length + 1}` : noun,
      url: "",
    });
    redraw();
  };
  const title = group === "sources" ? "Sources, to copy from and compare with" : "Outputs";
  return Object.assign(card(title, ...entries, row(button(`Add a ${noun}`, add))), { id: group });
}
