// Keys, previews, and moving between the Quality pages without reloading Label Studio's shell.
(() => {
  "use strict";

  const POLL_MS = 1000;
  const MESSAGE_BEATS = 10;
  const CONTROLS = "a, summary, select, input:not([type=radio])";
  const STATE = / (value|checked)="[^"]*"/g;
  const page = () => document.getElementById("cq-page");
  const isLive = (root) => Boolean(root?.hasAttribute("data-cq-live"));
  const home = location.pathname.replace(/(\/quality\/).*/, "$1");
  let latest = 0;
  let polls = 0;
  let edited = false;
  let saving = false;

  async function load(url, options) {
    const reply = await fetch(url, options);
    const html = new DOMParser().parseFromString(await reply.text(), "text/html");
    return { url: reply.url, fresh: html.getElementById("cq-page") };
  }

  function swap(fresh, inPlace) {
    const { scrollTop } = page();
    const focused = [...page().querySelectorAll(CONTROLS)].indexOf(document.activeElement);
    const name = document.activeElement.cloneNode().outerHTML;
    page().querySelectorAll("canvas").forEach((canvas) => window.Chart?.getChart(canvas)?.destroy());
    page().replaceWith(fresh);
    edited = false;
    document.dispatchEvent(new Event("cq:draw"));
    if (inPlace) fresh.scrollTop = scrollTop;
    // Never a button that posts: after a swap it may be about another person or task.
    const same = inPlace && fresh.querySelectorAll(CONTROLS)[focused];
    const kept = same && same.cloneNode().outerHTML.replace(STATE, "") === name.replace(STATE, "");
    (kept ? same : fresh.querySelector("h1")).focus({ preventScroll: true });
  }

  function complain(text) {
    const notice = Object.assign(document.createElement("p"), { className: "cq-notice cq-error", role: "alert" });
    notice.textContent = text;
    page().querySelector(".cq-messages").replaceChildren(notice);
  }

  async function visit(address, { options, remember = true, inPlace = false } = {}) {
    const turn = ++latest;
    polls = 0;
    page().setAttribute("aria-busy", "true");
    const { url, fresh } = await load(address, options).catch(() => ({}));
    if (turn !== latest) return;
    page().removeAttribute("aria-busy");
    if (options) {
      // A refused form stays as it was typed.
      const refusal = fresh ? fresh.querySelector(".cq-error")?.textContent : "That was not saved. Reload the page and try again.";
      if (refusal) return complain(refusal);
    }
    if (!isLive(fresh)) return location.assign(url ?? address);
    const stays = new URL(url).pathname === location.pathname;
    if (remember && url !== location.href) history.pushState(null, "", url);
    // After saving a form far down the page, the lead stays there and the message floats.
    swap(fresh, inPlace && stays);
  }

  // Label Studio's shell takes over links and the Back button, and knows nothing of these pages.
  addEventListener("click", (event) => {
    event.target.closest?.(".cq-messages > *")?.remove();
    const link = event.target.closest?.("a[href]");
    if (!link) return;
    event.stopPropagation();
    const plain = !(event.metaKey || event.ctrlKey || event.shiftKey || link.target || link.hash || link.hasAttribute("download"));
    if (plain && isLive(page()) && link.origin === location.origin && link.pathname.startsWith(home)) {
      event.preventDefault();
      visit(link.href);
    }
  }, true);

  addEventListener("popstate", (event) => {
    event.stopImmediatePropagation();
    if (!location.hash) visit(location.href, { remember: false });
  });

  addEventListener("submit", async (event) => {
    const form = event.target;
    if (!isLive(form.closest("#cq-page"))) return;
    event.preventDefault();
    // By attribute, because a field named "action" or "method" hides the form's own property.
    const address = new URL(form.getAttribute("action") ?? "", location.href);
    const body = new FormData(form, event.submitter);
    if (form.getAttribute("method") !== "post") {
      address.search = new URLSearchParams(body);
      return visit(address, { inPlace: true });
    }
    if (saving) return;
    saving = true;
    await visit(address, { options: { method: "POST", body }, inPlace: true }).finally(() => (saving = false));
  });

  addEventListener("input", () => (edited = true));

  addEventListener("change", async ({ target }) => {
    if (target.dataset.layer) {
      page().querySelectorAll("[data-layer-of]").forEach((layer) => {
        layer.hidden = layer.dataset.layerOf !== target.dataset.layer;
      });
    }
    if (target.form?.hasAttribute("data-cq-instant")) target.form.requestSubmit();
    const part = target.form?.dataset.cqPreview;
    if (!part) return;
    const values = new URLSearchParams(new FormData(target.form));
    values.delete("csrfmiddlewaretoken");
    const { fresh } = await load(`${location.pathname}?${values}`);
    document.getElementById(part)?.replaceChildren(...fresh.querySelector(`#${part}`).childNodes);
  });

  addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (key === "Escape") page()?.querySelector(".cq-messages").replaceChildren();
    if (event.metaKey || event.ctrlKey || event.altKey || event.repeat || !page()) return;
    if (target.matches("textarea, select, audio, video, input:not([type=radio], [type=checkbox])")) return;
    if (key === "Enter" && target.matches("a, button, summary")) return;
    const control = [...page().querySelectorAll("[data-key]")].find((one) => one.dataset.key === key);
    if (!control) return;
    event.preventDefault();
    if (!page().hasAttribute("aria-busy")) control.click();
  });

  // A page that waits for a worker looks again, unless someone is using it.
  const isIdle = () => !edited && getSelection().isCollapsed && !page().matches("[aria-busy], :has(details[open])");
  (async function poll() {
    if (polls === MESSAGE_BEATS) page()?.querySelector(".cq-messages .cq-success")?.remove();
    // Ever less often: after 1, 2, 3 and more beats.
    const due = Number.isInteger(Math.sqrt(8 * ++polls + 1));
    if (due && page()?.querySelector("[data-cq-poll]") && !document.hidden && isIdle()) {
      const turn = latest;
      const { fresh } = await load(location.href).catch(() => ({}));
      if (fresh && turn === latest && isIdle()) {
        fresh.querySelector(".cq-messages").append(...page().querySelector(".cq-messages").children);
        swap(fresh, true);
      }
    }
    setTimeout(poll, POLL_MS);
  })();
})();
