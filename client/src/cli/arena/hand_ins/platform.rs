//! Whose file it is, by the name that a learning platform gave it.
//!
//! | platform | a name in its export |
//! |---|---|
//! | Moodle | `Ada King_71_assignsubmission_file`, as a folder or before `_bot.py` |
//! | Canvas | `kingada_LATE_101_9001_bot.py`, `kingada_101_text.html` |
//! | Blackboard | `Task_aking_attempt_2026-01-02-10-11-12_bot.py`, and a receipt with no `_bot.py` |
//! | Google | `Ada King - bot.py` or `bot - Ada King.py`, or else just what the student called it |

use std::collections::HashSet;

use super::versions::split_number;

/// What a platform's name for a file or folder says.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Owner {
    pub(crate) student: String,
    /// What tells two students of one name apart. It is empty if the platform has nothing.
    pub(crate) id: String,
    /// The student's own name for the file. It is empty for a folder of the platform's.
    pub(crate) file: String,
    /// Of one student's files, the later upload has the higher number.
    pub(crate) upload: u64,
    /// Whether the platform itself adds `-1` to a name that the student has used before.
    pub(crate) is_renumbered: bool,
    /// How far into the name the platform is recognised.
    mark_at: usize,
}

/// Finds the owner of each of the names at the top of an export, where a name tells.
pub(crate) fn owners(names: &[&str]) -> Vec<Option<Owner>> {
    let side = side_with_students(names);
    let owner_of = |name: &str| {
        // A student's own name for a file may imitate a platform's. The real one comes first.
        let readings = [moodle(name), blackboard(name), canvas(name)];
        let earliest = readings.into_iter().flatten().min_by_key(|it| it.mark_at);
        earliest.or_else(|| google(name, side?))
    };
    names.iter().map(|name| owner_of(name)).collect()
}

fn number(text: &str) -> Option<u64> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|_| is_plain)
}

fn moodle(name: &str) -> Option<Owner> {
    let (prefix, rest) = name.split_once("_assignsubmission_")?;
    let (student, id) = prefix.rsplit_once('_').unwrap_or((prefix, ""));
    let file = rest.split_once('_').map_or("", |(_plugin, file)| file);
    Some(Owner {
        student: student.to_owned(),
        id: id.to_owned(),
        file: file.to_owned(),
        mark_at: prefix.len(),
        ..Owner::default()
    })
}

fn blackboard(name: &str) -> Option<Owner> {
    let (prefix, rest) = name.split_once("_attempt_")?;
    let (time, rest) = rest.split_at_checked("2026-01-02-10-11-12".len())?;
    let (_task, student) = prefix.split_once('_')?;
    Some(Owner {
        student: student.to_owned(),
        file: match rest.strip_prefix('_') {
            Some(file) => file.to_owned(),
            None => format!("receipt-{time}{rest}"),
        },
        mark_at: prefix.len(),
        upload: number(&time.replace('-', ""))?,
        ..Owner::default()
    })
}

fn canvas(name: &str) -> Option<Owner> {
    /// Smaller numbers are more likely the teacher's own, as in `task_1_02_ada.py`.
    const FIRST_LIKELY_UPLOAD: u64 = 100;

    let words: Vec<&str> = name.split('_').collect();
    for at in 1..words.len() {
        let mut before = words[..at].to_vec();
        before.retain(|word| !word.eq_ignore_ascii_case("late"));
        let id = words[at];
        // With anonymous grading, "anon" and a few letters stand for the name and the number.
        let is_anonymous = before == ["anon"];
        if !is_anonymous && (before.is_empty() || number(id).is_none()) {
            continue;
        }
        let (upload, file) = match &words[at + 1..] {
            [page @ ("text.html" | "link.html")] => (0, (*page).to_owned()),
            [upload, file @ ..] if !file.is_empty() => match number(upload) {
                Some(upload) if upload >= FIRST_LIKELY_UPLOAD => (upload, file.join("_")),
                _ => continue,
            },
            _ => continue,
        };
        if is_anonymous {
            before.push(id);
        }
        return Some(Owner {
            student: before.join("_"),
            id: id.to_owned(),
            file,
            upload,
            is_renumbered: true,
            mark_at: words[..at + 2].join("_").len(),
        });
    }
    None
}

