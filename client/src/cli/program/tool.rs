//! Running a tool, such as a compiler, to its end.

use std::{io, process::ExitStatus, time::Duration};

use tokio::{
    io::{AsyncRead, AsyncReadExt, copy, sink},
    join,
};

use super::{
    fault::Fault,
    pipes::{MAX_SHOWN_LINES, displayable_lines},
    site::Site,
};

/// How long a tool that has closed its output gets to exit.
const EXIT_TIME: Duration = Duration::from_secs(30);
/// How much of the start of each output stream is kept.
const MAX_KEPT_BYTES: u64 = 1 << 20;

/// How a tool ended, and what it printed.
pub(crate) struct ToolRun {
    /// The tool's exit status, or why it was stopped.
    pub(crate) status: Result<ExitStatus, Fault>,
    pub(crate) output: String,
    /// The first lines of error output, escaped so that they are safe to show on a terminal.
    pub(crate) first_errors: Vec<String>,
}

impl ToolRun {
    pub(crate) fn has_succeeded(&self) -> bool {
        self.status.as_ref().is_ok_and(ExitStatus::success)
    }
}

/// Runs `command` at `site` with no input, and kills it after `time_limit` of its own time.
pub(crate) async fn run_tool(
    command: &str,
    site: &Site,
    time_limit: Duration,
) -> io::Result<ToolRun> {
    let (group, pipes) = site.start(command, &[])?;
    drop(pipes.input);
    let mut watch = site.watch(&group);
    let streams = async { join!(read_start(pipes.output), read_start(pipes.errors)) };
    let (output, errors) = match watch.within(time_limit, streams).await {
        Ok(streams) => streams,
        Err(fault) => {
            return Ok(ToolRun {
                status: Err(fault),
                output: String::new(),
                first_errors: Vec::new(),
            });
        }
    };
    let status = group.exit_status(EXIT_TIME).await;
    Ok(ToolRun {
        status: match watch.excess() {
            Some(excess) => Err(Fault::Exceeded(excess)),
            None => status.ok_or(Fault::Silent(EXIT_TIME)),
        },
        output,
        first_errors: displayable_lines(&errors).take(MAX_SHOWN_LINES).collect(),
    })
}

/// Returns the start of a stream. The rest is read and discarded, so that the tool never blocks on
/// a full pipe.
async fn read_start(mut pipe: impl AsyncRead + Unpin) -> String {
    let mut bytes = Vec::new();
    _ = (&mut pipe)
        .take(MAX_KEPT_BYTES)
        .read_to_end(&mut bytes)
        .await;
    _ = copy(&mut pipe, &mut sink()).await;
    String::from_utf8_lossy(&bytes).into_owned()
}
