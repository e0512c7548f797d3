//! Drawing the wait for an opponent.

use ratatui::{buffer::Buffer, style::Style};
use rps_core::Throw;

use super::state::MatchView;
use crate::{
    display::wording,
    screen::{
        art::{Hand, Side},
        look::{self, Look},
        text,
    },
    session::Waiting,
};

const TEXT_ROWS: u16 = 11;
const SMALLEST_HAND_ROWS: u16 = 6;

pub(super) fn draw(view: &MatchView, buffer: &mut Buffer, look: Look) {
    let area = buffer.area;
    let spare = area.height.saturating_sub(TEXT_ROWS);
    let hand_rows = if spare >= SMALLEST_HAND_ROWS && view.state.waiting.is_some() { spare } else { 0 };
    if hand_rows > 0 {
        let stage = text::rows(area, 0, hand_rows);
        Hand::new(Throw::Paper, Side::Left).draw(buffer, stage, look);
        Hand { faded: true, ..Hand::new(Throw::Rock, Side::Right) }.draw(buffer, stage, look);
    }
    let body = text::rows(area, hand_rows, area.height - hand_rows - 1);
    text::put_centred(buffer, text::narrowed(body, 78), &paragraphs(view));
    text::put_keys(buffer, area, &[("q", "cancel")]);
}

fn paragraphs(view: &MatchView) -> Vec<(String, Style)> {
    let (plain, bold, quiet) = (Style::new(), Style::new().bold(), Style::new().fg(look::GREY));
    let mut paragraphs = match (&view.state.outage, &view.state.waiting, &view.context.last_opponent) {
        (Some(cause), ..) => vec![(format!("Reconnecting: {cause}…"), bold.fg(look::RED))],
        (_, None, _) => return vec![("Connecting…".into(), quiet)],
        (_, _, Some(last_opponent)) => {
            return vec![(format!("Waiting for {last_opponent} to accept the rematch…"), bold)];
        }
        (_, Some(Waiting { code, .. }), _) if code.is_empty() => vec![("Waiting for an opponent…".into(), bold)],
        (_, Some(Waiting { code, address, .. }), _) => {
            let mut invitation = vec![
                ("Send your friend this command:".into(), plain),
                (String::new(), plain),
                (format!("rps join {address}/{code}"), bold.fg(look::BLUE)),
                (String::new(), plain),
                ("Waiting for them to join…".into(), plain),
                (String::new(), plain),
            ];
            let advice = wording::loopback_advice(address, view.context.is_self_hosted);
            invitation.extend(advice.map(|advice| (advice.into(), quiet)));
            invitation
        }
    };
    paragraphs.extend(view.context.notices.iter().map(|notice| (notice.clone(), quiet)));
    paragraphs
}
