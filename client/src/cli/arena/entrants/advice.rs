//! Hints for the author of a program that forfeited, in terms of the program's own language.

use crate::cli::{
    arena::language::Language,
    program::{Fault, Forfeit},
};

/// The status with which a shell reports that its command died of SIGABRT.
const ABORTED: i32 = 134;
/// The status with which a shell reports that its command died of SIGSEGV.
const SEGMENTATION_FAULT: i32 = 139;
/// Python 3's words for what was allowed in Python 2, in which rpscontest's bots are written.
const SIGNS_OF_PYTHON_2: [&str; 12] = [
    "Missing parentheses in call to",
    "multiple exception types must be parenthesized",
    "parameters cannot be parenthesized",
    "name 'raw_input' is not defined",
    "name 'xrange' is not defined",
    "name 'reduce' is not defined",
    "no attribute 'has_key'",
    "no attribute 'iter",
    "no attribute 'maketrans'",
    "'dict_keys' object",
    "'dict_values' object",
    "'map' object",
];
/// Python 3's words for a fraction where Python 2's `n/2` gave a whole number.
const SIGNS_OF_TRUE_DIVISION: [&str; 5] = [
    "indices must be integers or slices, not float",
    "indices must be integers, not 'float'",
    "slice indices must be integers",
    "'float' object cannot be interpreted as an integer",
    "multiply sequence by non-int of type 'float'",
];
/// What the system calls the errors with which the sandbox refuses.
const SIGNS_OF_REFUSAL: [&str; 4] = [
    "Permission denied",
    "Function not implemented",
    "EACCES",
    "ENOSYS",
];

/// How to print in one language, as snippets of code for a hint to quote.
struct Idioms {
    /// Prints a throw so that it reaches the arena at once.
    print_and_flush: &'static str,
    print_to_standard_error: &'static str,
}

/// The likeliest remedy for a forfeit. `has_thrown` says whether the program had already played a
/// round of that match.
pub(super) fn hint(
    language: Language,
    forfeit: &Forfeit,
    has_thrown: bool,
    is_sandboxed: bool,
) -> Option<String> {
    let specific = match &forfeit.fault {
        Fault::Ended(_) if is_sandboxed && mentions(&forfeit.raw_errors, &SIGNS_OF_REFUSAL) => {
            Some("In the sandbox, a program has no network, and only its own files.".to_owned())
        }
        Fault::Silent(_) => silence_hint(language, has_thrown),
        Fault::Nonsense { .. } | Fault::Endless { .. } => stray_output_hint(language),
        Fault::Ended(Some(status)) => {
            exit_hint(language, status.code(), &forfeit.error_output).map(String::from)
        }
        Fault::Ended(None) | Fault::Exceeded(_) => None,
    };
    specific.or_else(|| forfeit.fault.hint().map(String::from))
}

fn mentions(text: &str, signs: &[&str]) -> bool {
    signs.iter().any(|sign| text.contains(sign))
}

/// Advises the author of a program that gave no throw in time. `has_thrown` says whether the
/// program had already played a round of that match.
fn silence_hint(language: Language, has_thrown: bool) -> Option<String> {
    const MORE_TIME: &str = "--turn-time allows more time.";
    // This bot is called by `adapter.py`, which reads and flushes for it, so neither of those can
    // be the bot's mistake.
    if language.is_called() {
        return Some(format!("Look for a loop that never ends. {MORE_TIME}"));
    }
    // A program whose earlier throws arrived does flush its output.
    if has_thrown {
        return Some(format!(
            "Look for a loop that never ends, or a round with two reads or no throw. {MORE_TIME}"
        ));
    }
    let code = idioms(language)?.print_and_flush;
    Some(format!(
        "Print a throw before you read one, end the line, and flush the output:\n{code}\n{MORE_TIME}"
    ))
}

fn stray_output_hint(language: Language) -> Option<String> {
    let code = idioms(language)?.print_to_standard_error;
    Some(format!(
        "Print one throw on each line, and anything else to standard error:\n{code}"
    ))
}

