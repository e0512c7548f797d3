//! Reading the Python out of a Jupyter notebook.

use serde::Deserialize;

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    source: Text,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Text {
    Whole(String),
    Lines(Vec<String>),
}

/// A file that is made from a notebook's cells.
#[derive(Default)]
pub(crate) struct Script {
    /// The name that `%%writefile` gives the file. The notebook's own code has none.
    pub(crate) name: Option<String>,
    pub(crate) text: String,
    /// Where each line of `text` comes from.
    pub(crate) origins: Vec<CellLine>,
}

/// A line of a notebook. Both numbers count from 1.
#[derive(Clone, Copy)]
pub(crate) struct CellLine {
    pub(crate) cell: usize,
    pub(crate) line: usize,
}

impl Script {
    /// Adds the lines of a cell's `source`, after the first `skipped`.
    fn add(&mut self, cell: usize, source: &str, skipped: usize) {
        for (index, line) in source.lines().enumerate().skip(skipped) {
            let code = line.trim_start();
            let command = code.strip_prefix(['!', '%']).unwrap_or_default();
            // `!pip install` and `%matplotlib` are for the notebook, and are not Python.
            if command.starts_with(|c: char| c.is_alphabetic() || c == '%') {
                self.text += &line[..line.len() - code.len()];
                self.text += "pass";
            } else {
                self.text += line;
            }
            self.text.push('\n');
            let line = index + 1;
            self.origins.push(CellLine { cell, line });
        }
    }
}

/// Returns the files that a notebook's cells write, as Kaggle's do, and its own code if it has any.
pub(crate) fn scripts(json: &str) -> serde_json::Result<Vec<Script>> {
    let notebook: Notebook = serde_json::from_str(json)?;
    let mut scripts: Vec<Script> = Vec::new();
    let mut own_cells = Vec::new();
    for (number, cell) in (1..).zip(notebook.cells) {
        if cell.cell_type != "code" {
            continue;
        }
        let source = match cell.source {
            Text::Whole(text) => text,
            Text::Lines(lines) => lines.concat(),
        };
        let blank_lines = source.lines().take_while(|it| it.trim().is_empty()).count();
        let first_line = source.lines().nth(blank_lines).unwrap_or_default();
        match first_line.split_whitespace().collect::<Vec<_>>()[..] {
            ["%%writefile" | "%%file", ref flags @ .., path] => {
                let name = path.trim_matches(['"', '\'']).rsplit(['/', '\\']).next();
                let earlier = scripts.iter().position(|it| it.name.as_deref() == name);
                let earlier = earlier.map(|index| scripts.remove(index));
                let is_appended = flags.contains(&"-a") || flags.contains(&"--append");
                let mut script = earlier.filter(|_| is_appended).unwrap_or_default();
                script.name = name.map(String::from);
                script.add(number, &source, blank_lines + 1);
                scripts.push(script);
            }
            []
            | [
                "%%bash" | "%%sh" | "%%shell" | "%%html" | "%%javascript",
                ..,
            ] => {}
            _ => own_cells.push((number, source)),
        }
    }
    if !own_cells.is_empty() {
        scripts.push(own_code(own_cells));
    }
    Ok(scripts)
}

/// Joins a notebook's cells into a program. The cells after the bot's function mostly try it out,
/// which is slow or needs other files, so of those only definitions are kept. They go before the
/// bot, since Kaggle calls the last function.
fn own_code(mut cells: Vec<(usize, String)>) -> Script {
    if let Some(at) = cells.iter().rposition(|(_, source)| defines_bot(source)) {
        let mut later = cells.split_off(at + 1);
        later.retain(|(_, source)| only_defines(source));
        cells.splice(at..at, later);
    }
    let mut script = Script::default();
    for (number, source) in cells {
        script.add(number, &source, 0);
    }
    script
}

fn defines_bot(source: &str) -> bool {
    source.lines().any(|line| {
        let signature = line.strip_prefix("def ").unwrap_or_default();
        let (name, parameters) = signature.split_once('(').unwrap_or_default();
        matches!(name.trim(), "player" | "agent") || parameters.trim_start().starts_with("obs")
    })
}

fn only_defines(source: &str) -> bool {
    source.lines().all(|line| {
        let is_constant = line.contains('=') && !line.contains('(') && !line.ends_with(':');
        line.is_empty()
            || is_constant
            || line.starts_with([' ', '\t', '#', '@', ')', ']', '}'])
            || line.starts_with("def ")
            || line.starts_with("class ")
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn scripts_of(sources: &[&str]) -> Vec<Script> {
        let mut cells = vec![json!({"cell_type": "markdown", "source": "# Mine"})];
        for source in sources {
            let lines: Vec<&str> = source.split_inclusive('\n').collect();
            cells.push(json!({"cell_type": "code", "source": lines}));
        }
        scripts(&json!({ "cells": cells }).to_string()).unwrap()
    }

    #[test]
    fn trials_and_magics_are_left_out_and_every_line_can_be_traced() {
        let scripts = scripts_of(&[
            "!pip install x\nimport random",
            "def player(last):\n    return pick()",
            "play(player, quincy, 1000)",
            "def pick(): return 'P'",
        ]);
        let expected =
            "pass\nimport random\ndef pick(): return 'P'\ndef player(last):\n    return pick()\n";
        assert_eq!(scripts[0].text, expected);
        let last = scripts[0].origins[4];
        assert_eq!([last.cell, last.line], [3, 2]);
    }

    #[test]
    fn a_written_file_is_what_the_last_cells_leave_in_it() {
        let scripts = scripts_of(&[
            "%%writefile a.py\nold",
            "\n%%writefile /kaggle/working/a.py\none",
            "%%writefile -a a.py\ntwo",
        ]);
        assert_eq!(scripts.len(), 1);
        assert_eq!(scripts[0].name.as_deref(), Some("a.py"));
        assert_eq!(scripts[0].text, "one\ntwo\n");
    }
}
