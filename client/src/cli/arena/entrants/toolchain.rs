//! Running the interpreters and compilers that turn a source file into a command.

use std::{
    collections::HashSet,
    env::consts::EXE_EXTENSION,
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use rps_core::quantity::format_duration;
use serde::Deserialize;

use super::{
    choice::{Candidate, Likelihood},
    copies::set_mode,
    place::failed_line,
};
use crate::cli::{
    arena::{
        hand_ins::StudentFile,
        language::{Language, PYTHON_INTERPRETER, Style, code_words},
        problem::Problem,
    },
    input::text_file,
    program::{self, Fault, Site, ToolRun},
};

const MAX_TOOL_TIME: Duration = Duration::from_secs(120);
/// A compiler may use this much memory, however little a program may.
const MIN_TOOL_MEMORY: u64 = 2 << 30;
/// JavaScript that seeds `Math.random`. V8 takes 31 bits, and reads 0 as no seed.
const SEED_NODE: &str = "const seed = Number(process.env.RPS_BOT_SEED ?? 0) % 0x7fffffff + 1;
require('v8').setFlagsFromString(`--random-seed=${seed}`);
";

/// Where and how the tools for one program are run.
pub(super) struct Toolchain<'a> {
    pub(super) site: Site,
    /// The folder for generated files, as seen from the site's folder.
    pub(super) build_folder: PathBuf,
    /// The command template of `--run`, such as a sandbox's command, through which every tool and
    /// the program itself are run.
    pub(super) wrapper: Option<&'a str>,
    /// The files in which a line may be to blame for an error.
    pub(super) sources: Vec<StudentFile>,
}

/// What `survey.py` says of one file.
#[derive(Deserialize)]
struct Survey {
    style: Style,
    likelihood: Likelihood,
    imports: HashSet<String>,
}

