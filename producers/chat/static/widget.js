// Draws the chat, in a shadow root so that it and the shop's page cannot restyle each other.
const script = document.currentScript, base = new URL(".", script.src).href;
const whole = "page" in script.dataset;
const language = script.dataset.lang in SETTINGS.words ? script.dataset.lang : SETTINGS.language;
const words = SETTINGS.words[language];

// Where storage is refused, the chat lasts as long as the page.
const memory = {}, store = {
  load(name) { try { return JSON.parse(localStorage.getItem(base + name)) || memory[name]; } catch { return memory[name]; } },
  save(name, value) { try { localStorage.setItem(base + name, JSON.stringify(value)); } catch { memory[name] = value; } },
};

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
const badge = make("span", { class: "badge", role: "status" });
const launcher = make("button", { class: "launcher", lang: language, "aria-haspopup": "dialog" }, words.open, badge);
const below = make("button", { class: "below", hidden: "" }, words.below);
const panel = make("div", { class: whole ? "panel whole" : "panel", role: whole ? "main" : "dialog", lang: language, "aria-label": SETTINGS.shop },
  make("div", { class: "top" }, make(whole ? "h1" : "h2", {}, SETTINGS.shop), whole ? "" : close), log, below, warning, status, form);
const host = make("teranga-chat", {});

const unrecorded = new Map(), troubles = {};
const replies = [], LATE_SECONDS = 8, LISTENS_FOR_DAYS = 30;
let line, live = false, following = true, movedAt = 0;
const toEnd = () => { log.scrollTop = log.scrollHeight; following = below.hidden = true; };
const write = (element, text) => { if (element.textContent !== text) element.textContent = text; };

function time(seconds) {
  const then = new Date(seconds * 1000), isToday = then.toDateString() === new Date().toDateString();
  return then.toLocaleString(language, isToday ? { timeStyle: "short" } : { dateStyle: "short", timeStyle: "short" });
}

// The server says which parts of a reply are addresses or phone numbers.
function linked(text, links) {
  const [shown] = Object.keys(links).filter((link) => text.includes(link)).sort((a, b) => b.length - a.length);
  if (!shown) return [text];
  const link = () => make("a", { href: links[shown], target: "_blank", rel: "noopener noreferrer" }, shown);
  return text.split(shown).flatMap((part, index) => [...(index ? [link()] : []), ...linked(part, links)]);
}

// A photo is fetched once it can be seen, and anything else on a tap.
function attachment(kind, seq) {
  const button = make("button", {}, words[`kinds.${kind}`] || words["kinds.document"]);
  button.onclick = async () => {
    const src = await line.file(seq).catch(() => null);
    const tag = { image: "img", audio: "audio", video: "video" }[kind];
    if (src && tag) button.replaceWith(make(tag, { src, controls: "", alt: words["kinds.image"] }));
    else if (src) make("a", { href: src, download: "" }).click();
  };
  const watcher = new IntersectionObserver(([{ isIntersecting }]) => { if (isIntersecting) { watcher.disconnect(); button.onclick(); } });
  if (kind === "image") watcher.observe(button);
  return make("div", { class: `file ${kind}` }, button);
}

function bubble({ author, text, links = {}, kind = "text", seq }, reveal) {
  let parts = linked(text, links);
  if (reveal) {
    // Every word is there from the start, so that a screen reader says the reply once.
    const pieces = parts.flatMap((part) => (typeof part === "string" ? part.match(/\s*\S+\s*|\s+/g) || [] : [part]));
    parts = pieces.map((piece, index) => {
      const span = make("span", { class: "word" }, piece);
      span.style.animationDelay = `${index * Math.min(45, 2500 / pieces.length)}ms`;
      return span;
    });
  }
  return make("div", { class: `bubble ${author}` }, make("b", {}, words[author]), kind === "text" ? "" : attachment(kind, seq), make("p", {}, ...parts), make("small", {}));
}

function menu(options) {
  return make("div", { class: "menu" }, ...options.map(({ id, title }) => {
    const button = make("button", {}, title);
    // The second tap of a double one would land on whatever has moved there.
    button.onclick = ({ detail }) => { if (detail < 2) line.say(title, id); log.focus(); };
    return button;
  }));
}

function countUnread() {
  if (!panel.hidden && replies.length) store.save("seen", replies[replies.length - 1]);
  const count = replies.filter((seq) => seq > (store.load("seen") || 0)).length;
  badge.replaceChildren(...(count ? [String(count), make("span", {}, ` ${words.unread}`)] : []));
}

