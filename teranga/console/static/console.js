// Adds drafts, safe sending and live updates to pages that already work without it.
"use strict";
(() => {
  const { here, events } = document.body.dataset;
  const byId = (id) => document.getElementById(id);
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const parsed = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");
  // Storage may be full or switched off. The page then works without it.
  const tried = (action) => { try { return action(); } catch {} };

  // The reply's draft. It is forgotten only once the server has taken it.
  const box = () => byId("composer")?.elements;
  const slot = "draft:" + byId("composer")?.dataset.draft;
  function keepDraft() {
    const { text, key } = box();
    tried(() => text.value ? localStorage.setItem(slot, JSON.stringify([text.value, key.value])) : localStorage.removeItem(slot));
  }
  function showDraft() {
    // With its key, so that sending again after a lost response sends once.
    const kept = box() && tried(() => JSON.parse(localStorage.getItem(slot)));
    if (kept) [box().text.value, box().key.value] = kept;
  }
  showDraft();
  addEventListener("storage", ({ key }) => { if (key === slot) { box().text.value = ""; showDraft(); } });
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

  // Any other form that she has typed in makes the browser ask before the page is left.
  const typedIn = new Set();
  document.addEventListener("input", ({ target }) => {
    if (target === box()?.file) {
      byId("chosen").textContent = target.files[0]?.name || "";
      box().text.required = !target.files.length;
    } else if (target.form?.id === "composer") keepDraft();
    else if (events && target.form?.method === "post" && target.matches("textarea, input:not([type])")) typedIn.add(target.form);
  });
  addEventListener("beforeunload", (event) => [...typedIn].some((form) => form.isConnected) && event.preventDefault());
  document.addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
    if (key === "Enter" && (ctrlKey || metaKey) && target === box()?.text) byId("send").click();
  });
  document.addEventListener("click", (event) => {
    const { canned } = event.target.dataset;
    if (canned === undefined) return;
    event.preventDefault();
    box().text.value += (box().text.value ? "\n" : "") + canned;
    box().text.focus();
    keepDraft();
  });

  // The list that she came from, with its tab, its search and its page.
  if (byId("list") || byId("orders") || byId("approvals")) tried(() => sessionStorage.setItem("list", here));
  const list = () => tried(() => sessionStorage.getItem("list")) || "/";
  // Read at the tap: a page that Back restores may have been loaded before that list.
  document.addEventListener("click", ({ target }) => target.closest?.("#back")?.setAttribute("href", list()));

  if (!events) return;

  // Forms are posted from here, so that the page and her text stay when the server is away.
  let posting = false;
  document.addEventListener("submit", async (event) => {
    const { target: form, submitter } = event;
    if (form.method !== "post" || "download" in form.dataset) return;
    event.preventDefault();
    if (posting || (submitter?.dataset.leaves && box().text.value.trim() && !confirm(submitter.dataset.leaves))) return;
    const action = submitter?.getAttribute("formaction") || form.getAttribute("action");
    const fields = new FormData(form);
    if (submitter?.name) fields.append(submitter.name, submitter.value);
    posting = true;
    form.setAttribute("aria-busy", "true");
    try {
      const isUpload = (submitter?.getAttribute("formenctype") || form.enctype).startsWith("multipart");
      const response = await fetch(action, {
        method: "POST", headers: { "X-Scripted": "1" },
        body: isUpload ? fields : new URLSearchParams([...fields].map(([name, value]) => [name, value.name ?? value])),
        signal: AbortSignal.timeout?.(isUpload ? 600000 : 45000),
      });
      const next = response.headers.get("Location");
      if (next) return leave(form, action, next, fields.get("text"));
      const page = await parsed(response);
      if (page.getElementById("dead-end") || !page.getElementById("main")) {
        tell(page.getElementById("refusal")?.textContent);
      } else {
        byId("unsent").hidden = true;
        const others = [...typedIn].filter((other) => other !== form && other.isConnected);
        byId("main").replaceWith(page.getElementById("main"));
        for (const other of others.map((other) => other.closest("[id]"))) if (!other.contains(form)) byId(other.id)?.replaceWith(other);
        showDraft();
        document.querySelector("[aria-invalid]")?.focus();
        document.querySelector("main [role=alert]")?.scrollIntoView({ block: "nearest" });
      }
    } catch {
      tell();
    }
    posting = false;
    form.removeAttribute("aria-busy");
  });

  function tell(cause) {
    byId("unsent").textContent = cause || byId("unsent").dataset.text;
    byId("unsent").hidden = false;
  }

  function leave(form, action, next, sent) {
    if (action === "/logout") {
      tried(() => Object.keys(localStorage).forEach((key) => key.startsWith("draft:") && localStorage.removeItem(key)));
    } else if (next.startsWith("/login")) {
      next = "/login?" + new URLSearchParams({ next: here }); // her login has ended, and nothing was done
    } else {
      typedIn.delete(form);
      if (form.id === "composer") {
        // On a slow line she may have gone on typing.
        box().text.value = box().text.value.replace(sent, "").trimStart();
        keepDraft();
      }
      if (next === "/") next = list();
    }
    // She may choose to stay on the page.
    setTimeout(() => { posting = false; form.removeAttribute("aria-busy"); }, 8000);
    const isHere = next.split("#")[0] === location.pathname + location.search;
    location.assign(next);
    if (isHere && next.includes("#")) location.reload();
  }

  // Tokens differ on every load.
  const gist = (region) => region.innerHTML.replace(/name="(csrf|key)" value="[^"]*"/g, "");
  const drawn = new WeakMap(all("[data-live]").map((region) => [region, gist(region)]));

  function replace(region, fresh) {
    if (!fresh || drawn.get(region) === gist(fresh)) return;
    drawn.set(region, gist(fresh));
    // A banner that comes or goes moves every button, so each must settle again.
    for (const button of region.id === "paused" ? all("main button") : []) button.replaceWith(button.cloneNode(true));
    const focused = region.contains(document.activeElement) && document.activeElement;
    const opened = all("details[open][id]", region).map((details) => details.id);
    const news = all("[data-announce]", fresh).filter((item) => !byId(item.id));
    // A form that she may be filling in, or a voice note that is playing, stays as it is for as long
    // as the server still shows it. A player stops if it passes through the fetched document.
    const kept = all("[data-keep]", region);
    region.replaceChildren(...fresh.childNodes);
    for (const old of kept) byId(old.id)?.replaceWith(old);
    for (const id of opened) byId(id)?.setAttribute("open", "");
    if (focused) (focused.isConnected ? focused : byId(focused.id))?.focus({ preventScroll: true });
    if (news.length) byId("announcer").textContent = news[news.length - 1].textContent;
  }

  let busy = false, again = false, last = Date.now(), stream = null;
  // Other pages have only the navigation to keep fresh.
  const isLive = all("main [data-live]").some((region) => region.id !== "paused");
  const source = isLive ? here : "/counts?" + new URLSearchParams({ of: here });

  async function refresh() {
    if (busy) return void (again = true);
    busy = true;
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(), 20000);
    try {
      const response = await fetch(source, { signal: patience.signal });
      if (response.redirected) return location.assign("/login?" + new URLSearchParams({ next: here }));
      if (response.status >= 500) throw new Error("unavailable");
      const page = await parsed(response), count = /^(\(\d+\) )?/;
      document.title = page.title.match(count)[0] + document.title.replace(count, "");
      for (const region of posting ? [] : all("[data-live]")) replace(region, page.getElementById(region.id));
      byId("offline").hidden = true;
    } catch {
      byId("offline").hidden = false;
    } finally {
      clearTimeout(timer);
      last = Date.now();
      // A busy shop costs her one page a second at most.
      setTimeout(() => {
        busy = false;
        if (again) { again = false; refresh(); }
      }, 1000);
    }
  }

  // A hidden tab only polls: browsers allow six connections to a host.
  function connect() {
    if (document.hidden) {
      stream?.close();
    } else if (window.EventSource && (!stream || stream.readyState === EventSource.CLOSED)) {
      stream = new EventSource(events);
      stream.onmessage = refresh;
    }
  }


  connect();
  setInterval(() => {
    const quiet = document.hidden || (stream?.readyState === 1 && byId("offline").hidden);
    if (Date.now() - last > (quiet ? 30000 : 4000)) refresh();
    connect();
  }, 5000);
  document.addEventListener("visibilitychange", connect);
  addEventListener("online", refresh);
  addEventListener("offline", () => (byId("offline").hidden = false));
})();