impl Toolchain<'_> {
    /// Runs `survey.py` on the Python files among `candidates`. It reads their syntax without
    /// running them, and each candidate is updated with how it expects to be called, how likely it
    /// is to be the bot, and what it imports.
    pub(super) async fn survey_python(&self, candidates: &mut [Candidate]) -> Result<(), Problem> {
        let python_files: Vec<&mut Candidate> = candidates
            .iter_mut()
            .filter(|candidate| candidate.is_python())
            .collect();
        if python_files.is_empty() {
            return Ok(());
        }
        let script = self.write_build_file("survey.py", include_str!("survey.py"))?;
        let files = shell_words(python_files.iter().map(|it| it.file.path.as_path()));
        let output = self
            .run(PYTHON_INTERPRETER, &format!("{script}{files}"), "read")
            .await?;

        // The command of `--run` may print lines of its own around the script's one line of JSON.
        let surveys = output
            .lines()
            .find_map(|line| serde_json::from_str::<Vec<Survey>>(line).ok());
        let Some(surveys) = surveys else {
            return Err(Problem::new(
                &format!("could not be read: {PYTHON_INTERPRETER} gave no answer"),
                "--run must start the command that it is given, and pass its output on.",
            ));
        };
        for (candidate, survey) in python_files.into_iter().zip(surveys) {
            candidate.language = Language::Python(survey.style);
            candidate.likelihood = survey.likelihood;
            candidate.imports = survey.imports;
        }
        Ok(())
    }

    /// Compiles `program`, which is at `path`, if it needs that, and returns the command that starts
    /// it. Only C and C++ use `helpers`, since other languages find their other files by themselves.
    pub(super) async fn build(
        &mut self,
        program: &StudentFile,
        path: &Path,
        language: Language,
        helpers: &[&Path],
    ) -> Result<String, Problem> {
        fs::create_dir_all(self.site.folder.join(&self.build_folder))?;
        let file = shell_word(path);
        let helpers = shell_words(helpers.iter().copied());
        let binary_path = self.build_folder.join("bot").with_extension(EXE_EXTENSION);
        let binary = shell_word(&binary_path);
        let command = match language {
            Language::Python(style) => {
                // Compiling the adapter at the start of every match would add a tenth to its time.
                let source = self.write_build_file("adapter.py", include_str!("adapter.py"))?;
                let arguments = format!("-I -S -m compileall -b -q {source}");
                self.run(PYTHON_INTERPRETER, &arguments, "started").await?;
                let adapter = shell_word(&self.build_folder.join("adapter.pyc"));
                format!("{PYTHON_INTERPRETER} -u {adapter} {} {file}", style.name())
            }
            Language::JavaScript => {
                self.require("node", "started").await?;
                let seeding = self.write_build_file("seed.cjs", SEED_NODE)?;
                format!("node --require {seeding} {file}")
            }
            Language::C => {
                let seeding = self.seeding_for_c()?;
                let arguments = format!("-O2 -w -o {binary} -x c {file}{helpers}{seeding} -lm");
                self.run("cc", &arguments, "compiled").await?;
                binary
            }
            Language::Cpp => {
                let seeding = self.seeding_for_c()?;
                let arguments =
                    format!("-O2 -w -std=gnu++20 -o {binary} -x c++ {file}{helpers}{seeding}");
                self.run("c++", &arguments, "compiled").await?;
                binary
            }
            Language::Rust => {
                let flags = "-O -Awarnings -Cstrip=symbols --edition 2021 --crate-name bot";
                let arguments = format!("{flags} -o {binary} {file}");
                self.run("rustc", &arguments, "compiled").await?;
                binary
            }
            Language::Java => self.build_java(program, path).await?,
            Language::Ruby | Language::Shell | Language::Unknown => {
                match self.interpreter_of(path, language)? {
                    Some(interpreter) => {
                        self.require(interpreter, "started").await?;
                        format!("{interpreter} {file}")
                    }
                    None => file,
                }
            }
        };
        // In the sandbox, a linker cannot make its output executable.
        let binary_path = self.site.folder.join(binary_path);
        if self.site.sandbox.is_some() && binary_path.is_file() {
            set_mode(&binary_path, 0o755)?;
        }
        Ok(self.wrap(&command))
    }

    /// The compiler's arguments that link `seed.c` in. Other systems' linkers may lack `--wrap`.
    fn seeding_for_c(&self) -> io::Result<String> {
        if !cfg!(target_os = "linux") {
            return Ok(String::new());
        }
        let source = self.write_build_file("seed.c", include_str!("seed.c"))?;
        Ok(format!(" {source} -Wl,--wrap=srand"))
    }

    /// The language's usual interpreter, or `bash` for a shell script whose first line asks for it.
    fn interpreter_of(&self, path: &Path, language: Language) -> io::Result<Option<&'static str>> {
        if language == Language::Shell {
            let source = text_file::read(&self.site.folder.join(path))?;
            let first_line = source.lines().next().unwrap_or_default();
            if first_line.starts_with("#!") && first_line.contains("bash") {
                return Ok(Some("bash"));
            }
        }
        Ok(language.interpreter())
    }

    /// Compiles the Java program at `path` into the build folder, and returns the command that
    /// starts it.
    async fn build_java(&mut self, program: &StudentFile, path: &Path) -> Result<String, Problem> {
        let source = text_file::read(&self.site.folder.join(path))?;
        let JavaNames { package, class } = JavaNames::of(&source);
        // Learning platforms rename files, but `javac` wants a file named after its public class.
        let name = format!("{class}.java");
        let renamed = self.write_build_file(&name, &source)?;
        let alias = StudentFile::new(name.into(), program.shown.clone());
        self.sources.insert(0, alias);
        // `javac` looks for the program's other source files under the root of its packages, which
        // is one folder up from the file for each part of the package's name.
        let package_depth = package.matches('.').count();
        let root = shell_word(&path.with_file_name("../".repeat(package_depth)));
        let classes = shell_word(&self.build_folder);

        let arguments =
            format!("-nowarn -proc:none -encoding UTF-8 -sourcepath {root} -d {classes} {renamed}");
        self.run("javac", &arguments, "compiled").await?;
        self.require("java", "started").await?;
        // Java sizes its heap by the machine, and would pass the limit before it collects garbage.
        let heap_mib = (self.site.max_memory >> 20).clamp(16, 1 << 16) * 3 / 4;
        let options = format!("-Xmx{heap_mib}m -XX:+UseSerialGC -Djava.io.tmpdir=.");
        let class = program::quote(&format!("{package}{class}"));
        Ok(format!("java {options} -cp {classes} {class}"))
    }

    /// Writes a file in the build folder, and returns its path as a word for the shell.
    fn write_build_file(&self, name: &str, text: &str) -> io::Result<String> {
        let folder = self.site.folder.join(&self.build_folder);
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(name), text)?;
        Ok(shell_word(&self.build_folder.join(name)))
    }

    /// Puts `command` inside the command template of `--run`, if the user gave one.
    fn wrap(&self, command: &str) -> String {
        match self.wrapper {
            Some(wrapper) => fill_template(wrapper, command, &program::quote(command)),
            None => command.to_owned(),
        }
    }

    async fn execute(&self, tool: &str, arguments: &str) -> io::Result<ToolRun> {
        let command = self.wrap(&format!("{tool} {arguments}"));
        let site = Site {
            max_memory: self.site.max_memory.max(MIN_TOOL_MEMORY),
            ..self.site.clone()
        };
        program::run_tool(&command, &site, MAX_TOOL_TIME).await
    }

    /// Runs a tool on the program, and returns the tool's output. If the tool fails, the problem
    /// says that the program "could not be" `step`, such as "compiled".
    async fn run(&self, tool: &str, arguments: &str, step: &str) -> Result<String, Problem> {
        let run = self.execute(tool, arguments).await?;
        let mut problem = match run.status {
            Ok(status) if status.success() => return Ok(run.output),
            Ok(_) => {
                // The program is blamed only if the tool itself works.
                self.require(tool, step).await?;
                let errors = run.first_errors.join("\n");
                Problem::new(
                    &format!("could not be {step}: {tool} reported an error"),
                    "Correct the first error, and check again.",
                )
                .at(failed_line(&errors, &self.sources, Language::Unknown))
            }
            Err(excess @ Fault::Exceeded(_)) => Problem::new(
                &format!("could not be {step}: {tool} {excess}"),
                "Try it by hand.",
            ),
            Err(_) => {
                let limit = format_duration(MAX_TOOL_TIME);
                Problem::new(
                    &format!("could not be {step}: {tool} took over {limit}"),
                    "Try it by hand.",
                )
            }
        };
        problem.error_output = run.first_errors;
        Err(problem)
    }

    /// Checks that a tool is installed, by giving it a job that does not involve the program. If it
    /// is missing, the problem says that the program "could not be" `step`.
    ///
    /// The exit status of the real job cannot show that the tool is missing: `cmd /C` exits with 1
    /// for a missing command, just as a compiler does for a syntax error. Nor can a search of the
    /// PATH: the sandbox of `--run` may have tools of its own, and Windows has a `python` that only
    /// points to the Microsoft Store.
    async fn require(&self, tool: &str, step: &str) -> Result<(), Problem> {
        let trivial_job = match tool {
            "sh" => "-c true",
            "java" | "javac" => "-version",
            _ => "--version",
        };
        let run = self.execute(tool, trivial_job).await?;
        if run.has_succeeded() {
            return Ok(());
        }
        let suspect = match self.wrapper {
            Some(_) => format!("{tool} or the command of --run"),
            None => tool.to_owned(),
        };
        let mut problem = Problem::new(
            &format!("could not be {step}: {suspect} was not found or does not run"),
            "Install it where the arena runs.",
        );
        problem.error_output = run.first_errors;
        Err(problem)
    }
}

