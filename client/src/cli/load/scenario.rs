//! Reading a scenario file into a [`Plan`].
//!
//! Serde checks the file's shape: its tables, and which keys they have. Each value is then parsed
//! from its spelling by the function that parses the matching flag, so both accept the same forms.

use std::{fmt::Display, ops::Range, path::Path, sync::Arc, time::Duration};

use rps_core::{
    quantity::{parse_u32, parse_u64},
    text::quoted,
};
use serde::{Deserialize, de::IgnoredAny};
use toml::Spanned;

use super::{
    plan::{Kind, MatchSettings, Plan, Stage, Task, Thresholds, Workload},
    tokens::PlayerTokens,
    values,
};
use crate::cli::input::{counts, text_file};

const MAX_WORKLOADS: usize = 100;
const MAX_STAGES: usize = 1000;
const MAX_SEQUENCE_LENGTH: u32 = 100_000;
/// The most games in a `self-play` workload's call. There is a bound because the load generator
/// first plays the games itself, to know the right answer.
const MAX_GAMES: u64 = 1_000_000_000_000;

/// A value that has not been parsed yet, with its position in the file.
type RawValue = Spanned<Scalar>;

/// The types of TOML value that a scenario tells apart. A number's value is not kept, because it is
/// parsed from its spelling.
#[derive(Deserialize)]
#[serde(untagged)]
enum Scalar {
    Text(String),
    Number(#[expect(dead_code, reason = "only the type is of interest")] f64),
    Other(IgnoredAny),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScenarioFile {
    duration: Option<RawValue>,
    rate: Option<RawValue>,
    drain: Option<RawValue>,
    matches: Option<RawValue>,
    connections: Option<RawValue>,
    seed: Option<RawValue>,
    #[serde(default)]
    stage: Vec<Spanned<StageTable>>,
    #[serde(default)]
    workload: Vec<Spanned<WorkloadTable>>,
    thresholds: Option<Spanned<ThresholdsTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under the heading [[stage]]")]
struct StageTable {
    duration: RawValue,
    load: RawValue,
}

/// The keys of every kind of workload. [`Reader::refuse_keys_of_other_kinds`] narrows them down.
#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a table under the heading [[workload]]"
)]
struct WorkloadTable {
    kind: RawValue,
    streams: Option<RawValue>,
    variant: Option<RawValue>,
    rounds: Option<RawValue>,
    think_time: Option<RawValue>,
    bot: Option<RawValue>,
    player_tokens: Option<RawValue>,
    sequences: Option<RawValue>,
    games: Option<RawValue>,
    threads: Option<RawValue>,
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a table under the heading [thresholds]"
)]
struct ThresholdsTable {
    max_p50: Option<RawValue>,
    max_p90: Option<RawValue>,
    max_p95: Option<RawValue>,
    max_p99: Option<RawValue>,
    max_p999: Option<RawValue>,
    max_latency: Option<RawValue>,
    max_error_rate: Option<RawValue>,
    min_rounds_per_second: Option<RawValue>,
}

/// Reads the scenario at `path`. The plan has no stages if the file sets no duration.
pub(crate) fn read(path: &Path) -> Result<Plan, String> {
    let text = text_file::read(path)
        .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    let reader = Reader {
        text: &text,
        folder: path.parent().unwrap_or(Path::new("")),
    };
    reader
        .plan()
        .map_err(|mistake| format!("{}: {mistake}", path.display()))
}

struct Reader<'a> {
    text: &'a str,
    /// The scenario's folder, which the paths in it are relative to.
    folder: &'a Path,
}

