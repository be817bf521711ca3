// The filters live in the page's address, so that Back works and a view can be passed on.

const TYPING_PAUSE_MS = 250;
const form = byId("filters");
const controls = [...form.querySelectorAll("[name]")];

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const pairs = controls.map(({ name }) => [name, given.get(name)]);
  return new URLSearchParams(pairs.filter(([, value]) => value?.trim()));
}

function showView() {
  const filters = readAddress();
  for (const control of controls) {
    const value = filters.get(control.name) ?? "";
    // Setting a date that is being typed would wipe its unfinished parts.
    if (control.value !== value) control.value = value;
  }
  if (byId("period")) byId("period").value = `${filters.get("from") ?? ""}/${filters.get("to") ?? ""}`;
  view = select(filters);
  if (filters.has("q")) view = search(filters.get("q"), view);
  const active = controls.filter(({ name }) => filters.has(name));
  const terms = active.map((control) => `${control.labels[0].firstElementChild.textContent}: ${filters.get(control.name)}`);
  view.description = terms.length ? `${terms.join(" · ")}.` : "";
  view.themes = view.figure.by("theme");
  view.groups = new Map(data.facets.filter((facet) => facet.compared).map((facet) => [facet, view.figure.by(facet.key)]));
  const everyone = counted(countPeople(positions(data.reviews.name)), data.noun);
  byId("showing").textContent = terms.length ? `${number(countPeople(view.reviews))} of ${everyone}. ${view.description}` : "";
  document.body.classList.toggle("filtered", terms.length > 0);
  drawSections();
}

function setUpFilters() {
  let typedIn, timer;
  // What is typed in one field, key by key, is one step of the history.
  const apply = (control) => {
    clearTimeout(timer);
    const pairs = controls.filter(({ value }) => value.trim()).map(({ name, value }) => [name, value]);
    const filters = new URLSearchParams(pairs);
    if (String(filters) === String(readAddress())) return;
    history[control && control === typedIn ? "replaceState" : "pushState"](null, "", `#${filters}`);
    typedIn = control?.matches("input") ? control : null;
    showView();
  };
  form.oninput = ({ target }) => {
    if (target.id === "period") [form.elements.from.value, form.elements.to.value] = target.value.split("/");
    clearTimeout(timer);
    if (target.matches("input")) timer = setTimeout(apply, TYPING_PAUSE_MS, target);
    else apply(target);
  };
  form.onkeydown = ({ key, target }) => key === "Enter" && target.matches("input") ? apply(target) : undefined;
  form.onsubmit = (event) => event.preventDefault();
  byId("clear").onclick = () => {
    for (const control of controls) control.value = "";
    apply();
    form.elements.q.focus();
  };
  onhashchange = () => {
    typedIn = null;
    dialog.close();
    showView();
  };
}

function setUpLinks() {
  // Following the link would take the filters out of the address.
  for (const link of document.querySelectorAll("nav a")) {
    link.onclick = (event) => {
      event.preventDefault();
      const section = Object.assign(byId(link.hash.slice(1)), { tabIndex: -1 });
      section.focus({ preventScroll: true });
      section.scrollIntoView();
    };
  }
  for (const button of document.querySelectorAll("[data-turn]")) button.onclick = () => openChange(button);
}

loadData(byId("data").textContent).then(() => {
  setUpDialog();
  setUpFilters();
  setUpLinks();
  showView();
  if (data.costs.length) drawCosts(byId("cost-figures"));
  document.body.classList.add("ready");
  // So that the first search need not wait for it.
  form.elements.q.onfocus = () => setTimeout(foldEverything);
});
