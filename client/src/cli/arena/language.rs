//! The languages that bots are written in, and a rough reading of their source.

use std::path::Path;

use serde::Deserialize;

/// Python's installer for Windows provides no `python3`.
pub(super) const PYTHON_INTERPRETER: &str = if cfg!(windows) { "python" } else { "python3" };

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    Python(Style),
    JavaScript,
    Ruby,
    Shell,
    C,
    Cpp,
    Rust,
    Java,
    /// A file of no known extension, which the system has to run by itself.
    Unknown,
}

/// How a Python bot expects to be run. `survey.py` and `adapter.py` use the same names.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Style {
    /// The bot prints throws and reads its opponent's, like a program in any other language.
    Lines,
    /// As on Kaggle, the file's last function is called each round with an observation and a
    /// configuration.
    Kaggle,
    /// As on freeCodeCamp, the function `player` is called each round with the opponent's last
    /// throw.
    FreeCodeCamp,
    /// As on rpscontest.com, the whole file is run for each round. It reads the opponent's last
    /// throw from the global `input`, and puts its own in `output`.
    RpsContest,
}

impl Style {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Lines => "lines",
            Self::Kaggle => "kaggle",
            Self::FreeCodeCamp => "freecodecamp",
            Self::RpsContest => "rpscontest",
        }
    }
}

impl Language {
    /// Tells a file's language from its extension. A Python file counts as [`Style::Lines`], a
    /// plain program that prints throws, until `survey.py` has examined it.
    pub(super) fn of(path: &Path) -> Self {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("py") => Self::Python(Style::Lines),
            Some("js" | "mjs" | "cjs") => Self::JavaScript,
            Some("rb") => Self::Ruby,
            Some("sh") => Self::Shell,
            Some("c") => Self::C,
            Some("cpp" | "cc" | "cxx") => Self::Cpp,
            Some("rs") => Self::Rust,
            Some("java") => Self::Java,
            _ => Self::Unknown,
        }
    }

    pub(super) fn interpreter(self) -> Option<&'static str> {
        match self {
            Self::Python(_) => Some(PYTHON_INTERPRETER),
            Self::JavaScript => Some("node"),
            Self::Ruby => Some("ruby"),
            Self::Shell => Some("sh"),
            Self::C | Self::Cpp | Self::Rust | Self::Java | Self::Unknown => None,
        }
    }

    /// The tools that build and run a program, apart from the system's shell. A script may start a
    /// program in another language, so it gets each tool that its `source` mentions.
    pub(super) fn tools(self, source: &str) -> Vec<&'static str> {
        match self {
            Self::Python(_) => vec![PYTHON_INTERPRETER],
            Self::JavaScript => vec!["node"],
            Self::Ruby => vec!["ruby"],
            Self::C => vec!["cc"],
            Self::Cpp => vec!["c++"],
            Self::Rust => vec!["rustc", "cc"],
            Self::Java => vec!["java"],
            Self::Shell | Self::Unknown => {
                let mut tools = vec![PYTHON_INTERPRETER, "node", "ruby", "java"];
                tools.retain(|tool| source.contains(tool.trim_end_matches('3')));
                tools
            }
        }
    }

    /// How a program is run. Only Python has more than one style.
    pub(super) fn style(self) -> Style {
        match self {
            Self::Python(style) => style,
            _ => Style::Lines,
        }
    }

    pub(super) fn is_compiled(self) -> bool {
        matches!(self, Self::C | Self::Cpp | Self::Rust | Self::Java)
    }

    /// Whether a bot prints no throws itself, and has to be called by `adapter.py`.
    pub(super) fn is_called(self) -> bool {
        self.style() != Style::Lines
    }
}

/// The lines of `source` that do not begin as a comment does in any of the languages.
pub(super) fn code_lines(source: &str) -> impl Iterator<Item = &str> {
    const COMMENT_MARKS: [&str; 4] = ["//", "/*", "*", "#"];
    source.lines().filter(|line| {
        let line = line.trim_start();
        !COMMENT_MARKS.iter().any(|mark| line.starts_with(mark))
    })
}

/// The identifiers and keywords of C-like source, outside comments. A dotted name is one word.
pub(super) fn code_words(source: &str) -> Vec<&str> {
    let is_separator = |letter: char| !letter.is_alphanumeric() && !"_.".contains(letter);
    let mut words = Vec::new();
    for line in code_lines(source) {
        let code = line.split("//").next().unwrap_or_default();
        words.extend(code.split(is_separator).filter(|word| !word.is_empty()));
    }
    words
}