const mark = (element, text) => element && write(element.querySelector("small"), text);
const view = {
  queued(said) {
    const element = bubble({ author: "customer", text: said.text });
    mark(element, words.sending);
    unrecorded.set(said.id, element);
    waiting.append(element);
    toEnd();
  },
  accepted({ id }) { mark(unrecorded.get(id), words.waiting); },
  refused({ id }) { mark(unrecorded.get(id), words.refused); },
  step(name) { movedAt = Infinity; write(status, words[`steps.${name}`] || words["steps.classer"]); },
  trouble(source, name) {
    troubles[source] = name;
    write(warning, words[troubles.send || troubles.listen] || "");
  },
  update({ busy, messages }) {
    for (const message of messages) {
      const reply = message.author !== "customer";
      const element = unrecorded.get(message.id) || bubble(message, reply && live);
      mark(element, time(message.at));
      recorded.append(element);
      unrecorded.delete(message.id);
      if (message.options.length) recorded.append(menu(message.options));
      if (reply) replies.push(message.seq);
    }
    if (!busy || messages.length) { movedAt = 0; write(status, ""); }
    if (busy) movedAt = movedAt || Date.now();
    if (busy && Date.now() - movedAt > LATE_SECONDS * 1000) write(status, words.late);
    if (following) toEnd(); else if (messages.length) below.hidden = false;
    countUnread();
    live = true;
  },
};

// Only a visitor who has written, or opens the chat, connects: most never do.
const connect = () => { line = line || openLine(base, store, view); };

function show(open) {
  if (panel.hidden !== open) return;
  panel.hidden = !open;
  launcher.hidden = open;
  if (open) connect();
  if (!whole) (open ? field : launcher).focus();
  toEnd();
  countUnread();
}

// The open panel is an entry of the history, so that Back closes it.
const isOpen = () => Boolean(history.state?.terangaChat);
function open() { history.pushState({ ...history.state, terangaChat: true }, ""); show(true); }
function shut() { if (isOpen() && !panel.hidden) history.back(); show(false); }

function submit(event) {
  event.preventDefault();
  if (field.value.trim()) line.say(field.value.trim());
  store.save("draft", (field.value = ""));
  field.focus();
}

// Caught on their way down, or the page's shortcuts would take them for keys typed in no field.
function onKey(event) {
  if (event.target !== host) return;
  event.stopImmediatePropagation();
  if (event.type !== "keydown" || event.isComposing) return;
  if (event.key === "Enter" && !event.shiftKey && event.composedPath()[0] === field) submit(event);
  if (event.key === "Escape" && !whole) shut();
}

function mount() {
  field.value = store.load("draft") || "";
  field.oninput = () => store.save("draft", field.value);
  form.onsubmit = submit;
  launcher.onclick = open;
  close.onclick = shut;
  below.onclick = toEnd;
  for (const type of ["keydown", "keypress", "keyup"]) addEventListener(type, onKey, true);
  if (!whole) addEventListener("popstate", () => show(isOpen()));

  // A keyboard shrinks the log, which is not her scrolling away from its end.
  let height = 0;
  log.onscroll = () => {
    if (log.clientHeight === height) following = log.scrollHeight - log.scrollTop - height < 40;
    if (following) below.hidden = true;
  };
  new ResizeObserver(() => { height = log.clientHeight; if (following) toEnd(); }).observe(log);
  // On most phones the keyboard covers the page and does not resize it.
  window.visualViewport?.addEventListener("resize", ({ target: { height: left, offsetTop, scale } }) => {
    panel.style.setProperty("--covered", `${scale > 1 ? 0 : Math.max(innerHeight - left - offsetTop, 0)}px`);
    panel.style.setProperty("--scrolled", `${scale > 1 ? 0 : offsetTop}px`);
  });

  const style = make("link", { rel: "stylesheet", href: `${base}widget.css` });
  panel.hidden = launcher.hidden = true;
  style.onload = style.onerror = () => { if (whole || isOpen()) show(true); else launcher.hidden = false; };
  host.attachShadow({ mode: "open" }).append(style, launcher, panel);
  // Beside the body, whose grid or transform would move it.
  document.documentElement.append(host);
  if (Date.now() - store.load("wrote") < LISTENS_FOR_DAYS * 864e5) connect();
}
if (!document.querySelector("teranga-chat")) mount();
