//! The loop that shows a scene (whatever fills the window, such as the menu or a match) and waits
//! for the player. Nothing is drawn until something changes.

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

use crossterm::event::{Event, EventStream};
use futures_util::StreamExt;
use ratatui::{buffer::Buffer, layout::Rect, style::Style};
use tokio::time::timeout_at;

use super::{
    input::Input,
    job_control::JobControl,
    look::Look,
    terminal::{self, Terminal, restore_terminal},
    text,
};
use crate::cli::console::{Failure, Interrupt};

const MIN_WIDTH: u16 = 40;
const MIN_HEIGHT: u16 = 12;
/// The time between the frames of an animation.
pub(super) const FRAME_INTERVAL: Duration = Duration::from_millis(33);
/// The least time between frames. It limits the cost of a flood of events, as when a long match
/// resumes.
const MIN_FRAME_INTERVAL: Duration = Duration::from_millis(15);
/// The time after which a screen with no animation or clock is drawn again anyway, so that the wait
/// for input always has a deadline.
const MAX_FRAME_INTERVAL: Duration = Duration::from_secs(3600);

/// Something that fills the window, such as the menu or a match.
pub(super) trait Scene {
    /// Draws the scene as it is at `now`. The buffer is at least `MIN_WIDTH` by `MIN_HEIGHT`.
    fn draw(&self, buffer: &mut Buffer, look: Look, now: Instant);

    /// Returns when the picture will next change without any input, as an animation or a clock
    /// does.
    fn next_change(&self, _now: Instant) -> Option<Instant> {
        None
    }

    /// Whether the scene wants mouse clicks. If it does not, the player can select text on it.
    fn takes_clicks(&self, _now: Instant) -> bool {
        false
    }
}

/// Fills `buffer` with a frame of `scene`, or with a request for a larger window.
pub(super) fn render(scene: &impl Scene, buffer: &mut Buffer, look: Look, now: Instant) {
    let area = buffer.area;
    if area.width >= MIN_WIDTH && area.height >= MIN_HEIGHT {
        scene.draw(buffer, look, now);
    } else {
        let advice =
            format!("Make the window at least {MIN_WIDTH} by {MIN_HEIGHT}, or use --plain.");
        text::put_centred(buffer, area, &[(advice, Style::new())]);
    }
    look.restrict(buffer);
}

/// The full screen, with its keyboard and mouse.
pub(super) struct Window {
    events: EventStream,
    terminal: Terminal,
    interrupt: Interrupt,
    job_control: JobControl,
    /// The earliest time at which another frame may be drawn.
    next_frame: Instant,
    pub(super) look: Look,
    /// The window's area in the latest frame, which is the layout that a click was aimed at.
    pub(super) area: Rect,
    /// The warnings that have been shown in this window, so that none is shown twice.
    pub(super) warned: HashSet<String>,
}

impl Window {
    pub(super) fn open(look: Look, interrupt: &Interrupt) -> Result<Self, Failure> {
        interrupt.guard_terminal(restore_terminal)?;
        let job_control = JobControl::listen()?;
        let terminal = Terminal::open().map_err(|error| {
            Failure::Failed(format!("cannot use the full screen ({error}); try --plain"))
        })?;
        Ok(Self {
            events: EventStream::new(),
            terminal,
            interrupt: interrupt.clone(),
            job_control,
            next_frame: Instant::now(),
            look,
            area: Rect::ZERO,
            warned: HashSet::new(),
        })
    }

    /// Keeps `scene` on show until the player does something. This is cancel safe: dropping the
    /// future loses no input.
    pub(super) async fn show(&mut self, scene: &impl Scene) -> Result<Input, Failure> {
        match self.draw_until_input(scene).await {
            // If the terminal has closed, the player has left, and the error is only a result of
            // that.
            Err(_) if !terminal::is_attached() => Err(Failure::Interrupted),
            result => result,
        }
    }

    /// Draws `scene`, and draws it again whenever it changes, until the player gives an input for
    /// it. Ctrl-C becomes an error. Ctrl-Z suspends the game, and the full screen is entered again
    /// when the game resumes.
    async fn draw_until_input(&mut self, scene: &impl Scene) -> Result<Input, Failure> {
        loop {
            let redraw_at = self.draw_if_due(scene)?;
            let wait = next_input(&mut self.events, redraw_at);
            tokio::select! {
                () = self.job_control.resumed(restore_terminal) => self.terminal.enter_full_screen()?,
                input = self.interrupt.or_interrupted(wait) => match input? {
                    Some(Input::Interrupt) => return Err(Failure::Interrupted),
                    Some(Input::Suspend) => self.job_control.suspend(),
                    Some(input) => return Ok(input),
                    None => {}
                },
            }
        }
    }

    /// Draws a frame, unless the last one was too recent. Returns when to call this again.
    fn draw_if_due(&mut self, scene: &impl Scene) -> Result<Instant, Failure> {
        let now = Instant::now();
        if now < self.next_frame {
            return Ok(self.next_frame);
        }
        self.terminal.capture_mouse(scene.takes_clicks(now))?;
        self.terminal.draw(|buffer| {
            self.area = buffer.area;
            render(scene, buffer, self.look, now);
        })?;
        self.next_frame = Instant::now() + MIN_FRAME_INTERVAL;
        Ok(scene.next_change(now).unwrap_or(now + MAX_FRAME_INTERVAL))
    }
}

/// Waits for the player's next input. Returns `None` if the scene needs drawing first, because the
/// window was resized or `redraw_at` has come.
async fn next_input(
    events: &mut EventStream,
    redraw_at: Instant,
) -> Result<Option<Input>, Failure> {
    loop {
        let Ok(event) = timeout_at(redraw_at.into(), events.next()).await else {
            return Ok(None);
        };
        // The stream of events ends when the terminal closes.
        let event = event.ok_or(Failure::Interrupted)??;
        if matches!(event, Event::Resize(..)) {
            return Ok(None);
        }
        if let Some(input) = Input::read(event) {
            return Ok(Some(input));
        }
    }
}
