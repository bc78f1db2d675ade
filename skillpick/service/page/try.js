// Routing a request, with the turns that came before it.

import { answerTo } from "./answer.js";
import { post, session } from "./api.js";
import { ROLES } from "./cases.js";
import { button, fill, h, note } from "./dom.js";
import { load, pause, waiting } from "./widgets.js";
import { sentence } from "./words.js";

export function tryRequest(_, signal) {
  const talk = JSON.parse(sessionStorage.getItem("conversation")) ?? { request: "", history: [] };
  const [turns, outcome] = [h("div.conversation"), h("div")];
  const input = h("textarea", { rows: 1, ariaLabel: "Request", placeholder: "What would a user ask?" });
  input.autofocus = !talk.request;
  input.onkeydown = (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) onsubmit(event);
  };

  /** An answer is shown only beside the very words that it is for. */
  function edited() {
    delete talk.testCase;
    sessionStorage.setItem("conversation", JSON.stringify(talk));
    load(outcome, async () => null);
  }

  function rearrange(history, request = talk.request) {
    Object.assign(talk, { history, request });
    render();
    edited();
  }

  function render() {
    input.value = talk.request;
    fill(turns, talk.history.map(turn));
  }

  function turn(message, index) {
    const set = (key) => (event) => {
      message[key] = event.target.value;
      edited();
    };
    const options = Object.entries({ [message.role]: message.role, ...ROLES }).sort();
    const role = h(
      "select",
      { ariaLabel: `Speaker of turn ${index + 1}`, onchange: set("role") },
      options.map(([value, label]) => h("option", { value }, label)),
    );
    role.value = message.role;
    const placeholder = message.role === "user" ? "What the user said" : "What the assistant replied (optional)";
    const text = h("textarea", {
      rows: 1,
      ariaLabel: `Turn ${index + 1}`,
      placeholder,
      value: message.content,
      oninput: set("content"),
    });
    const remove = button("button.quiet", "Remove", () => {
      rearrange(talk.history.toSpliced(index, 1));
      input.focus();
    });
    return h("div.entry", role, text, remove);
  }

  function add(messages, request) {
    rearrange([...talk.history, ...messages], request);
    turns.lastChild.querySelector("textarea").focus();
  }

  const addTurn = () => add([{ role: talk.history.at(-1)?.role === "user" ? "assistant" : "user", content: "" }]);
  const followUp = () =>
    add(
      [
        { role: "user", content: talk.request },
        { role: "assistant", content: "" },
      ],
      "",
    );

  async function routed() {
    const [asked, turn] = [
      { request: talk.request, history: talk.history.filter(({ content }) => content.trim()) },
      outcome.turn,
    ];
    if (!asked.request.trim()) throw new Error("Type a request first.");
    for (;;) {
      try {
        return await answerTo(
          structuredClone(asked),
          await post("v1/route", { ...asked, explain: true }),
          followUp,
          talk.testCase,
        );
      } catch (error) {
        // The index for another language is built when it is first needed.
        if (error.status !== 503 || !session.status.skills || signal.aborted || turn !== outcome.turn) throw error;
        if (!outcome.textContent.includes(error.message.slice(1)))
          fill(outcome, waiting("Waiting for the service"), note(sentence(error.message)));
        await pause(1);
      }
    }
  }

  function onsubmit(event) {
    event?.preventDefault();
    load(outcome, routed, "Routing");
  }

  input.oninput = () => {
    talk.request = input.value;
    edited();
  };
  render();
  if (talk.request) onsubmit();
  const tools = [
    button("button.quiet", "Add an earlier turn", addTurn),
    button("button.quiet", "Start again", () => (rearrange([], ""), input.focus())),
  ];
  return [
    h("h1", "Try a request"),
    h("form", { onsubmit }, turns, h("div.entry", input, h("button.primary", "Route")), h("p.buttons.tools", tools)),
    session.status.recording && note("This service records requests."),
    outcome,
  ];
}
