//! Drawing the menu.

use std::time::Instant;

use ratatui::{
    buffer::Buffer,
    layout::{Margin, Rect},
    style::{Style, Stylize},
    text::{Line, Span},
    widgets::{Block, BorderType, Widget},
};
use rps_core::{Variant, game, text::printable};
use rps_proto::v1::{BotInfo, Difficulty};
use unicode_truncate::UnicodeTruncateStr;

use super::{
    entries::{Action, ENTRIES, Question},
    layout::Layout,
    state::{Menu, Step},
};
use crate::{
    display::wording::{self, difficulty},
    screen::{
        art::{self, Hand, Side},
        look::{self, Look},
        text,
        window::Scene,
    },
};

impl Scene for Menu {
    fn draw(&self, buffer: &mut Buffer, look: Look, _: Instant) {
        let (area, layout) = (buffer.area, Layout::of(buffer.area));
        let gold = if look.unicode && layout.logo.height > 1 { look::BRIGHT_GOLD } else { look::GOLD };
        let logo = [("ROCK  ", look::BLUE), ("PAPER  ", gold), ("SCISSORS", look::PINK)];
        art::shout(buffer, layout.logo, &logo, look);
        let (cursor, count, hint, keys): (_, _, _, &[_]) = match &self.step {
            Step::Typing { question, answer, objection } => {
                return draw_question(buffer, &layout, *question, answer, objection.as_deref());
            }
            Step::Bots => {
                let about = self.bots.get(self.bot).map(|bot| printable(&bot.description));
                let about = about.unwrap_or_else(|| "This server has no bots.".into());
                (self.bot, self.bots.len(), about, &[("↑↓", "move"), ("Enter", "play"), ("Esc", "back")])
            }
            Step::Entries => {
                let entry = &ENTRIES[self.entry];
                let choose: &[_] = match entry.action {
                    Action::ChangeLength | Action::ChangeVariant => &[("↑↓", "move"), ("← →", "change"), ("q", "quit")],
                    _ => &[("↑↓", "move"), ("Enter", "choose"), ("q", "quit")],
                };
                (self.entry, ENTRIES.len(), entry.hint.into(), choose)
            }
        };
        let lines = self.visible_lines(layout.list);
        for &(index, row) in &lines {
            let (label, value) = match self.step {
                Step::Bots => (printable(&self.bots[index].name), rating(&self.bots[index])),
                _ => (ENTRIES[index].label.into(), self.value(ENTRIES[index].action).fg(look::GOLD)),
            };
            draw_line(buffer, row, &label, value, index == cursor);
        }
        if let (Step::Bots, Some(&(_, first))) = (&self.step, lines.first())
            && first.y >= layout.list.y + 2
        {
            text::put(buffer, Rect { y: first.y - 2, ..first }, Line::from("  Who will you play?".bold()));
        }
        if let Some(&(_, row)) = lines.last().filter(|(index, _)| index + 1 < count) {
            text::put(buffer, row, Line::from("↓".fg(look::GREY)));
        }
        if layout.has_hand {
            let throws = self.variant.throws();
            Hand::new(throws[(cursor + 2) % throws.len()], Side::Right).draw(buffer, layout.body, look);
        }
        text::put_centred(buffer, layout.hint, &[(hint, Style::new())]);
        text::put_keys(buffer, area, keys);
    }

    fn takes_clicks(&self, _: Instant) -> bool {
        !matches!(self.step, Step::Typing { .. })
    }
}

impl Menu {
    fn value(&self, action: Action) -> String {
        match (action, self.length()) {
            (Action::ChangeLength, game::Length::FirstTo(wins)) => format!("‹ best of {} ›", 2 * wins - 1),
            (Action::ChangeLength, length) => format!("‹ {} ›", wording::length(length)),
            (Action::ChangeVariant, _) if self.variant == Variant::Classic => "‹ classic ›".into(),
            (Action::ChangeVariant, _) => "‹ lizard and Spock ›".into(),
            (Action::Ask(Question::Name), _) if self.name.is_empty() => "Guest".into(),
            (Action::Ask(Question::Name), _) => text::shortened(&printable(&self.name), 20),
            _ => String::new(),
        }
    }
}

fn rating(bot: &BotInfo) -> Span<'static> {
    let (stars, colour) = match bot.difficulty() {
        Difficulty::Easy => ("★☆☆", look::GREEN),
        Difficulty::Medium => ("★★☆", look::GOLD),
        Difficulty::Hard => ("★★★", look::PINK),
        Difficulty::Luck => return "pure luck".fg(look::GREY),
        _ => return "".into(),
    };
    format!("{} {stars}", difficulty(bot)).fg(colour)
}

fn draw_line(buffer: &mut Buffer, row: Rect, label: &str, value: Span, is_current: bool) {
    let label = text::shortened(label, row.width.saturating_sub(value.width() as u16 + 5));
    let pointer = if is_current { "▸" } else { " " };
    text::put(buffer, row, Line::from(format!("{pointer} {label}")));
    text::put(buffer, row.inner(Margin::new(1, 0)), Line::from(value).right_aligned());
    if is_current {
        buffer.set_style(row, Style::new().fg(look::BLUE).bold().reversed());
    }
}

fn draw_question(buffer: &mut Buffer, layout: &Layout, question: Question, answer: &str, objection: Option<&str>) {
    let (title, example) = match question {
        Question::Invitation => (" Paste your friend's invitation ", "It looks like: rps join HOST:PORT/K7QM2X"),
        Question::WatchCode => (" Paste the watch code ", "A player finds it by pressing ? in the match."),
        Question::AccountName => (" Which name shall be yours? ", "Nobody else on this server can then play under it."),
        Question::MatchId => (" Which match? ", "Type its id from \"My matches\", or nothing for your latest."),
        Question::Server => (" Which server shall we look on? ", "Type its address, such as localhost:50051."),
        Question::Name => (" What is your name? ", "Set RPS_NAME to have it filled in next time."),
    };
    let middle = text::narrowed(text::rows(layout.body, layout.body.height.saturating_sub(6) / 2, 6), 60);
    let field = text::rows(middle, 0, 3);
    let block = Block::bordered().border_type(BorderType::Rounded).border_style(look::BLUE);
    block.title(title.bold()).render(field, buffer);
    let (inside, answer) = (field.inner(Margin::new(2, 1)), printable(answer));
    let tail = answer.unicode_truncate_start(inside.width.saturating_sub(1).into()).0;
    text::put(buffer, inside, Line::from_iter([tail.into(), " ".reversed()]));
    let note =
        objection.map_or((example.into(), look::GREY.into()), |why| (wording::capitalised(why), look::RED.into()));
    text::put_centred(buffer, text::rows(middle, 3, 3), &[note]);
    text::put_keys(buffer, buffer.area, &[("Enter", "done"), ("Esc", "back")]);
}