/// The names by which `java` starts a program.
#[derive(Debug, PartialEq)]
struct JavaNames<'a> {
    /// The package with a dot after it, or an empty string if the source declares none.
    package: String,
    class: &'a str,
}

impl<'a> JavaNames<'a> {
    fn of(source: &'a str) -> Self {
        let mut words = code_words(source);
        words.retain(|word| *word != "final");
        let package = match words[..] {
            ["package", name, ..] => format!("{name}."),
            _ => String::new(),
        };
        Self {
            package,
            class: main_class(&words).unwrap_or("Main"),
        }
    }
}

/// Finds the public class among a Java file's words, or else the last outer class before `main`.
fn main_class<'a>(words: &[&'a str]) -> Option<&'a str> {
    for triple in words.windows(3) {
        if let ["public", "class", name] = *triple {
            return Some(name);
        }
    }
    let main = words.iter().position(|word| *word == "main")?;
    let mut outer_class = None;
    for (index, pair) in words[..main].windows(2).enumerate() {
        let is_nested = matches!(words[..index].last(), Some(&("static" | "private")));
        if pair[0] == "class" && !is_nested {
            outer_class = Some(pair[1]);
        }
    }
    outer_class
}

/// Quotes a path for the shell. A relative path gets `./` before it, so that it is taken neither
/// for an option nor for a command to look up.
pub(super) fn shell_word(path: &Path) -> String {
    program::quote(&Path::new(".").join(path).to_string_lossy())
}

/// Quotes each path for the shell, and puts a space before each.
fn shell_words<'a>(paths: impl Iterator<Item = &'a Path>) -> String {
    paths.map(|path| format!(" {}", shell_word(path))).collect()
}

/// Fills in the command template of `--run`. A bare `{}` becomes `words`, the command or file to
/// run. A `{}` in quotes becomes `one_word`, which is the same thing quoted as a single argument. A
/// template with neither has `words` added at its end.
pub(super) fn fill_template(template: &str, words: &str, one_word: &str) -> String {
    if !template.contains("{}") {
        return format!("{template} {words}");
    }
    // Splitting comes before replacing, so that braces in a file's name are never filled in.
    let template = template.replace("\"{}\"", "'{}'");
    let parts: Vec<String> = template
        .split("'{}'")
        .map(|part| part.replace("{}", words))
        .collect();
    parts.join(one_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_names(source: &str, package: &str, class: &str) {
        let package = package.to_owned();
        assert_eq!(JavaNames::of(source), JavaNames { package, class });
    }

    #[test]
    fn a_java_class_is_named_by_its_source_and_not_its_file() {
        let public = "// public class Old\npackage a.b;\npublic final class Bot{ void main() }";
        assert_names(public, "a.b.", "Bot");

        let not_public = "class Helper {}\n\
            class Bot { static class Inner {} static void main(String[] a) {} }";
        assert_names(not_public, "", "Bot");

        assert_names("", "", "Main");
    }
}
