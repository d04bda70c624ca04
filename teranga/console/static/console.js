// Adds live updates and drafts to pages that already work without it.
"use strict";
(() => {
  const { here, events } = document.body.dataset;
  const byId = (id) => document.getElementById(id);
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];

  // Drafts. One is forgotten only when the server says that it has taken that very form.
  const composer = byId("composer");
  if (composer) {
    const { text, key } = composer.elements;
    const slot = "draft:" + composer.dataset.draft;
    const keep = () => {
      try {
        sessionStorage.setItem(slot, JSON.stringify({ text: text.value, key: key.value }));
      } catch {} // storage is full or switched off: the field still holds the draft
    };
    try {
      const kept = JSON.parse(sessionStorage.getItem(slot));
      if (kept && kept.key === new URLSearchParams(location.search).get("sent")) {
        sessionStorage.removeItem(slot);
      } else if (kept && kept.text && !text.value) {
        // With its key, so that sending again after a lost response sends once.
        text.value = kept.text;
        key.value = kept.key;
      }
    } catch {}
    text.addEventListener("input", keep);
    composer.addEventListener("submit", keep);
    text.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("send").click();
    });
    for (const button of all("[data-canned]")) {
      button.addEventListener("click", (event) => {
        event.preventDefault();
        text.value += (text.value ? "\n" : "") + button.dataset.canned;
        text.focus();
        keep();
      });
    }
  }
  document.addEventListener("submit", ({ target }) => {
    if (target.method !== "post") return;
    target.setAttribute("aria-busy", "true");
    setTimeout(() => target.removeAttribute("aria-busy"), 8000);
  });

  if (!events) return;
  // So that a reload neither posts a refused form again nor forgets a draft.
  if (composer || all("[role=alert]").length) history.replaceState(null, "", here + location.hash);

  // Tokens differ on every load, and an opened <details> is no news.
  const gist = (region) =>
    region.innerHTML.replace(/name="(csrf|key)" value="[^"]*"| open=""| aria-busy="true"/g, "");

  function replace(region, fresh) {
    if (!fresh || gist(region) === gist(fresh)) return;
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

  async function refresh() {
    if (busy) return void (again = true);
    busy = true;
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(), 20000);
    try {
      const response = await fetch(here, { signal: patience.signal });
      if (response.redirected) return location.assign(response.url);
      if (response.status >= 500) throw new Error("unavailable");
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      document.title = page.title;
      for (const region of all("[data-live]")) replace(region, page.getElementById(region.id));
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

  // Other pages have only the navigation to keep fresh, which is not worth their cost.
  if (!all("main [data-live]").some((region) => region.id !== "paused")) return;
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
