// Each language's file is whole, and the page puts its texts together rightly.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { firstAvailable, sentences, t, useTexts } from "../../../server/web/view/language.js";
import {
  describeForecast,
  describeForecasts,
  describeProblem,
  formatTimeLeft,
  shownName,
} from "../../../server/web/view/words.js";

const WEB = new URL("../../../server/web/", import.meta.url);
const ENGLISH = readLanguage("en");
const ADJECTIVES = Object.keys(ENGLISH).filter((key) => key.startsWith("madeUp.adjective."));
const ANIMALS = Object.keys(ENGLISH).filter((key) => key.startsWith("madeUp.animal."));

function readLanguage(code) {
  return JSON.parse(readFileSync(new URL(`locales/${code}.json`, WEB), "utf8"));
}

function formsOf(text) {
  return typeof text === "string" ? { other: text } : text;
}

function placeholdersIn(form) {
  return [...new Set(form.match(/\{[^}]*\}?|\}/g))].sort();
}

/** Whether a plural category stands for so few numbers, as English "one" does, that its form may spell them out. */
function isOneNumber(rules, category) {
  const numbers = Array.from({ length: 200 }, (_, index) => index + 1);
  return category !== "other" && numbers.filter((number) => rules.select(number) === category).length <= 1;
}

function faultsInText(text, english, rules) {
  const faults = [];
  const wanted = placeholdersIn(formsOf(english).other);
  const forms = formsOf(text);
  // A text with a count may have plural forms even if its English needs none.
  if (typeof english !== "string" || typeof text !== "string") {
    const categories = wanted.includes("{count}") ? rules.resolvedOptions().pluralCategories : ["other"];
    if (Object.keys(forms).sort().join() !== [...categories].sort().join()) {
      faults.push(`needs the forms ${categories.join(", ")}`);
    }
  }
  for (const [category, form] of Object.entries(forms)) {
    const mayLackCount = (name) => name !== "{count}" || !isOneNumber(rules, category);
    if (!form.trim()) {
      faults.push("is empty");
    } else if (placeholdersIn(form).filter(mayLackCount).join() !== wanted.filter(mayLackCount).join()) {
      faults.push(`needs exactly the placeholders ${wanted.join(" ") || "(none)"}`);
    }
  }
  return faults;
}

/** Every adjective must have the form that each animal asks for, and no two names may come out the same. */
function faultsInMadeUpNames(texts, code) {
  useTexts(texts, code);
  const faults = new Set();
  const names = new Set();
  for (const animal of ANIMALS) {
    const [placeholder, ...others] = placeholdersIn(texts[animal]);
    if (!placeholder || others.length > 0) {
      faults.add(`${animal} needs one placeholder`);
      continue;
    }
    for (const adjective of ADJECTIVES) {
      const name = shownName(`${adjective.split(".")[2]} ${animal.split(".")[2]}`);
      if (typeof texts[adjective] !== "string" && !texts[adjective][placeholder.slice(1, -1)]) {
        faults.add(`${adjective} lacks the form ${placeholder}`);
      } else if (names.has(name)) {
        faults.add(`two made-up names are both ${name}`);
      }
      names.add(name);
    }
  }
  return [...faults];
}

