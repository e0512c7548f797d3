//! Finding, in a program's or a compiler's error output, the student's line that failed.

use crate::cli::arena::{hand_ins::StudentFile, language::Language};

/// What the tools put between a file's name and the number of a line.
const SEPARATORS: [&str; 4] = ["\", line ", ": line ", ": ", ":"];

/// Returns a phrase such as "line 3 of bot.py", if `errors` name a line of one of `files`.
pub(in crate::cli::arena) fn failed_line(
    errors: &str,
    files: &[StudentFile],
    language: Language,
) -> Option<String> {
    let mut places = errors.lines().filter_map(|line| place_in(line, files));
    // Python prints the innermost call last, and the others print it first.
    match language {
        Language::Python(_) => places.next_back(),
        _ => places.next(),
    }
}

fn place_in(line: &str, files: &[StudentFile]) -> Option<String> {
    if line.starts_with("In file included from") {
        return None;
    }
    files.iter().find_map(|file| {
        let name = file.path.file_name()?.to_str()?;
        let (before, after) = line.split_once(name)?;
        let is_whole_name = before.is_empty() || before.ends_with(['/', '\\', '"', '(', ' ']);
        let number = SEPARATORS.iter().find_map(|it| after.strip_prefix(it))?;
        let digits = number.split(|c: char| !c.is_ascii_digit()).next()?;
        let number = digits.parse().ok().filter(|&it| it > 0 && is_whole_name)?;
        Some(file.place_of(number))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::arena::language::Style;

    #[test]
    fn the_innermost_line_of_the_students_is_found_in_each_language() {
        let python = Language::Python(Style::Lines);
        let traceback = "File \"./bot\", line 9, in f\nFile \"bot\", line 3\nFile \"abot\", line 1";
        for (language, errors) in [
            (python, traceback),
            (Language::C, "./bot: In function 'main':\n./bot:3:14: error"),
            (Language::Rust, "error[E0425]: no\n --> ./bot:3:13"),
            (
                Language::Java,
                "at List.get(List.java:7)\nat B.f(bot:3)\nat B.main(bot:9)",
            ),
            (Language::Shell, "./bot: 3: oops: not found"),
            (Language::Shell, "./bot: line 3: oops: command not found"),
        ] {
            let files = [StudentFile::new("src/bot".into(), "bot-1".into())];
            let place = failed_line(errors, &files, language);
            assert_eq!(place.as_deref(), Some("line 3 of bot-1"), "{errors}");
        }
    }
}
