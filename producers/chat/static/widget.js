// Draws the chat, in a shadow root so that it and the shop's page cannot restyle each other.
const script = document.currentScript, base = new URL(".", script.src).href;
const whole = "page" in script.dataset;
const language = script.dataset.lang in SETTINGS.words ? script.dataset.lang : SETTINGS.language;
const words = SETTINGS.words[language];

// Text only ever enters as text nodes.
function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const recorded = make("div", {}), waiting = make("div", {});
const log = make("div", { class: "log", role: "log", tabindex: 0, "aria-label": words.conversation },
  make("p", { class: "welcome" }, words.welcome), recorded, waiting);
const status = make("p", { class: "step", role: "status" });
const warning = make("p", { class: "warning", role: "alert" });
const field = make("textarea", { rows: 1, maxlength: SETTINGS.maxLength, enterkeyhint: "send", placeholder: words.message, "aria-label": words.message });
const form = make("form", {}, field, make("button", {}, words.send));
const close = make("button", { "aria-label": words.close }, "×");
const launcher = make("button", { class: "launcher", lang: language, "aria-haspopup": "dialog" }, words.open);
const panel = make("div", { class: whole ? "panel whole" : "panel", role: whole ? "main" : "dialog", lang: language, "aria-label": SETTINGS.shop },
  make("div", { class: "top" }, make(whole ? "h1" : "h2", {}, SETTINGS.shop), whole ? "" : close), log, warning, status, form);

const unrecorded = new Map(), troubles = {};
let say, live = false;
const toEnd = () => { log.scrollTop = log.scrollHeight; };
const write = (element, text) => { if (element.textContent !== text) element.textContent = text; };
const dropMenus = () => log.querySelectorAll(".menu").forEach((menu) => menu.remove());

function bubble(author, text, reveal) {
  // Every word is there from the start, so that a screen reader says the reply once.
  const pieces = reveal ? text.match(/\s*\S+\s*/g) || [] : [];
  const spans = pieces.map((piece, index) => {
    const span = make("span", { class: "word" }, piece);
    span.style.animationDelay = `${index * Math.min(45, 2500 / pieces.length)}ms`;
    return span;
  });
  return make("div", { class: `bubble ${author}` }, make("b", {}, words[author]), make("p", {}, ...(reveal ? spans : [text])));
}

function menu(options) {
  return make("div", { class: "menu" }, ...options.map(({ id, title }) => {
    const button = make("button", {}, title);
    button.onclick = () => { say(title, id); log.focus(); };
    return button;
  }));
}

const view = {
  queued(said) {
    const element = bubble("customer", said.text);
    element.append(make("small", {}, words.sending));
    unrecorded.set(said.id, element);
    dropMenus();
    waiting.append(element);
    toEnd();
  },
  accepted({ id }) { unrecorded.get(id)?.querySelector("small")?.remove(); },
  refused({ id }) { unrecorded.get(id)?.querySelector("small")?.replaceChildren(words.refused); },
  step(name) { write(status, words[`steps.${name}`] || words["steps.classer"]); },
  trouble(source, name) {
    troubles[source] = name;
    write(warning, words[troubles.send || troubles.listen] || "");
  },
  update({ busy, messages }) {
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 120;
    for (const message of messages) {
      const reply = message.author !== "customer";
      view.accepted(message);
      dropMenus();
      recorded.append(unrecorded.get(message.id) || bubble(message.author, message.text, reply && live));
      unrecorded.delete(message.id);
      if (message.options.length) recorded.append(menu(message.options));
      if (reply) write(status, "");
    }
    if (!busy) write(status, "");
    if (messages.length && (following || !live)) toEnd();
    live = true;
  },
};

// Nothing connects before the chat is opened: most of a shop's visitors never do.
function show(open) {
  panel.hidden = !open;
  launcher.hidden = open;
  if (open) say = say || openLine(base, view);
  if (!whole) (open ? field : launcher).focus();
  toEnd();
}

function submit(event) {
  event.preventDefault();
  if (field.value.trim()) say(field.value.trim());
  field.value = "";
  field.focus();
}

form.onsubmit = submit;
field.onkeydown = (event) => { if (event.key === "Enter" && !event.shiftKey && !event.isComposing) submit(event); };
launcher.onclick = () => show(true);
close.onclick = () => show(false);
panel.onkeydown = (event) => { if (event.key === "Escape" && !whole) show(false); };

function mount() {
  const host = make("teranga-chat", {}), style = make("link", { rel: "stylesheet", href: `${base}widget.css` });
  const root = host.attachShadow({ mode: "open" });
  panel.hidden = launcher.hidden = true;
  style.onload = style.onerror = () => { if (whole) show(true); else launcher.hidden = false; };
  root.append(style, launcher, panel);
  document.body.append(host);
}
if (document.body) mount(); else addEventListener("DOMContentLoaded", mount);
