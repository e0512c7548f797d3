//! Celebration: sparks for a round, confetti and a cup for a match.

use std::f32::consts::TAU;

use ratatui::{buffer::Buffer, layout::Rect, style::Color};

use super::canvas::Canvas;
use crate::screen::look::{self, Look};

const FESTIVE: [Color; 5] = [look::GOLD, look::PINK, look::BLUE, look::GREEN, Color::Indexed(135)];

/// The same number from 0 to 1 for the same arguments, so that a frame depends on its time alone.
fn scatter(index: u32, aspect: u32) -> f32 {
    let mixed = (index * 8 + aspect + 1).wrapping_mul(0x9e37_79b9);
    ((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 16) as f32 / 65536.0
}

/// `x` and `y` go from 0 to 1 across the area. Whatever is drawn there already stays in front.
fn dot(buffer: &mut Buffer, area: Rect, (x, y): (f32, f32), symbol: char, colour: Color) {
    if (0.0..1.0).contains(&x) && (0.0..1.0).contains(&y) {
        let position = (area.x + (x * f32::from(area.width)) as u16, area.y + (y * f32::from(area.height)) as u16);
        if let Some(cell) = buffer.cell_mut(position).filter(|cell| cell.symbol() == " " && cell.bg == Color::Reset) {
            cell.set_char(symbol).set_fg(colour);
        }
    }
}

/// Stars fly out from the middle of `area`, and stay around its edge when `progress` reaches 1.
pub(crate) fn sparks(buffer: &mut Buffer, area: Rect, progress: f32) {
    let count = u32::from(area.width) / 3 + 4;
    let reach = 1.0 - (1.0 - progress).powi(2) * 0.6;
    for index in 0..count {
        let (sin, cos) = (TAU * (index as f32 + scatter(index, 0)) / count as f32).sin_cos();
        let radius = reach * (0.46 + 0.1 * scatter(index, 1));
        let symbol = ['✦', '+', '✦', '·'][(index + (progress * 4.0) as u32) as usize % 4];
        dot(buffer, area, (0.55 + radius * cos * 0.85, 0.5 + radius * sin), symbol, look::GOLD);
    }
}

/// Falls from above, and hangs in the air when `progress` reaches 1.
pub(crate) fn confetti(buffer: &mut Buffer, area: Rect, progress: f32) {
    let to_fall = (1.0 - progress).powi(2);
    for index in 0..area.area() / 9 {
        let y = 2.0 * scatter(index, 0) - to_fall * (2.0 + scatter(index, 1));
        let x = scatter(index, 2) + 0.02 * (9.0 * y + index as f32).sin();
        let symbol = ['▪', '✦', '•', '▴'][index as usize % 4];
        dot(buffer, area, (x, y), symbol, FESTIVE[index as usize % FESTIVE.len()]);
    }
}

#[rustfmt::skip]
const CUP: [&str; 16] = [
    "   -----------   ",
    "---o*ooooooo-----",
    "-  o*ooooooo--  -",
    "-  o*ooooooo--  -",
    "-- o*ooooooo-- --",
    " --o*ooooooo---- ",
    "   -o*ooooo---   ",
    "    ooooooo--    ",
    "     oooo---     ",
    "       o--       ",
    "       o--       ",
    "      ooo--      ",
    "     ooooo--     ",
    "    #########    ",
    "    ##*****##    ",
    "   ###########   ",
];

/// Centred in `area`, if there is room.
pub(crate) fn cup(buffer: &mut Buffer, area: Rect, look: Look) {
    let mut canvas = Canvas::over(area);
    let ((width, height), cup_width, cup_height) = (canvas.size(), CUP[0].len() as i32, CUP.len() as i32);
    let scale = (width / cup_width).min(height / cup_height).min(2);
    if !look.unicode {
        return;
    }
    let (left, top) = ((width - cup_width * scale) / 2, (height - cup_height * scale) / 2);
    for y in 0..cup_height * scale {
        for x in 0..cup_width * scale {
            let colour = match CUP[(y / scale) as usize].as_bytes()[(x / scale) as usize] {
                b'o' => 220,
                b'-' => 172,
                b'#' => 94,
                b'*' if look.colour => 229,
                _ => continue,
            };
            canvas.set(left + x, top + y, Color::Indexed(colour));
        }
    }
    canvas.paint(buffer, look);
}
