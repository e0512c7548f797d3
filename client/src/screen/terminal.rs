//! Taking the terminal over, and giving it back on every way out.

use std::{
    io::{self, BufWriter, IsTerminal, Stdout},
    panic,
    sync::{
        Once,
        atomic::{AtomicBool, Ordering},
    },
};

use crossterm::{
    cursor::Show,
    event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture},
    execute,
    style::ResetColor,
    terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode},
};
use ratatui::{backend::CrosstermBackend, buffer::Buffer};

static TAKEN: AtomicBool = AtomicBool::new(false);

/// Large enough for a frame to go out in one write, which keeps it from tearing.
const FRAME_BYTES: usize = 64 * 1024;

pub(super) fn is_attached() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// Does nothing unless the terminal is taken, so it is safe on any path, any number of times.
pub(crate) fn restore_terminal() {
    if TAKEN.swap(false, Ordering::SeqCst) {
        _ = execute!(io::stdout(), DisableMouseCapture);
        _ = disable_raw_mode();
        _ = execute!(io::stdout(), ResetColor, LeaveAlternateScreen, Show, DisableBracketedPaste);
    }
}

pub(super) struct Terminal {
    frames: ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    has_mouse: bool,
}

impl Terminal {
    pub(super) fn take() -> io::Result<Self> {
        static PANIC_HOOK: Once = Once::new();
        // Before the message is printed, or it would vanish with the alternate screen.
        PANIC_HOOK.call_once(|| {
            let report = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                restore_terminal();
                report(panic);
            }));
        });
        let backend = CrosstermBackend::new(BufWriter::with_capacity(FRAME_BYTES, io::stdout()));
        let terminal = Self { frames: ratatui::Terminal::new(backend)?, has_mouse: false };
        TAKEN.store(true, Ordering::SeqCst);
        enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen)?;
        // An old Windows console has no bracketed paste, and can do without.
        _ = execute!(io::stdout(), EnableBracketedPaste);
        Ok(terminal)
    }

    /// While the game has the mouse, the player cannot select text with it.
    pub(super) fn capture_mouse(&mut self, wanted: bool) -> io::Result<()> {
        match (std::mem::replace(&mut self.has_mouse, wanted), wanted) {
            (false, true) => execute!(io::stdout(), EnableMouseCapture),
            (true, false) => execute!(io::stdout(), DisableMouseCapture),
            _ => Ok(()),
        }
    }

    pub(super) fn draw(&mut self, paint: impl FnOnce(&mut Buffer)) -> io::Result<()> {
        if !TAKEN.load(Ordering::SeqCst) {
            return Err(io::Error::other("the game stopped after an internal error"));
        }
        self.frames.draw(|frame| paint(frame.buffer_mut())).map(drop)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore_terminal();
        // Ratatui's own clean-up prints its failure, which panics if the terminal has hung up.
        _ = self.frames.show_cursor();
    }
}
