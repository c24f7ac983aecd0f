// Every change goes through the jobs API, and every sentence comes from the server.

const REFRESH_MS = 1500;
const droppedFiles = new WeakMap(); // by the form that previews it: the server keeps nothing until that is confirmed

const parsed = (html) => new DOMParser().parseFromString(html, "text/html");

async function request(path, options) {
  // From the origin, because fetch refuses an address that inherits credentials from the page's own.
  const reply = await fetch(location.origin + path, options).catch(() => null);
  document.getElementById("offline").hidden = reply !== null;
  return reply;
}

function report(form, problem) {
  const notice = Object.assign(document.createElement("p"), { className: "notice bad problem", role: "alert", textContent: problem });
  const host = form.matches(".actions *") ? form.closest(".actions") : form;
  host.querySelector(".problem")?.remove();
  host.append(notice);
}

function fieldsOf(form, submitter) {
  const fields = new FormData(form, submitter);
  if (droppedFiles.has(form)) fields.set("file", droppedFiles.get(form));
  return fields;
}

async function whileBusy(form, work) {
  form.ariaBusy = true;
  try {
    return await work();
  } finally {
    form.ariaBusy = null;
  }
}

async function callApi(form, submitter) {
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const { api, then } = (form.querySelector(":checked[data-api]") ?? form).dataset;
  const [method, path] = api.split(" ");
  const reply = await whileBusy(form, () => request(path, { method, body: fieldsOf(form, submitter) }));
  if (!reply) return;
  const answer = await reply.json().catch(() => ({}));
  if (!reply.ok) return report(form, answer.detail ?? reply.statusText);
  if (droppedFiles.has(form) && form.parentNode.childElementCount > 1) form.remove(); // other files are waiting
  else if (then) location.assign(then.replace("{id}", answer.id));
  else if (form.dataset.updates) await refresh(form.dataset.updates);
  else location.reload();
}

async function preview(form) {
  const reply = await whileBusy(form, () => request("/preview", { method: "POST", body: fieldsOf(form) }));
  const fresh = reply && parsed(await reply.text()).querySelector("form.preview");
  if (!fresh) return reply && report(form, reply.statusText);
  for (const [place, details] of form.querySelectorAll("details").entries()) {
    fresh.querySelectorAll("details")[place]?.toggleAttribute("open", details.open);
  }
  for (const input of form.querySelectorAll("input[id]")) fresh.querySelector(`#${input.id}`).checked = input.checked;
  const focused = form.contains(document.activeElement) && document.activeElement.id;
  droppedFiles.set(fresh, droppedFiles.get(form));
  form.replaceWith(fresh);
  if (focused) fresh.querySelector(`#${focused}`)?.focus();
}

async function drop(input) {
  const forms = [...input.files].flatMap((file) => {
    if (file.size > input.dataset.maxMb * 1e6) return report(input.form, input.dataset.tooLarge.replace("{name}", () => file.name)) ?? [];
    const form = document.getElementById("reading").content.firstElementChild.cloneNode(true);
    form.querySelector("h2").textContent = file.name;
    droppedFiles.set(form, file);
    return form;
  });
  input.value = "";
  document.getElementById("previews").append(...forms);
  forms[0]?.scrollIntoView();
  for (const form of forms) await preview(form);
  document.querySelector("form.preview")?.scrollIntoView();
}

// Changes only what differs, so that scrolling, focus, open menus and what is being typed all stay as they are.
function update(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (node.nodeType !== Node.ELEMENT_NODE || node.nodeName !== fresh.nodeName) return node.replaceWith(fresh);
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open" || name === "aria-busy") continue;
    if (!fresh.hasAttribute(name)) node.removeAttribute(name);
    else if (node.getAttribute(name) !== fresh.getAttribute(name)) node.setAttribute(name, fresh.getAttribute(name));
  }
  const children = [...node.childNodes].filter((child) => !child.matches?.(".problem"));
  const freshChildren = [...fresh.childNodes];
  freshChildren.forEach((child, place) => (children[place] ? update(children[place], child) : node.append(child)));
  children.slice(freshChildren.length).forEach((child) => child.remove());
}

async function refresh(parts) {
  const reply = await request(location.pathname + location.search, { headers: { accept: "text/html" } });
  if (reply?.status >= 400 && reply.status <= 500) return location.reload(); // to show why; a proxy's 502 will pass
  const page = parsed(reply?.ok ? await reply.text().catch(() => "") : "");
  for (const part of document.querySelectorAll(parts)) {
    const fresh = page.getElementById(part.id);
    if (fresh) update(part, fresh);
  }
}

async function keepLive() {
  while (document.querySelector("[data-live]")) {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    if (!document.hidden) await refresh("[data-live]");
  }
}

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.api) return;
  event.preventDefault();
  callApi(event.target, event.submitter);
});

document.addEventListener("change", ({ target }) => {
  if (target.name === "stages" && !target.form.querySelector("[name=stages]:checked")) target.checked = true; // the last stays
  else if (target.matches(".drop input")) drop(target);
  else if (target.matches(".preview *")) preview(target.form);
  else if (target.matches("[data-submits]")) target.form.requestSubmit();
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-discard]")) target.form.remove();
  for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(target);
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") document.querySelector("details.menu[open]")?.removeAttribute("open");
});

for (const photo of document.querySelectorAll(".photos img")) {
  const hide = () => (photo.hidden = true);
  if (photo.complete && !photo.naturalWidth) hide();
  photo.addEventListener("error", hide);
}

keepLive();
