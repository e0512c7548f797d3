//! A link as a QR code, for a phone's camera.

use qrcode::{EcLevel, QrCode};
use ratatui::{buffer::Buffer, layout::Rect, style::Color};

use super::canvas::Canvas;
use crate::screen::look::Look;

/// The light border that the standard asks for, in modules.
const QUIET_ZONE: u16 = 4;
// Outside the 16 colours that themes change.
const DARK: Color = Color::Indexed(16);
const LIGHT: Color = Color::Indexed(231);

pub(in crate::screen) struct Qr(QrCode);

impl Qr {
    /// None if the link is too long for one. A screen is never smudged, so it has the least error correction.
    pub(in crate::screen) fn of(link: &str) -> Option<Self> {
        QrCode::with_error_correction_level(link, EcLevel::L).ok().map(Self)
    }

    /// In cells, across and down.
    pub(in crate::screen) fn size(&self) -> (u16, u16) {
        let side = self.0.width() as u16 + 2 * QUIET_ZONE;
        (side, side.div_ceil(2))
    }

    /// Without colour, the text is taken to be light on dark. Phones read the reverse too.
    pub(in crate::screen) fn draw(&self, buffer: &mut Buffer, area: Rect, look: Look) {
        let (mut canvas, (side, _)) = (Canvas::over(area), self.size());
        let module = |at: u16| at.checked_sub(QUIET_ZONE).map(usize::from).filter(|&at| at < self.0.width());
        for (x, y) in (0..side).flat_map(|y| (0..side).map(move |x| (x, y))) {
            let is_dark = module(x).zip(module(y)).is_some_and(|at| self.0[at] == qrcode::Color::Dark);
            if look.colour || !is_dark {
                canvas.set(x.into(), y.into(), if is_dark { DARK } else { LIGHT });
            }
        }
        canvas.paint(buffer, look);
    }
}
