//! A program's input and error output. Neither a program that never reads, nor one that floods its
//! error output, holds up a match.

use std::{future, time::Duration};

use rps_core::{Throw, text::printable};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::ChildStdin,
    sync::watch,
    time::timeout,
};
use tokio_util::task::AbortOnDropHandle;

/// A program that leaves more bytes than this unread has its input closed.
const MAX_UNREAD_BYTES: usize = 8 << 20;
/// How much of the end of a program's error output is kept.
const MAX_TAIL_BYTES: usize = 4096;
/// How many lines of error output are shown to the user.
pub(super) const MAX_SHOWN_LINES: usize = 8;
const MAX_LINE_CHARACTERS: usize = 200;

/// The throws on their way to a program's input.
pub(super) struct Input {
    /// The pipe is `None` once the input has been closed.
    pipe: Option<ChildStdin>,
    unsent: Vec<u8>,
    /// Whether to close the pipe once all has been sent.
    is_ending: bool,
}

impl Input {
    pub(super) fn new(pipe: ChildStdin) -> Self {
        Self {
            pipe: Some(pipe),
            unsent: Vec::new(),
            is_ending: false,
        }
    }

    /// Queues a throw, to be sent by [`Self::feed_during`].
    pub(super) fn queue(&mut self, throw: Throw) {
        self.is_ending |= self.unsent.len() > MAX_UNREAD_BYTES;
        if self.pipe.is_some() && !self.is_ending {
            self.unsent.extend(format!("{throw}\n").bytes());
        }
    }

    /// Ends the program's input, after the throws that are already queued.
    pub(super) fn end(&mut self) {
        self.is_ending = true;
    }

    /// Sends what the program will take while `work` is awaited. Cancelling this loses nothing.
    pub(super) async fn feed_during<T>(&mut self, work: impl Future<Output = T>) -> T {
        let feeding = async {
            self.send().await;
            future::pending().await
        };
        tokio::select! {
            biased;
            never = feeding => never,
            result = work => result,
        }
    }

    async fn send(&mut self) {
        let Some(pipe) = &mut self.pipe else {
            return;
        };
        while !self.unsent.is_empty() {
            match pipe.write(&self.unsent).await {
                Ok(written @ 1..) => _ = self.unsent.drain(..written),
                _ => {
                    self.pipe = None;
                    return;
                }
            }
        }
        if self.is_ending {
            // On Windows, Tokio writes from another thread, so the last write may be under way.
            _ = pipe.flush().await;
            self.pipe = None;
        }
    }
}

/// Reads a program's error output as it comes, and keeps only the end.
pub(crate) struct ErrorOutput {
    tail: watch::Receiver<Vec<u8>>,
    _reader: AbortOnDropHandle<()>,
}

impl ErrorOutput {
    pub(crate) fn follow(pipe: impl AsyncRead + Send + Unpin + 'static) -> Self {
        let (sender, tail) = watch::channel(Vec::new());
        let reader = tokio::spawn(keep_tail(pipe, sender));
        Self {
            tail,
            _reader: AbortOnDropHandle::new(reader),
        }
    }

    /// Waits up to `time_limit` for every process that can write to the output to close it.
    pub(super) async fn wait_for_end(&mut self, time_limit: Duration) {
        // `changed` fails when the reader task has ended and dropped its sender.
        let ended = async { while self.tail.changed().await.is_ok() {} };
        _ = timeout(time_limit, ended).await;
    }

    /// Waits up to `time_limit` for the output to end, and returns its last lines.
    pub(crate) async fn last_lines(&mut self, time_limit: Duration) -> Vec<String> {
        self.wait_for_end(time_limit).await;
        last_displayable_lines(&self.text())
    }

    /// All that is kept of the output so far.
    pub(super) fn text(&self) -> String {
        String::from_utf8_lossy(&self.tail.borrow()).into_owned()
    }
}

/// As many of the last lines of `text` as are shown to the user, made safe for a terminal.
pub(crate) fn last_displayable_lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = displayable_lines(text).collect();
    lines.split_off(lines.len().saturating_sub(MAX_SHOWN_LINES))
}

async fn keep_tail(mut pipe: impl AsyncRead + Unpin, tail: watch::Sender<Vec<u8>>) {
    let mut buffer = [0; 4096];
    while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
        tail.send_modify(|tail| {
            tail.extend(&buffer[..length]);
            let excess = tail.len().saturating_sub(MAX_TAIL_BYTES);
            tail.drain(..excess);
        });
    }
}

/// The lines of `text` that are not blank, shortened and escaped for a terminal.
pub(super) fn displayable_lines(text: &str) -> impl Iterator<Item = String> {
    text.lines()
        .filter(|line| !line.trim().is_empty())
        .map(displayable_line)
}

/// Makes a line of a program's error output safe to show: tabs become spaces, a long line is cut,
/// and control characters are escaped.
fn displayable_line(line: &str) -> String {
    let line = line.replace('\t', "    ");
    match line.char_indices().nth(MAX_LINE_CHARACTERS) {
        Some((cut, _)) => printable(&line[..cut]) + "...",
        None => printable(&line),
    }
}