/// A hint for a program that exited early. `code` is `None` if a signal killed it.
fn exit_hint(
    language: Language,
    code: Option<i32>,
    error_output: &[String],
) -> Option<&'static str> {
    match (language, code) {
        (Language::Python(_), Some(0)) if language.is_called() => {
            Some("Give a throw in every round, and do not exit.")
        }
        (Language::Python(_), _) => python_exception_hint(language, error_output),
        (Language::C | Language::Cpp, None | Some(ABORTED | SEGMENTATION_FAULT)) => Some(
            "Look for an index past the end of an array, or a bad pointer: \
             -fsanitize=address finds them.",
        ),
        _ => None,
    }
}

/// Advises on the exception that ended a Python program, if it is a common one.
fn python_exception_hint(language: Language, error_output: &[String]) -> Option<&'static str> {
    const PYTHON_2: &str = "That line is Python 2, and the file is run as Python 3.";
    // A traceback ends with a line such as "NameError: name 'x' is not defined".
    let message = error_output.last()?;
    if mentions(message, &SIGNS_OF_PYTHON_2) {
        return Some(PYTHON_2);
    }
    if mentions(message, &SIGNS_OF_TRUE_DIVISION) {
        return Some("In Python 2, n/2 was a whole number. This is Python 3: write n//2.");
    }
    let (exception, detail) = message.split_once(": ").unwrap_or((message, ""));
    match exception {
        "KeyError" if !language.is_called() && is_start_of_a_throw(detail) => {
            Some("The opponent's throw arrives as a word in small letters, and ends in a newline.")
        }
        "ModuleNotFoundError" => {
            Some("Install that module where the arena runs, or hand it in beside the program.")
        }
        "SyntaxError" if error_output.iter().any(|line| line.contains(" <> ")) => Some(PYTHON_2),
        "SyntaxError" | "IndentationError" => Some("Correct that line, or the one before it."),
        "TabError" => Some("Indent with spaces only, or with tabs only."),
        _ if message.starts_with("the script's output is None") => {
            Some("Set output in every round, the first too.")
        }
        "FileNotFoundError" => {
            Some("Hand that file in beside the program, and open it by its name alone.")
        }
        "EOFError" if language.is_called() => Some("Do not call input(): nobody is typing."),
        _ => None,
    }
}

/// Whether a key, as Python quotes it, could be all or the first letter of a line of input.
fn is_start_of_a_throw(key: &str) -> bool {
    let key = key.trim_matches('\'').trim_end_matches("\\n");
    matches!(key, "r" | "p" | "s" | "rock" | "paper" | "scissors")
}

fn idioms(language: Language) -> Option<Idioms> {
    let idioms = match language {
        Language::Python(_) => Idioms {
            print_and_flush: "print(throw, flush=True)",
            print_to_standard_error: "print(text, file=sys.stderr), and input() with no prompt",
        },
        Language::JavaScript => Idioms {
            print_and_flush: "console.log(choice)",
            print_to_standard_error: "console.error(text)",
        },
        Language::Ruby => Idioms {
            print_and_flush: "$stdout.sync = true",
            print_to_standard_error: "warn text",
        },
        Language::Shell => Idioms {
            print_and_flush: "echo rock",
            print_to_standard_error: "echo text >&2",
        },
        Language::C => Idioms {
            print_and_flush: "puts(choice); fflush(stdout);",
            print_to_standard_error: "fprintf(stderr, ...)",
        },
        Language::Cpp => Idioms {
            print_and_flush: "std::cout << choice << std::endl;",
            print_to_standard_error: "std::cerr << text",
        },
        Language::Rust => Idioms {
            print_and_flush: "println!(\"{throw}\")",
            print_to_standard_error: "eprintln!(\"{text}\")",
        },
        Language::Java => Idioms {
            print_and_flush: "System.out.println(choice); System.out.flush();",
            print_to_standard_error: "System.err.println(text)",
        },
        Language::Unknown => return None,
    };
    Some(idioms)
}
