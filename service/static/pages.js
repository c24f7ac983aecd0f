// The pages are complete without this script. It adds dropping a list, the buttons, and live updates.

const REFRESH_MS = 1500;

function report(problem) {
  Object.assign(document.getElementById("problem"), { textContent: problem, hidden: false });
}

async function post(path, body) {
  try {
    // From the origin, because fetch refuses an address that inherits credentials from the page's own.
    const reply = await fetch(location.origin + path, { method: "POST", body });
    const answer = await reply.json();
    if (reply.ok) location.assign(`/jobs/${answer.id}`);
    else report(answer.detail);
  } catch {
    report("The service does not answer.");
  }
}

async function upload(form) {
  const [file] = form.file.files;
  const { maxMb } = form.file.dataset;
  const fields = new FormData(form);
  if (!file) return;
  form.classList.add("busy");
  if (file.size > maxMb * 1e6) report(`${file.name} is larger than the limit of ${maxMb} MB.`);
  else if (!fields.has("stages")) report("Tick at least one stage.");
  else await post("/api/jobs/enrich", fields);
  form.classList.remove("busy");
  form.file.value = "";
}

async function refresh() {
  const reply = document.hidden ? null : await fetch(location.origin + location.pathname + location.search).catch(() => null);
  if (reply?.ok) {
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (page.getElementById("rows") && !document.getElementById("rows")) return location.reload();
    const tab = document.querySelector(".tabs input:checked");
    if (tab) page.getElementById(tab.id)?.click();
    for (const part of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(part.id);
      if (fresh && !fresh.isEqualNode(part)) part.replaceWith(fresh);
    }
  }
  keepLive();
}

function keepLive() {
  if (document.querySelector("[data-live]")) setTimeout(refresh, REFRESH_MS);
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.post) post(target.dataset.post);
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("#upload [type=file]")) upload(target.form);
  if (target.matches(".filters select")) target.form.requestSubmit();
});

for (const photo of document.querySelectorAll(".photos img")) {
  const hide = () => (photo.hidden = true);
  if (photo.complete && !photo.naturalWidth) hide();
  photo.addEventListener("error", hide);
}

keepLive();
