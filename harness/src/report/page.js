// Shows the findings that the page holds as data: sorted, filtered, and a screenful at a time. It only ever sets text.

/** @typedef {{ id: string, signature: string, known: boolean }} Member */
/** @typedef {{ name: string, description: string, upstream: string | null, is_only_like: boolean }} Catalogued */
/**
 * @typedef {object} Card
 * @property {string} id
 * @property {string} title
 * @property {number} priority
 * @property {string} state
 * @property {string} standing
 * @property {string} kind
 * @property {string} verdict
 * @property {string} signature
 * @property {string} detail
 * @property {number} hits
 * @property {string} found
 * @property {string} origin
 * @property {string} [seed]
 * @property {string[]} [mutations]
 * @property {string | null} form
 * @property {boolean} reduced
 * @property {boolean} known
 * @property {string | null} link
 * @property {string | null} url
 * @property {string | null} explorer
 * @property {Catalogued | null} catalogue
 * @property {string | null} reason
 * @property {string} report
 * @property {Member[]} members
 * @property {string[]} shaders
 */

const AT_ONCE = 50;

/** @param {string} id */
const control = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @type {Card[]} */
const cards = JSON.parse(control("cards").textContent ?? "[]");

/** What each filter goes by. @type {Record<string, (card: Card) => string>} */
const facets = {
  priority: (card) => String(card.priority),
  verdict: (card) => card.verdict,
  state: (card) => (card.state === "open" && card.known ? "known" : card.state),
  kind: (card) => card.kind,
};

/** The cards come by priority, and sorting keeps that order among equals. @type {Record<string, (a: Card, b: Card) => number>} */
const orders = {
  priority: () => 0,
  hits: (a, b) => b.hits - a.hits,
  newest: (a, b) => Number(b.found > a.found) - Number(b.found < a.found),
  title: (a, b) => Number(a.title > b.title) - Number(a.title < b.title),
};

/** @type {Record<string, string>} */
const asides = { disagreement: "tools disagree, which does not count", "own-fault": "a bug in hlslsmith" };

const searched = cards.map((card) =>
  [card.title, card.detail, ...card.shaders, ...card.members.flatMap((it) => [it.id, it.signature])]
    .join("\n")
    .toLowerCase(),
);

/** @type {Card[]} */
let matching = [];

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), className ? { className } : {});
  made.append(...children);
  return made;
}

/**
 * @param {string} text
 * @param {string | null} address
 */
function link(text, address) {
  return address && /^(https?:\/\/|#)/.test(address) ? Object.assign(element("a", "", text), { href: address }) : text;
}

/**
 * A part that is only made when it is first opened.
 * @param {string} summary
 * @param {() => Node[]} contents
 */
function folded(summary, contents) {
  const details = element("details", "", element("summary", "", summary));
  details.addEventListener("toggle", () => details.append(...contents()), { once: true });
  return details;
}

/** @param {string} text */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page that is served without TLS has no clipboard of its own.
    const field = document.body.appendChild(Object.assign(document.createElement("textarea"), { value: text }));
    field.select();
    const isCopied = document.execCommand("copy");
    field.remove();
    return isCopied;
  }
}

/** @param {Card} card */
function facts(card) {
  const { catalogue } = card;
  const parts = [
    element("span", `tag ${card.verdict}`, card.verdict),
    card.kind,
    `${card.hits} ${card.hits === 1 ? "hit" : "hits"}`,
    element("b", "", link(facets.state(card), card.url ?? card.link)),
    asides[card.standing],
    card.origin === "probe" && "probes only",
    card.form && card.form !== "well-formed" && `${card.form} shader`,
    card.seed &&
      (card.mutations?.length ? `mutant of ${card.seed} (${card.mutations.join(", ")})` : `in the seed ${card.seed}`),
    !card.reduced && "not reduced",
    catalogue && link(`in our catalogue as ${catalogue.name}`, catalogue.upstream),
    card.found.slice(0, 10),
    link(card.id, `#${card.id}`),
    card.explorer && link("Compiler Explorer", card.explorer),
  ];
  return element("p", "facts", ...parts.flatMap((part) => (part ? [" · ", part] : [])).slice(1));
}

/** @param {Card} card */
function article(card) {
  const button = element("button", "", "Copy report");
  button.addEventListener("click", async () => {
    button.textContent = (await copy(card.report)) ? "Copied" : "Not copied";
  });
  const title = card.title.split("`").map((part, at) => (at % 2 ? element("code", "", part) : part));
  const others = () =>
    card.members
      .slice(1)
      .flatMap((member, at) => [
        element("h4", "", member.signature + (member.known ? " (known)" : "")),
        element("pre", "", card.shaders[at + 1]),
      ]);
  return element(
    "article",
    card.verdict,
    element("header", "", element("span", "priority", `P${card.priority}`), element("h3", "", ...title), button),
    facts(card),
    element("p", "detail", card.detail || card.signature),
    element("pre", "", card.shaders[0]),
    folded("Report", () => [element("pre", "", card.report)]),
    ...(card.members.length > 1
      ? [folded(`${card.members.length - 1} more in this group: ${card.reason}`, others)]
      : []),
  );
}

function showMore() {
  const list = control("list");
  list.append(...matching.slice(list.childElementCount, list.childElementCount + AT_ONCE).map(article));
  control("more").hidden = list.childElementCount === matching.length;
}

function show() {
  const words = control("search").value.toLowerCase().split(/\s+/);
  const chosen = Object.entries(facets).filter(([name]) => control(name).value);
  matching = cards
    .filter(
      (card, at) =>
        chosen.every(([name, of]) => of(card) === control(name).value) &&
        words.every((word) => searched[at].includes(word)),
    )
    .sort(orders[control("order").value]);
  control("count").textContent = `${matching.length} of ${cards.length}`;
  control("list").replaceChildren();
  showMore();
}

function follow() {
  control("search").value = location.hash.slice(1);
  show();
  scrollTo(0, 0);
}

for (const name of ["verdict", "state", "kind"]) {
  control(name).append(...[...new Set(cards.map(facets[name]))].sort().map((value) => new Option(value)));
}
control("controls").addEventListener("input", show);
control("more").addEventListener("click", showMore);
addEventListener("hashchange", follow);
follow();
