//! Drawing the wait for an opponent.

use ratatui::{buffer::Buffer, style::Style};
use rps_core::Throw;

use super::state::Bout;
use crate::{
    game::{event::Waiting, wording},
    screen::{
        art::{Hand, Side},
        look::{self, Look},
        text,
    },
};

const TEXT_ROWS: u16 = 11;
const SMALLEST_HAND_ROWS: u16 = 6;

pub(super) fn draw(bout: &Bout, buffer: &mut Buffer, look: Look) {
    let area = buffer.area;
    let spare = area.height.saturating_sub(TEXT_ROWS);
    let hand_rows = if spare >= SMALLEST_HAND_ROWS && bout.standing.waiting.is_some() { spare } else { 0 };
    if hand_rows > 0 {
        let stage = text::rows(area, 0, hand_rows);
        Hand::new(Throw::Paper, Side::Left).draw(buffer, stage, look);
        Hand { faded: true, ..Hand::new(Throw::Rock, Side::Right) }.draw(buffer, stage, look);
    }
    let body = text::rows(area, hand_rows, area.height - hand_rows - 1);
    text::put_centred(buffer, text::narrowed(body, 78), &paragraphs(bout));
    text::put_keys(buffer, area, &[("q", "cancel")]);
}

fn paragraphs(bout: &Bout) -> Vec<(String, Style)> {
    let (plain, bold, quiet) = (Style::new(), Style::new().bold(), Style::new().fg(look::GREY));
    let mut paragraphs = match (&bout.standing.outage, &bout.standing.waiting, &bout.setting.rival) {
        (Some(cause), ..) => vec![(format!("Reconnecting: {cause}…"), bold.fg(look::RED))],
        (_, None, _) => return vec![("Connecting…".into(), quiet)],
        (_, _, Some(rival)) => return vec![(format!("Waiting for {rival} to accept the rematch…"), bold)],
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
            let advice = wording::loopback_advice(address, bout.setting.is_self_hosted);
            invitation.extend(advice.map(|advice| (advice.into(), quiet)));
            invitation
        }
    };
    paragraphs.extend(bout.setting.notices.iter().map(|notice| (notice.clone(), quiet)));
    paragraphs
}