function faultsInLanguage(texts, code) {
  const missing = Object.keys(ENGLISH).filter((key) => !(key in texts));
  const unknown = Object.keys(texts).filter((key) => !(key in ENGLISH));
  const faults = [...missing.map((key) => `${key} is missing`), ...unknown.map((key) => `${key} is not in en.json`)];
  if (faults.length > 0) {
    return faults;
  }
  const rules = new Intl.PluralRules(code);
  for (const key of Object.keys(ENGLISH).filter((each) => !each.startsWith("madeUp."))) {
    faults.push(...faultsInText(texts[key], ENGLISH[key], rules).map((fault) => `${key} ${fault}`));
  }
  if (!["ltr", "rtl"].includes(texts["language.direction"])) {
    faults.push("language.direction must be ltr or rtl");
  }
  // The server writes the name into a list in an attribute of index.html.
  if (/[",=&<>]/.test(texts["language.name"])) {
    faults.push('language.name may have none of " , = & < >');
  }
  return [...faults, ...faultsInMadeUpNames(texts, code)];
}

for (const file of readdirSync(new URL("locales/", WEB))) {
  test(`${file} has every key, placeholder and plural form`, () => {
    const code = file.replace(/\.json$/, "");
    assert.deepEqual(Intl.PluralRules.supportedLocalesOf(code), [code], "the file's name is no language's code");
    assert.deepEqual(faultsInLanguage(readLanguage(code), code), []);
  });
}

test("each kind of fault in a language is found", () => {
  const { "button.join": _, ...withoutJoin } = ENGLISH;
  for (const [texts, code, fault] of [
    [withoutJoin, "en", "button.join is missing"],
    [{ ...ENGLISH, extra: "x" }, "en", "extra is not in en.json"],
    [{ ...ENGLISH, "button.join": " " }, "en", "button.join is empty"],
    [{ ...ENGLISH, "account.hello": "Hi, {nom}" }, "en", "account.hello needs exactly the placeholders {name}"],
    [{ ...ENGLISH, "selfPlay.games": "{count} games" }, "en", "selfPlay.games needs the forms one, other"],
    [ENGLISH, "ru", "selfPlay.games needs the forms one, few, many, other"],
    // In Russian, "one" is also the form for 21.
    [ENGLISH, "ru", "bot.remembers needs exactly the placeholders {count}"],
    [{ ...ENGLISH, "madeUp.animal.Owl": "Owl" }, "en", "madeUp.animal.Owl needs one placeholder"],
    [{ ...ENGLISH, "madeUp.adjective.Wise": { m: "x" } }, "en", "madeUp.adjective.Wise lacks the form {adjective}"],
    [{ ...ENGLISH, "madeUp.adjective.Wise": "Brave" }, "en", "two made-up names are both Brave Owl"],
  ]) {
    assert.ok(faultsInLanguage(texts, code).includes(fault), fault);
  }
});

test("the page uses every key, whole or by a beginning that it completes", () => {
  const modules = readdirSync(WEB, { recursive: true }).filter((file) => file.endsWith(".js"));
  const source = modules.map((file) => readFileSync(new URL(file, WEB), "utf8")).join("\n");
  const beginnings = [...source.matchAll(/`([\w.]+\.)\$\{/g)].map((match) => match[1]);
  const isUsed = (key) => source.includes(`"${key}"`) || beginnings.some((beginning) => key.startsWith(beginning));
  assert.deepEqual(
    Object.keys(ENGLISH).filter((key) => !isUsed(key)),
    ["language.name"],
    "only the server reads this one",
  );
});

test("the first wanted language that the page has is picked, whatever its region", () => {
  const available = ["en", "pt", "pt-PT", "zh"];
  assert.equal(firstAvailable(["", "nl", "pt-BR", "en"], available), "pt");
  assert.equal(firstAvailable(["PT-pt"], available), "pt-PT");
  assert.equal(firstAvailable(["zh-Hans-CN"], available), "zh");
  assert.equal(firstAvailable(["nl", "../en"], available), undefined);
});

test("plurals, numbers and times are the language's own", () => {
  useTexts({ rounds: { one: "{count} раунд", few: "{count} раунда", many: "{count} раундов" } }, "ru");
  const counted = [21, 3, 10_000].map((count) => t("rounds", { count }));
  assert.deepEqual(counted, ["21 раунд", "3 раунда", "10\u00a0000 раундов"]);
  assert.equal(formatTimeLeft(5 * 3_600_000), "5 часов");
});

test("a name is isolated wherever it or its sentence runs from right to left, and is never expanded", () => {
  useTexts(ENGLISH, "en");
  assert.equal(t("account.hello", { name: "{name} $&" }), "Hello, {name} $&!");
  assert.equal(t("account.hello", { name: "نور" }), "Hello, \u2068نور\u2069!");
  useTexts({ ...ENGLISH, "language.direction": "rtl" }, "ar");
  assert.equal(t("account.hello", { name: "Ada" }), "Hello, \u2068Ada\u2069!");
});

test("a made-up name takes its language's order and agreement, and any other name stays", () => {
  const spanish = {
    "madeUp.adjective.Proud": { m: "Orgulloso", f: "Orgullosa" },
    "madeUp.adjective.Brave": "Valiente",
    "madeUp.animal.Otter": "Nutria {f}",
    "madeUp.animal.Wolf": "Lobo {m}",
    "name.guest": "Invitado",
  };
  useTexts({ ...ENGLISH, ...spanish }, "es");
  const names = ["Proud Otter", "Proud Wolf 2", "Brave Otter", "Guest", "Proud Ada"].map(shownName);
  assert.deepEqual(names, ["Nutria Orgullosa", "Lobo Orgulloso 2", "Nutria Valiente", "Invitado", "Proud Ada"]);
});

test("an error is never told in the words of the server or the browser", () => {
  useTexts(ENGLISH, "en");
  for (const facts of [{ reason: "BUSY" }, { reason: "NEW_REASON" }, { reason: "INVALID_FIELD", field: "x" }, {}]) {
    const { title, advice } = describeProblem(Object.assign(new Error("their words"), facts));
    assert.doesNotMatch(`${title} ${advice}`, /their words|\{|error\./i);
  }
});

test("the limit on self-play has one heading, whether a run meets it before or after its start", () => {
  useTexts(ENGLISH, "en");
  for (const facts of [{ reason: "OVER_LIMIT", field: "duration" }, { reason: "SELF_PLAY_TIME_LIMIT" }]) {
    assert.equal(describeProblem(facts).title, "Time is up");
  }
});

test("a space parts two sentences, unless the first ends in a full-width stop", () => {
  assert.equal(sentences("One.", false, "", "Two!", undefined), "One. Two!");
  assert.equal(sentences("一。", "二！", "三？", "四。"), "一。二！三？四。");
});

test("a round's forecast names the throw that was expected, or says that there was none", () => {
  useTexts(ENGLISH, "en");
  assert.equal(describeForecast({ forecast: "spock" }), "The robot expected Spock.");
  assert.equal(describeForecast({}), "The robot threw at random.");
});

test("a match's forecasts stand beside the chance of its game", () => {
  useTexts(ENGLISH, "en");
  for (const [made, right, variant, words] of [
    [20, 12, "classic", "It guessed right 12 times out of 20 (60%). Chance would give 1 in 3 (33%)."],
    [3, 1, "lizard_spock", "It guessed right 1 time out of 3 (33%). Chance would give 1 in 5 (20%)."],
    [1, 0, undefined, "It guessed right 0 times out of 1 (0%). Chance would give 1 in 3 (33%)."],
    [0, 0, "classic", "It made no guess in this match, and threw only at random."],
  ]) {
    assert.equal(describeForecasts({ made, right }, variant), words);
  }
});
