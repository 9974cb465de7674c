// Puts a Quality button beside Settings. Label Studio has no hook for it, and redraws its header.
(() => {
  "use strict";

  const { root, leads } = JSON.parse(document.getElementById("crowdqc-frame").textContent);

  function place() {
    const project = Number(location.pathname.match(/\/projects\/(\d+)\/data/)?.[1]);
    const address = `${root}projects/${project}/quality/`;
    const settings = document.querySelector(`.lsf-menu-header a[href$="/projects/${project}/settings"]`);
    const button = document.getElementById("crowdqc-quality");
    const wanted = settings && leads.includes(project);
    if (wanted && button?.nextElementSibling === settings && button.pathname === address) return;
    button?.remove();
    if (!wanted) return;
    const link = document.createElement("a");
    Object.assign(link, { id: "crowdqc-quality", className: settings.className, href: address, textContent: "Quality" });
    link.dataset.external = "true";
    settings.before(link);
  }

  new MutationObserver(place).observe(document.body, { childList: true, subtree: true });
})();
