// The line to the server: the token, the outbox and the stream. It draws nothing.
function openLine(base, { load, save }, view) {
  // A message stays here until the transcript shows it, so a reload loses none.
  const outbox = () => load("outbox") || [];
  const forget = (id) => save("outbox", outbox().filter((said) => said.id !== id));
  const accepted = new Set();
  let after = 0, sending = false, listening = false, stream;

  const pause = (seconds, untilOnline) => new Promise((resolve) => {
    const done = () => { removeEventListener("online", done); resolve(); };
    setTimeout(done, seconds * 1000);
    if (untilOnline) addEventListener("online", done);
  });
  const backOff = (failures) => pause(Math.min(2 ** failures, 20) * (0.5 + Math.random() / 2), true);
  const timer = (control, seconds) => setTimeout(() => control.abort(), seconds * 1000);

  async function call(path, options, control = new AbortController()) {
    const token = load("token"), late = timer(control, 30);
    const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token || "none"}` };
    const response = await fetch(base + path, { ...options, headers, credentials: "omit", signal: control.signal })
      .finally(() => clearTimeout(late));
    // The shop changed its key: the next message starts a new conversation.
    if (response.status === 401 && load("token") === token) save("token", null);
    if (!response.ok) throw response;
    return response;
  }

  async function post(said) {
    if (!load("token")) {
      const { token } = await (await call("visitors", { method: "POST" })).json();
      // Another tab may have been quicker.
      if (!load("token")) save("token", token);
    }
    save("wrote", Date.now());
    listen();
    await call("messages", { method: "POST", body: JSON.stringify(said) });
  }

  // One at a time, so that they arrive in order.
  async function flush() {
    if (sending) return;
    sending = true;
    for (let said, failures = 0; (said = outbox().find(({ id }) => !accepted.has(id))); ) {
      try {
        await post(said);
        accepted.add(said.id);
        view.accepted(said);
        failures = 0;
      } catch (error) {
        if ([400, 413, 422].includes(error.status)) {
          forget(said.id);
          view.refused(said);
        } else if (error.status === 429) {
          view.trouble("send", "too_many");
          await pause(Number(error.headers.get("Retry-After")) || 10);
        } else {
          if (error.status !== 401) view.trouble("send", "offline");
          await backOff(failures++);
        }
      }
    }
    view.trouble("send", null);
    sending = false;
  }

  function heard(event) {
    if (event.step) return view.step(event.step);
    for (const message of event.messages) {
      after = message.seq;
      if (message.id) forget(message.id);
    }
    view.update(event);
  }

  // With fetch and not EventSource, which could only carry the token in the URL.
  async function read() {
    const control = (stream = new AbortController()), decoder = new TextDecoder();
    const reader = (await call(`events?after=${after}`, {}, control)).body.getReader();
    for (let rest = ""; ; ) {
      // The server speaks every 20 seconds: a longer silence is a dead line.
      const silent = timer(control, 45);
      const { done, value } = await reader.read().finally(() => clearTimeout(silent));
      if (done) return;
      const events = (rest + decoder.decode(value, { stream: true })).split("\n\n");
      rest = events.pop();
      for (const event of events) heard(JSON.parse(event.slice("data: ".length)));
      view.trouble("listen", null);
      drops = 0;
    }
  }

  let drops = 0;
  async function listen() {
    if (listening) return;
    listening = true;
    while (load("token")) {
      // A hidden tab lets go: browsers allow six connections to a host.
      while (document.hidden) await new Promise((shown) => document.addEventListener("visibilitychange", shown, { once: true }));
      await read().catch((error) => document.hidden || view.trouble("listen", error.status === 429 ? "crowded" : "offline"));
      await backOff(drops++);
    }
    view.trouble("listen", null);
    listening = false;
    after = 0;
  }

  addEventListener("offline", () => stream && stream.abort());
  document.addEventListener("visibilitychange", () => document.hidden && stream && stream.abort());
  outbox().forEach(view.queued);
  listen();
  flush();
  const file = async (seq) => URL.createObjectURL(await (await call(`files/${seq}`, {})).blob());
  const say = (text, choice) => {
    const said = { id: crypto.getRandomValues(new Uint32Array(3)).join("-"), text, choice };
    save("outbox", [...outbox(), said]);
    view.queued(said);
    flush();
  };
  return { say, file };
}