/// A name such as `bot - Ada King(1).py`, in pieces.
struct Halves {
    sides: [String; 2],
    /// What follows the second side: `(1).py`.
    ending: String,
}

impl Halves {
    fn of(name: &str) -> Option<Self> {
        let (plain, number) = match split_number(name) {
            Some(version) if version.is_bracketed => {
                (version.name, format!("({})", version.number))
            }
            _ => (name.to_owned(), String::new()),
        };
        let (stem, _) = plain.rsplit_once('.')?;
        let stem = stem.strip_suffix(".py").unwrap_or(stem);
        let (first, second) = stem.split_once(" - ")?;
        Some(Self {
            sides: [first.to_owned(), second.to_owned()],
            ending: number + &plain[stem.len()..],
        })
    }
}

/// Google puts the student's name first in a copy of the teacher's file, and last in an upload to
/// a form. This tells which from the whole class: the side that reads as people's names, or else
/// the side that varies more. If neither does, no names are read.
fn side_with_students(names: &[&str]) -> Option<usize> {
    let halves: Vec<Halves> = names.iter().filter_map(|name| Halves::of(name)).collect();
    let [first, second] = [0, 1].map(|side| {
        let values: HashSet<&str> = halves.iter().map(|name| &*name.sides[side]).collect();
        let are_people = values.len() > 1 && values.iter().all(|value| is_full_name(value));
        (are_people, values.len())
    });
    (first != second).then_some(usize::from(second > first))
}

fn is_full_name(text: &str) -> bool {
    let starts_small = text.starts_with(char::is_lowercase);
    text.contains(' ') && !starts_small && !text.contains(|c: char| c.is_numeric() || c == '_')
}

fn google(name: &str, side: usize) -> Option<Owner> {
    let Halves { sides, ending } = Halves::of(name)?;
    let title = &sides[1 - side];
    Some(Owner {
        student: sides[side].clone(),
        file: format!("{}{ending}", title.strip_suffix(".py").unwrap_or(title)),
        ..Owner::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each name's student and file, as `student/file`, or `-` if it has no owner.
    fn read(names: &[&str]) -> Vec<String> {
        let describe = |owner: Option<Owner>| match owner {
            Some(owner) => format!("{}/{}", owner.student, owner.file),
            None => "-".to_owned(),
        };
        owners(names).into_iter().map(describe).collect()
    }

    #[test]
    fn a_platforms_name_gives_the_student_and_the_file() {
        for (name, expected) in [
            ("Ada King_71_assignsubmission_file_", "Ada King/"),
            ("Ada King_71_assignsubmission_onlinetext", "Ada King/"),
            ("Ada_71_assignsubmission_file_my_bot.py", "Ada/my_bot.py"),
            ("Default group_assignsubmission_file", "Default group/"),
            ("kingada_101_9001_my_1_200_b.py", "kingada/my_1_200_b.py"),
            ("king_ada_LATE_101_9001_bot.py", "king_ada/bot.py"),
            ("team7_101_text.html", "team7/text.html"),
            ("LATE_anon_x7Kq2_9001_bot.py", "anon_x7Kq2/bot.py"),
            ("RPS_bo_attempt_2026-01-02-10-11-12_a.py", "bo/a.py"),
            (
                "zed_1_900_a_assignsubmission_b.py",
                "zed/a_assignsubmission_b.py",
            ),
            ("task_1_02_ada.py", "-"),
            ("first_attempt_of_ada_at_the_task.py", "-"),
            ("ada.py", "-"),
        ] {
            assert_eq!(read(&[name]), [expected], "{name}");
        }
    }

    #[test]
    fn the_class_shows_on_which_side_google_put_the_student() {
        let uploads = ["a - Ada King.py", "b - Ada King(1).py", "c - Bo Li.py.txt"];
        let expected = ["Ada King/a.py", "Ada King/b(1).py", "Bo Li/c.py.txt"];
        assert_eq!(read(&uploads), expected);

        let copies = ["ada - Rock Paper.ipynb", "bo - Rock Paper.ipynb"];
        assert_eq!(
            read(&copies),
            ["ada/Rock Paper.ipynb", "bo/Rock Paper.ipynb"]
        );
        assert_eq!(read(&["ada - one.py", "bo - two.py"]), ["-", "-"]);
    }
}
