// The address holds the whole state: each action changes it, and show() draws what it says.
// Text from the service enters the page only as text nodes.

const PAGE_SIZE = 10;
const ALTERNATIVES_SHOWN = 4;

const $ = (selector) => document.querySelector(selector);
const languageNames = new Intl.DisplayNames("en", { type: "language" });
const languageName = (code) => languageNames.of(code);
const currentState = () => Object.fromEntries(new URLSearchParams(location.search));
const withoutBlanks = (values) => new URLSearchParams(Object.entries(values).filter(([, v]) => v));
const address = (changes) => `?${withoutBlanks({ ...currentState(), ...changes })}`;
const forcing = (translation) => address({ translation, page: "" });

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Offsets count code points, where JavaScript's strings count UTF-16 units.
function highlighted(text, spans) {
  const characters = Array.from(text);
  const part = (start, end) => characters.slice(start, end).join("");
  const nodes = [];
  let done = 0;
  for (const [start, end] of spans) {
    nodes.push(part(done, start), element("mark", {}, part(start, end)));
    done = end;
  }
  return [...nodes, part(done)];
}

async function get(path, parameters = {}, signal = undefined) {
  const url = new URL(`${path}?${withoutBlanks(parameters)}`, location.origin + location.pathname);
  const response = await fetch(url, { signal }).catch(() => {
    throw new Error("The service cannot be reached.");
  });
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The service answered with status ${response.status}.`);
}

let service; // the answer of /languages
let pending; // aborts the request whose answer is no longer wanted
let lastDocument; // focus returns to its link

async function show({ moveFocus = false } = {}) {
  const state = currentState();
  pending?.abort();
  const { signal } = (pending = new AbortController());
  $("main").ariaBusy = "true";
  $("#q").value = state.q ?? "";
  document.title = state.q ? `${state.q} – clir search` : "clir search";
  let view;
  try {
    if (!service) drawLanguages((service = await get("languages", {}, signal)));
    $("#lang").value = state.lang ?? "";
    if (state.doc) {
      drawDocument(await get(`documents/${encodeURIComponent(state.doc)}`, {}, signal), state);
      view = "document";
    } else if (state.q) {
      drawResults(await search(state, signal), state);
      view = "results";
    } else {
      view = "welcome";
    }
  } catch (error) {
    if (signal.aborted) return;
    $("#error").textContent = error.message;
    view = "error";
  }
  for (const id of ["welcome", "results", "document", "error"]) $(`#${id}`).hidden = id !== view;
  if (view !== "results") $("#status").textContent = "";
  $("main").ariaBusy = "false";
  if (view === "welcome") $("#q").focus();
  else if (moveFocus) focusOn(view);
  lastDocument = state.doc;
}

function focusOn(view) {
  const link = [...$("#hits").querySelectorAll("a")].find((a) => a.dataset.id === lastDocument);
  if (view === "results" && link) return link.focus();
  scrollTo(0, 0);
  $(view === "document" ? "#document h2" : "#hits").focus({ preventScroll: true });
}

function search({ q, lang, translation, translate, page }, signal) {
  const offset = (Math.max(1, parseInt(page) || 1) - 1) * PAGE_SIZE;
  const parameters = { q, lang, translation, translate, offset, k: PAGE_SIZE, features: true };
  return get("search", parameters, signal);
}

function drawLanguages({ languages, documents, collection_language }) {
  $("#lang").append(...languages.map(({ code }) => new Option(languageName(code), code)));
  const names = languages.map(({ code }) => languageName(code));
  $("#welcome").textContent =
    `Search ${documents.toLocaleString("en")} ${languageName(collection_language)} documents in ` +
    `${new Intl.ListFormat("en", { type: "disjunction" }).format(names)}. ` +
    "Join words with AND, OR and NOT to require or exclude them.";
}

function drawResults(answer, state) {
  const { hits, offset, language } = answer;
  const found = hits.length ? `Results ${offset + 1}–${offset + hits.length}` : "No results";
  const read = languageName(language) + (answer.detected ? " (detected)" : "");
  $("#status").textContent = `${found} · ${read} · ${Math.ceil(answer.timings.total)} ms`;
  drawReading(answer, state);

  const { translated_results } = service.languages.find(({ code }) => code === language);
  $("#translate-choice").hidden = !translated_results;
  $("#translate-choice span").textContent = `Translate the results into ${languageName(language)}`;
  $("#translate").checked = answer.results_language !== service.collection_language;

  $("#hits").start = offset + 1;
  $("#hits").replaceChildren(...hits.map((hit) => drawHit(hit, answer.results_language)));
  const page = offset / PAGE_SIZE + 1;
  $("#previous").hidden = page === 1;
  $("#previous").href = address({ page: page > 2 ? page - 1 : "" });
  $("#next").hidden = !answer.more;
  $("#next").href = address({ page: page + 1 });
}