impl Reader<'_> {
    fn plan(&self) -> Result<Plan, String> {
        let file = self.deserialize()?;
        let mut plan = Plan {
            rate: self.optional(&file.rate, values::rate)?,
            drain: self
                .optional(&file.drain, values::time)?
                .unwrap_or_default(),
            matches: self.optional(&file.matches, values::matches)?,
            connections: self.optional(&file.connections, values::connections)?,
            seed: self
                .optional(&file.seed, parse_u64)?
                .unwrap_or_else(rand::random),
            stages: self.stages(&file)?,
            workloads: self.workloads(&file)?,
            thresholds: Thresholds::default(),
        };
        if let Some(table) = &file.thresholds {
            plan.thresholds = self.thresholds(table.get_ref())?;
        }
        if !plan.plays_matches() {
            self.refuse_keys_about_matches(&file, &plan.thresholds)?;
        }
        Ok(plan)
    }

    /// Parses the TOML, and then checks its tables and keys.
    fn deserialize(&self) -> Result<ScenarioFile, String> {
        let document = toml::Deserializer::parse(self.text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let hint = match assignment(self.line_at(&span)) {
                Some((_, value)) if !value.contains(['"', '\'']) => {
                    "; anything but a plain number goes in quotes, like \"10s\""
                }
                _ => "",
            };
            let cause = format!("this is not valid TOML: {}{hint}", error.message());
            self.mistake(span, cause)
        })?;
        ScenarioFile::deserialize(document).map_err(|error| {
            // Serde says "field" and "a sequence" where a scenario's author knows "key" and
            // `[[tables]]`, so its message is reworded.
            let cause = error.message().replace(" field `", " key `").replace(
                "a sequence",
                "tables, each under a heading in [[double brackets]]",
            );
            self.mistake(error.span().unwrap_or_default(), cause)
        })
    }

    /// Reads either the `[[stage]]` tables or the key `duration`, which stands for a level load.
    fn stages(&self, file: &ScenarioFile) -> Result<Vec<Stage>, String> {
        if let Some(duration) = &file.duration {
            if !file.stage.is_empty() {
                let cause = "the stages set the duration; give one or the other";
                return Err(self.mistake(duration.span(), cause));
            }
            let duration = self.parse(duration, values::positive_time)?;
            return Ok(Stage::ramp_and_hold(Duration::ZERO, duration));
        }
        self.refuse_excess(&file.stage, MAX_STAGES)?;
        let mut stages = Vec::new();
        for table in &file.stage {
            let table = table.get_ref();
            stages.push(Stage {
                duration: self.parse(&table.duration, values::time)?,
                load: self.parse(&table.load, values::percentage)?,
            });
        }
        if let Some(first) = file.stage.first()
            && stages.iter().all(|stage| stage.duration.is_zero())
        {
            return Err(self.mistake(first.span(), "the stages must last longer than 0"));
        }
        Ok(stages)
    }

    fn workloads(&self, file: &ScenarioFile) -> Result<Vec<Workload>, String> {
        if file.workload.is_empty() {
            return Err("a scenario needs at least one [[workload]]".into());
        }
        self.refuse_excess(&file.workload, MAX_WORKLOADS)?;
        file.workload
            .iter()
            .map(|table| self.workload(table.get_ref(), file.rate.is_some()))
            .collect()
    }

    /// Reads one `[[workload]]` table, with defaults for the keys that it leaves out. `has_rate`
    /// says whether the scenario sets a `rate`, which rules out a `think_time`.
    fn workload(&self, table: &WorkloadTable, has_rate: bool) -> Result<Workload, String> {
        let kind: Kind = self.parse(&table.kind, str::parse)?;
        self.refuse_keys_of_other_kinds(table, kind)?;
        let mut workload = Workload::with_defaults(kind);
        if let Some(streams) = &table.streams {
            self.parse(streams, |text| workload.set_streams(values::streams(text)?))?;
        }
        match &mut workload.task {
            Task::Bot(settings)
            | Task::Pairs(settings)
            | Task::Calls(settings)
            | Task::Tournament(settings)
            | Task::FreeForAll(settings) => self.read_match_settings(table, settings, has_rate)?,
            Task::Enumerate(settings) => {
                if let Some(variant) = &table.variant {
                    settings.variant = self.parse(variant, str::parse)?;
                }
                if let Some(rounds) = &table.rounds {
                    settings.rounds =
                        self.parse(rounds, counts::small_count::<MAX_SEQUENCE_LENGTH>)?;
                }
                if let Some(sequences) = &table.sequences {
                    settings.sequences =
                        self.parse(sequences, |text| counts::count(text, u64::MAX))?;
                }
            }
            Task::SelfPlay(settings) => {
                if let Some(games) = &table.games {
                    settings.games = self.parse(games, |text| counts::count(text, MAX_GAMES))?;
                }
                if let Some(threads) = &table.threads {
                    settings.threads = self.parse(threads, parse_u32)?;
                }
            }
        }
        Ok(workload)
    }

    /// Replaces the defaults in `settings` with the values that `table` has.
    fn read_match_settings(
        &self,
        table: &WorkloadTable,
        settings: &mut MatchSettings,
        has_rate: bool,
    ) -> Result<(), String> {
        if let Some(variant) = &table.variant {
            settings.variant = self.parse(variant, str::parse)?;
        }
        if let Some(rounds) = &table.rounds {
            settings.rounds = self.parse(rounds, values::rounds)?;
        }
        if let Some(think_time) = &table.think_time {
            settings.think_time = self.parse(think_time, values::time)?;
            if has_rate && !settings.think_time.is_zero() {
                let cause = "the rate sets the pace; give one or the other";
                return Err(self.mistake(think_time.span(), cause));
            }
        }
        if let Some(bot) = &table.bot {
            settings.bot = self.spelling(bot)?.to_owned();
        }
        if let Some(path) = &table.player_tokens {
            let tokens = self.parse(path, |path| PlayerTokens::read(&self.folder.join(path)))?;
            settings.player_tokens = Some(Arc::new(tokens));
        }
        Ok(())
    }

    fn thresholds(&self, table: &ThresholdsTable) -> Result<Thresholds, String> {
        Ok(Thresholds {
            max_p50: self.optional(&table.max_p50, values::latency)?,
            max_p90: self.optional(&table.max_p90, values::latency)?,
            max_p95: self.optional(&table.max_p95, values::latency)?,
            max_p99: self.optional(&table.max_p99, values::latency)?,
            max_p999: self.optional(&table.max_p999, values::latency)?,
            max_latency: self.optional(&table.max_latency, values::latency)?,
            max_error_rate: self.optional(&table.max_error_rate, values::percentage)?,
            min_rounds_per_second: self.optional(&table.min_rounds_per_second, values::rate)?,
        })
    }

    /// Refuses a key that would have no effect on a workload of this kind.
    fn refuse_keys_of_other_kinds(&self, table: &WorkloadTable, kind: Kind) -> Result<(), String> {
        use Kind::{Bot, Calls, Enumerate, FreeForAll, Pairs, SelfPlay};
        let kinds_by_key: [(&Option<RawValue>, &[Kind]); 8] = [
            (&table.variant, Kind::WITH_VARIANT),
            (&table.rounds, &[Bot, Pairs, Calls, FreeForAll, Enumerate]),
            (&table.think_time, Kind::PLAYING_MATCHES),
            (&table.bot, &[Bot]),
            (&table.player_tokens, &[Pairs, Calls]),
            (&table.sequences, &[Enumerate]),
            (&table.games, &[SelfPlay]),
            (&table.threads, &[SelfPlay]),
        ];
        for (value, kinds) in kinds_by_key {
            if let Some(value) = value
                && !kinds.contains(&kind)
            {
                let cause = format!("unknown key for the workload {}", kind.name());
                return Err(self.mistake(value.span(), cause));
            }
        }
        Ok(())
    }

    /// For a scenario that plays no matches, refuses the keys that would have no effect.
    fn refuse_keys_about_matches(
        &self,
        file: &ScenarioFile,
        thresholds: &Thresholds,
    ) -> Result<(), String> {
        const CAUSE: &str = "this needs a bot, pairs, calls, tournament or free-for-all workload";
        if let Some(table) = &file.thresholds
            && thresholds.concern_rounds()
        {
            return Err(self.mistake(table.span(), CAUSE));
        }
        match file.rate.as_ref().or(file.matches.as_ref()) {
            Some(value) => Err(self.mistake(value.span(), CAUSE)),
            None => Ok(()),
        }
    }

    /// Refuses a list of more than `max` tables, and points at the first table that is too many.
    fn refuse_excess<T>(&self, tables: &[Spanned<T>], max: usize) -> Result<(), String> {
        match tables.get(max) {
            Some(excess) => Err(self.mistake(excess.span(), format!("there may be at most {max}"))),
            None => Ok(()),
        }
    }

    /// The text of a string, or a number exactly as the file spells it. The spelling matters
    /// because the parsers refuse an ambiguous number such as `1.500`.
    fn spelling<'v>(&'v self, value: &'v RawValue) -> Result<&'v str, String> {
        match value.get_ref() {
            Scalar::Text(text) => Ok(text),
            Scalar::Number(_) => Ok(&self.text[value.span()]),
            Scalar::Other(_) => {
                Err(self.mistake(value.span(), "expected a number, or text in quotes"))
            }
        }
    }

    fn parse<T, E: Display>(
        &self,
        value: &RawValue,
        parser: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<T, String> {
        let spelling = self.spelling(value)?;
        parser(spelling).map_err(|cause| {
            let cause = format!("{} will not do: {cause}", quoted(spelling));
            self.mistake(value.span(), cause)
        })
    }

    fn optional<T, E: Display>(
        &self,
        value: &Option<RawValue>,
        parser: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>, String> {
        match value {
            Some(value) => self.parse(value, parser).map(Some),
            None => Ok(None),
        }
    }

    /// Words a mistake at `span` in the file as "line 3: 'key': cause". The rest of the line is not
    /// quoted, because the user may have named a file of secret account tokens in place of a
    /// scenario.
    fn mistake(&self, span: Range<usize>, cause: impl Display) -> String {
        let before = self.text.get(..span.start).unwrap_or_default();
        let number = 1 + before.matches('\n').count();
        match key_on(self.line_at(&span)) {
            Some(key) => format!("line {number}: {}: {cause}", quoted(key)),
            None => format!("line {number}: {cause}"),
        }
    }

    /// The line on which `span` starts.
    fn line_at(&self, span: &Range<usize>) -> &str {
        let before = self.text.get(..span.start).unwrap_or_default();
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        self.text[line_start..].lines().next().unwrap_or_default()
    }
}

/// The key that a line sets, or the name in its table heading.
fn key_on(line: &str) -> Option<&str> {
    let line = line.trim();
    if line.starts_with('[') {
        return line.trim_start_matches('[').split(']').next();
    }
    let (key, _) = assignment(line)?;
    Some(key)
}

/// Splits a line of the form `key = value`, so that an error message can name the key. A line that
/// ends in `=` gives `None`: it may be a secret in base64 with its padding, which the message must
/// not quote as if it were a key.
fn assignment(line: &str) -> Option<(&str, &str)> {
    if line.trim_end().ends_with('=') {
        return None;
    }
    let (key, value) = line.split_once('=')?;
    Some((key.trim(), value.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOT: &str = "[[workload]]\nkind = 'bot'\n";

    fn parse(text: &str) -> Result<Plan, String> {
        let folder = Path::new("");
        Reader { text, folder }.plan()
    }

    #[track_caller]
    fn assert_mistake(text: &str, expected: &str) {
        let mistake = parse(text).err().unwrap();
        assert!(mistake.contains(expected), "{mistake}");
    }

    #[test]
    fn numbers_may_be_spelled_as_on_the_command_line() {
        let top = "rate = 1e3\nduration = 1.5\nseed = '18446744073709551615'";
        let plan = parse(&format!("{top}\n{BOT}streams = 1_000")).unwrap();
        assert_eq!(plan.rate, Some(1000.0));
        assert_eq!(plan.duration().as_millis(), 1500);
        assert_eq!(plan.seed, u64::MAX);
        assert_eq!(plan.workloads[0].streams, 1000);
    }

    #[test]
    fn the_seed_of_any_report_can_be_pasted_in_without_quotes() {
        let plan = parse(&format!("seed = 18446744073709551615\n{BOT}")).unwrap();
        assert_eq!(plan.seed, u64::MAX);
    }

    #[test]
    fn broken_toml_names_its_line_and_key() {
        let unquoted = format!("{BOT}think_time = 5s");
        assert_mistake(&unquoted, "line 3: 'think_time': this is not valid TOML");
        assert_mistake(&unquoted, "goes in quotes");
        let repeated = format!("{BOT}kind = 'pairs'");
        assert_mistake(&repeated, "line 3: 'kind': this is not valid TOML");
    }

    #[test]
    fn a_wrong_or_missing_key_names_its_line() {
        assert_mistake(
            &format!("\nrat = 5\n{BOT}"),
            "line 2: 'rat': unknown key `rat`, expected one of `duration`, `rate`",
        );
        assert_mistake(&format!("{BOT}games = 5"), "line 3: 'games': unknown key");
        assert_mistake(
            &format!("{BOT}[[workload]]\nstreams = 2"),
            "line 3: 'workload': missing key `kind`",
        );
        assert_mistake("workload = 'bot'", "line 1: 'workload': ");
        assert_mistake("workload = 'bot'", "expected tables");
        assert_mistake("", "at least one [[workload]]");
    }

    #[test]
    fn a_wrong_value_names_its_line_and_key() {
        assert_mistake(
            &format!("{BOT}\nstreams = -1"),
            "line 4: 'streams': '-1' will not do",
        );
        assert_mistake(
            &format!("{BOT}rounds = true"),
            "line 3: 'rounds': expected a number",
        );
        assert_mistake(
            &format!("{BOT}[[stage]]\nduration = 1\nload = 0.5"),
            "line 5: 'load': '0.5' will not do",
        );
        assert_mistake(
            &format!("{BOT}[thresholds]\nmax_p99 = 20"),
            "line 4: 'max_p99': '20' will not do: a latency needs",
        );
        assert_mistake(
            "[[workload]]\nkind = 'pairs'\nstreams = 3",
            "line 3: 'streams': '3' will not do: a pair",
        );
        assert_mistake(
            "[[workload]]\nkind = 'pairs'\nplayer_tokens = 'none'",
            "line 3: 'player_tokens'",
        );
    }

    #[test]
    fn keys_that_do_not_fit_together_name_their_line() {
        assert_mistake(
            &format!("rate = 5\n{BOT}think_time = 1"),
            "line 4: 'think_time': the rate sets the pace",
        );
        assert_mistake(
            &format!("{BOT}[[stage]]\nduration = 0\nload = 0"),
            "line 3: 'stage': the stages must last",
        );
        assert_mistake(
            "\nrate = 5\n[[workload]]\nkind = 'enumerate'",
            "line 2: 'rate': this needs a bot",
        );
    }
}
