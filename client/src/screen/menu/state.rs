//! What has been chosen in the menu, and what each input does to it.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;
use rps_core::{
    Variant,
    game::Length,
    text::{player_name, printable},
};
use rps_proto::v1;

use super::{
    entries::{Action, ENTRIES, Entry, Fetch, Question},
    layout::{self, Layout},
};
use crate::{
    screen::input::Input,
    session::{Opponent, Terms},
    setup::MatchRequest,
};

const LENGTHS: [Length; 7] = [
    Length::FirstTo(2),
    Length::FirstTo(3),
    Length::FirstTo(4),
    Length::Rounds(10),
    Length::Rounds(30),
    Length::Rounds(100),
    Length::FirstTo(1),
];
const LONGEST_NAME: usize = 32;
const LONGEST_ANSWER: usize = 400;

/// What the driver is to do.
pub(super) enum MenuAction {
    Play(Box<MatchRequest>),
    ListBots,
    Read(&'static str, Fetch),
    Replay(Option<String>),
    SignUp(String),
    Quit,
}

#[derive(Default)]
pub(super) enum Step {
    #[default]
    Entries,
    Bots,
    Typing {
        question: Question,
        answer: String,
        objection: Option<String>,
    },
}

#[derive(Default)]
pub(super) struct Menu {
    pub(super) step: Step,
    pub(super) entry: usize,
    pub(super) bots: Vec<v1::BotInfo>,
    pub(super) bot: usize,
    pub(super) name: String,
    pub(super) variant: Variant,
    length: usize,
    /// Without one, playing anyone starts by asking where.
    has_server: bool,
}

impl Menu {
    pub(super) fn new(name: String, has_server: bool) -> Self {
        Self { name, has_server, ..Self::default() }
    }

    pub(super) fn length(&self) -> Length {
        LENGTHS[self.length]
    }

    /// A bot that needs an argument is for the command line.
    pub(super) fn offer_bots(&mut self, mut bots: Vec<v1::BotInfo>) {
        bots.retain(|bot| !bot.name.contains(':'));
        bots.sort_by_key(|bot| bot.difficulty);
        self.bot = self.bot.min(bots.len().saturating_sub(1));
        (self.bots, self.step) = (bots, Step::Bots);
    }

    /// Each line's index, with its row.
    pub(super) fn visible_lines(&self, list: Rect) -> Vec<(usize, Rect)> {
        let spaced =
            |(index, entry): (usize, &Entry)| entry.starts_group.then_some(None).into_iter().chain([Some(index)]);
        match self.step {
            Step::Bots => layout::visible(self.bot, (0..self.bots.len()).map(Some).collect(), list),
            _ => layout::visible(self.entry, ENTRIES.iter().enumerate().flat_map(spaced).collect(), list),
        }
    }

    pub(super) fn handle(&mut self, input: &Input, area: Rect) -> Option<MenuAction> {
        if matches!(self.step, Step::Typing { .. }) {
            return self.handle_typing(input);
        }
        let clicked = match input {
            Input::Click(at) => {
                Some(self.visible_lines(Layout::of(area).list).into_iter().find(|(_, row)| row.contains(*at))?.0)
            }
            _ => None,
        };
        let is_main = matches!(self.step, Step::Entries);
        let (cursor, count) = if is_main { (&mut self.entry, ENTRIES.len()) } else { (&mut self.bot, self.bots.len()) };
        *cursor = clicked.unwrap_or(*cursor);
        match clicked.map(|_| KeyCode::Enter).or(input.command())? {
            KeyCode::Up | KeyCode::BackTab | KeyCode::Char('k') => *cursor = (*cursor + count).checked_sub(1)? % count,
            KeyCode::Down | KeyCode::Tab | KeyCode::Char('j') => *cursor = (*cursor + 1).checked_rem(count)?,
            KeyCode::Home => *cursor = 0,
            KeyCode::End => *cursor = count.saturating_sub(1),
            KeyCode::Left if is_main => self.adjust(LENGTHS.len() - 1),
            KeyCode::Right if is_main => self.adjust(1),
            KeyCode::Enter | KeyCode::Char(' ') if is_main => return self.choose(),
            KeyCode::Enter | KeyCode::Char(' ') => {
                return play(MatchRequest::Bot(Opponent::bot(&self.bots.get(self.bot)?.name), self.terms()));
            }
            KeyCode::Char('q') if is_main => return Some(MenuAction::Quit),
            KeyCode::Esc if is_main => self.entry = ENTRIES.len() - 1,
            KeyCode::Esc | KeyCode::Left | KeyCode::Backspace | KeyCode::Char('q') => self.step = Step::Entries,
            _ => {}
        }
        None
    }