function drawHit(hit, lang) {
  const title = hit.title ? highlighted(hit.title, hit.title_highlights) : [hit.id];
  const link = element("a", { href: address({ doc: hit.id }) }, ...title);
  link.dataset.id = hit.id;
  const about = [hit.id, `score ${hit.score.toFixed(2)}`, hit.original?.title].filter(Boolean);
  return element("li", {},
    element("h2", { lang }, link),
    element("p", { lang }, ...highlighted(hit.snippet, hit.highlights)),
    element("p", { className: "about" }, about.join(" · ")),
  );
}

function drawReading({ translation, alternatives, untranslated, language }, state) {
  $("#reading").hidden = language === service.collection_language && !state.translation;
  $("#translation").textContent = $("#edited").value = translation;
  $("#automatic").hidden = !state.translation;
  $("#automatic").href = forcing("");
  toggleEditor(false);
  $("#untranslated").hidden = !untranslated.length;
  $("#untranslated span").textContent = untranslated.join(", ");

  const others = alternatives.filter(({ text }) => text && text !== translation);
  $("#alternatives").hidden = !others.length;
  $("#alternatives").replaceChildren(...others.slice(0, ALTERNATIVES_SHOWN).map(drawAlternative));
  $("#features").hidden = !alternatives.length;
  drawFeatures(alternatives, translation);
}

function drawAlternative({ text, predicted_p10 }) {
  const link = element("a", { href: forcing(text) }, text);
  if (predicted_p10 !== null) {
    const hint = { title: "Predicted share of relevant results among the first ten" };
    link.append(" ", element("small", hint, `P@10 ${predicted_p10.toFixed(2)}`));
  }
  return element("li", {}, link);
}

function drawFeatures(alternatives, chosen) {
  const names = [...new Set(alternatives.flatMap(({ features }) => Object.keys(features)))];
  const heads = ["Hypothesis", "Predicted P@10", "Translation score", ...names];
  const cell = (value) => element("td", {}, value?.toFixed(3).replace("-", "−") ?? "–");
  const row = ({ text, predicted_p10, score, features }) =>
    element("tr", { ariaCurrent: text === chosen ? "true" : null },
      element("th", { scope: "row" }, element("a", { href: forcing(text) }, text)),
      ...[predicted_p10, score, ...names.map((name) => features[name])].map(cell),
    );
  $("#features table").replaceChildren(
    element("thead", {}, element("tr", {}, ...heads.map((h) => element("th", { scope: "col" }, h)))),
    element("tbody", {}, ...alternatives.map(row)),
  );
}

function drawDocument({ id, title, text }, state) {
  $("#back").hidden = !state.q;
  $("#back").href = address({ doc: "" });
  $("#document h2").textContent = title || id;
  $("#document .about").textContent = id;
  $("#document .text").textContent = text;
  $("#document h2").lang = $("#document .text").lang = service.collection_language;
  document.title = `${title || id} – clir search`;
}

function toggleEditor(open) {
  $("#editor").hidden = !open;
  $("#edit").ariaExpanded = String(open);
  if (open) $("#edited").focus();
}

function go(url, options) {
  if (new URL(url, location).href !== location.href) history.pushState(null, "", url);
  show(options);
}

$("#search").addEventListener("submit", (event) => {
  event.preventDefault();
  const { translate } = currentState();
  go(`?${withoutBlanks({ q: $("#q").value, lang: $("#lang").value, translate })}`);
});
$("#lang").addEventListener("change", () => $("#q").value && $("#search").requestSubmit());
$("#translate").addEventListener("change", ({ target }) => {
  go(address({ translate: target.checked }));
});
$("#edit").addEventListener("click", () => toggleEditor($("#editor").hidden));
$("#editor").addEventListener("submit", (event) => {
  event.preventDefault();
  go(forcing($("#edited").value), { moveFocus: true });
});
$("main").addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.href, { moveFocus: true });
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, select")) {
    event.preventDefault();
    $("#q").focus();
    $("#q").select();
  } else if (event.key === "Escape" && !$("#editor").hidden) {
    toggleEditor(false);
    $("#edit").focus();
  }
});
addEventListener("popstate", () => show({ moveFocus: true }));
show();
