// An annotator's view of a controlled project: straight to the stream, and a clear notice where
// Label Studio would say "No more tasks" or show an error.
(() => {
  const { root, labels } = JSON.parse(document.getElementById("crowdqc-frame").textContent);
  const TITLES = {
    PAUSED: "Your work is paused",
    BUDGET: "The budget is spent",
    LIMIT: "You have reached your limit",
    DAILY_LIMIT: "That is all for today",
    RESERVED: "The last tasks are reserved",
    WAIT: "No task just now",
    FINISHED: "All done",
    EXPIRED: "This task has expired",
  };
  const RETRY_MS = { WAIT: 3000, RESERVED: 15000, PAUSED: 30000, FINISHED: 30000 };
  let streamed = null;
  const send = window.fetch.bind(window);

  function project() {
    const id = Number(location.pathname.slice(root.length).match(/^projects\/(\d+)/)?.[1]);
    return labels.includes(id) ? id : null;
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function show(title, ...content) {
    document.querySelector(".cq-notice")?.remove();
    const heading = element("h1", { id: "cq-notice-title" }, title);
    const dialog = element("dialog", { className: "cq-notice" }, heading, ...content);
    dialog.setAttribute("aria-labelledby", heading.id);
    dialog.addEventListener("cancel", (event) => event.preventDefault());
    // The editor's hotkeys listen on the whole document.
    dialog.addEventListener("keydown", (event) => event.stopPropagation());
    document.body.append(dialog);
    dialog.showModal();
    return dialog;
  }

  function appeal(context) {
    if (context.appeal === "kept") {
      return element("p", {}, `A lead has read your appeal and kept the pause. ${context.reply}`);
    }
    const waiting = element("p", {}, "Your appeal has been sent to the project's leads.");
    if (context.appeal === "open") return waiting;
    const text = element("textarea", { id: "cq-appeal", required: true, maxLength: 2000, rows: 3 });
    const label = element("label", { htmlFor: text.id }, "If you think this is a mistake, say why:");
    const problem = element("p", { role: "alert" });
    const form = element("form", {}, label, text, problem, element("button", {}, "Send appeal"));
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      const reply = await send(`${root}api/crowdqc/projects/${project()}/appeal/`, {
        method: "POST",
        headers: { "Content-Type": "application/json", "X-CSRFToken": context.csrf },
        body: JSON.stringify({ text: text.value }),
      });
      if (reply.ok) form.replaceWith(waiting);
      else problem.textContent = (await reply.json()).detail;
    });
    return form;
  }

  function showRefusal({ detail, display_context: context }) {
    const links = element(
      "nav",
      {},
      element("a", { href: `${root}projects/` }, "Back to projects"),
      element("a", { href: `${root}projects/${project()}/standing/` }, "Your standing"),
    );
    const extra = context.reason === "PAUSED" ? [appeal(context)] : [];
    show(TITLES[context.reason], element("p", {}, detail), ...extra, links);
    waitForWork(context.reason);
  }

  function waitForWork(reason) {
    if (!RETRY_MS[reason]) return;
    setTimeout(async () => {
      // Asking reserves a task, which a tab that nobody is looking at should not do.
      if (document.hidden) return waitForWork(reason);
      const reply = await send(`${root}api/projects/${project()}/next/?quiet=1`).catch(() => null);
      const body = await reply?.json().catch(() => null);
      const now = body?.display_context?.reason;
      if (body?.id) location.reload();
      else if (now && now !== reason) showRefusal(body);
      else waitForWork(reason);
    }, RETRY_MS[reason]);
  }

  function showPractice({ passed, answer, why }) {
    const next = element("button", {}, "Continue");
    const title = passed ? "Practice: right" : "Practice: not quite";
    const dialog = show(title, element("p", {}, `The answer is ${answer}.`), element("p", {}, why), next);
    return new Promise((done) => next.addEventListener("click", () => done(dialog.remove())));
  }

  window.fetch = async (resource, options) => {
    const url = new URL(resource.url ?? resource, location.href);
    if (!project() || !/\/api\/(dm\/actions|tasks\/\d|annotations\/|drafts\/)/.test(url.pathname)) {
      return send(resource, options);
    }
    url.searchParams.set("quiet", "1");
    const response = await send(resource.url ? resource : url, options);
    const body = await response.clone().json().catch(() => null);
    if (body?.practice) await showPractice(body.practice);
    if (!TITLES[body?.display_context?.reason]) return response;
    showRefusal(body);
    // Never settled, so that Label Studio shows nothing of its own behind the notice.
    return new Promise(() => {});
  };

  function keepToStream() {
    const id = project();
    document.documentElement.classList.toggle("cq-annotator", Boolean(id));
    const streaming = new URLSearchParams(location.search).get("labeling") === "1";
    if (id && !streaming && !location.pathname.endsWith("/standing/")) {
      // Label Studio leaves the stream for the grid, which an annotator does not have.
      location.replace(`${root}projects/${id === streamed ? "" : `${id}/data?labeling=1`}`);
    }
    streamed = streaming ? id : null;
  }

  function swapLeadButtons() {
    if (location.pathname === root) {
      const buttons = [...document.querySelectorAll("button")];
      buttons.find((button) => button.textContent === "Invite Members")?.style.setProperty("display", "none");
    }
    const settings = document.querySelector('.cq-annotator a[href$="/settings"]');
    if (settings && !settings.parentElement.querySelector(".cq-standing")) {
      const link = { className: settings.className, href: `${root}projects/${project()}/standing/` };
      const standing = element("a", link, "Your standing");
      standing.classList.add("cq-standing");
      settings.before(standing);
    }
  }

  // Label Studio moves between its pages without asking the server.
  for (const name of ["pushState", "replaceState"]) {
    const original = history[name].bind(history);
    history[name] = (...args) => {
      original(...args);
      keepToStream();
    };
  }
  addEventListener("popstate", keepToStream);
  keepToStream();
  setInterval(swapLeadButtons, 250);
})();