    fn adjust(&mut self, steps: usize) {
        match (ENTRIES[self.entry].action, self.variant) {
            (Action::ChangeLength, _) => self.length = (self.length + steps) % LENGTHS.len(),
            (Action::ChangeVariant, Variant::Classic) => self.variant = Variant::LizardSpock,
            (Action::ChangeVariant, _) => self.variant = Variant::Classic,
            _ => {}
        }
    }

    fn choose(&mut self) -> Option<MenuAction> {
        let entry = &ENTRIES[self.entry];
        match entry.action {
            Action::ChooseBot => return Some(MenuAction::ListBots),
            Action::Host => return play(MatchRequest::Host(self.terms(), None)),
            Action::Quick if self.has_server => return play(MatchRequest::Quick(self.terms(), None)),
            Action::Quick => self.ask(Question::Server),
            Action::Resume => return play(MatchRequest::Resume(None)),
            Action::Read(fetch) => return Some(MenuAction::Read(entry.label, fetch)),
            Action::Quit => return Some(MenuAction::Quit),
            Action::ChangeLength | Action::ChangeVariant => self.adjust(1),
            Action::Ask(question) => self.ask(question),
        }
        None
    }

    fn ask(&mut self, question: Question) {
        let answer = if question == Question::Name { printable(&self.name) } else { String::new() };
        self.step = Step::Typing { question, answer, objection: None };
    }

    fn handle_typing(&mut self, input: &Input) -> Option<MenuAction> {
        let Step::Typing { question, mut answer, .. } = std::mem::take(&mut self.step) else { return None };
        let mut objection = None;
        match input {
            Input::Key(KeyCode::Char(typed)) => append(&mut answer, &typed.to_string()),
            Input::Paste(text) => append(&mut answer, text),
            Input::Key(KeyCode::Backspace) => _ = answer.pop(),
            Input::Key(KeyCode::Esc) => return None,
            Input::Key(KeyCode::Enter) => match self.accept(question, answer.trim()) {
                Ok(action) => return action,
                Err(why) => objection = Some(why),
            },
            _ => {}
        }
        self.step = Step::Typing { question, answer, objection };
        None
    }

    fn accept(&mut self, question: Question, answer: &str) -> Result<Option<MenuAction>, String> {
        Ok(match question {
            Question::Invitation => play(MatchRequest::Join(answer.parse()?)),
            Question::WatchCode => play(MatchRequest::Watch(answer.parse()?)),
            Question::AccountName => Some(MenuAction::SignUp(answer.into())),
            Question::MatchId => Some(MenuAction::Replay((!answer.is_empty()).then(|| answer.into()))),
            Question::Server => play(MatchRequest::Quick(self.terms(), Some(answer.parse()?))),
            Question::Name => {
                self.name = player_name(answer, LONGEST_NAME).map_err(|error| error.to_string())?.into();
                None
            }
        })
    }

    fn terms(&self) -> Terms {
        Terms::from(self.length()).variant(self.variant)
    }
}

fn play(request: MatchRequest) -> Option<MenuAction> {
    Some(MenuAction::Play(Box::new(request)))
}

fn append(answer: &mut String, text: &str) {
    let room = LONGEST_ANSWER.saturating_sub(answer.chars().count());
    answer.extend(text.chars().map(|typed| if typed.is_control() { ' ' } else { typed }).take(room));
}
