//! A user's program as a player. The program prints a throw on each line, and may read its
//! opponent's throws from its input.

mod answer;
mod fault;
mod group;
mod pipes;
mod sandbox;
mod shell;
mod site;
mod tool;
#[cfg(target_os = "linux")]
mod usage;
mod watch;

use std::{io, path::PathBuf, time::Duration};

pub(crate) use answer::{MAX_ANSWER, read as read_answer};
pub(crate) use fault::{Fault, Forfeit, indented_details};
use group::Group;
pub(crate) use group::{end_all, watch_signals};
use pipes::Input;
pub(crate) use pipes::{ErrorOutput, last_displayable_lines};
use rps_core::{Throw, Variant, text::quoted};
pub(crate) use sandbox::Sandbox;
pub(crate) use shell::quote;
pub(crate) use site::Site;
use tokio::{
    io::{AsyncReadExt, BufReader},
    process::ChildStdout,
    time::timeout,
};
pub(crate) use tool::{ToolRun, run_tool};
use watch::Watch;

use crate::cli::console::Failure;

/// How long to wait for a program that is ending to exit, or to close one of its streams.
const GRACE_PERIOD: Duration = Duration::from_millis(500);

/// A program that runs for one match. Dropping this kills the program and every process that it
/// started.
pub(crate) struct Program {
    /// Only the arena's programs are watched.
    watch: Option<Watch>,
    group: Group,
    variant: Variant,
    input: Input,
    output: BufReader<ChildStdout>,
    /// What has been read of the next throw's line, kept so that a cancelled wait loses nothing.
    partial_answer: Vec<u8>,
    errors: ErrorOutput,
}

impl Program {
    /// Starts `command` through the system's shell, in the current folder and with no limits.
    ///
    /// The shell starts even if the command does not exist, so that mistake shows only when the
    /// first throw is awaited. `seed` is for the program's own random choices, and has 32 bits
    /// because every language's generator accepts that many.
    pub(crate) fn spawn(
        command: &str,
        variant: Variant,
        rounds: u32,
        seed: u32,
    ) -> Result<Self, Failure> {
        let here = Site {
            folder: PathBuf::from("."),
            sandbox: None,
            max_memory: u64::MAX,
        };
        Self::start(&here, command, variant, rounds, seed)
    }

    /// Starts `command` as [`Self::spawn`] does, but at `site`, within its limits, and with a clock
    /// of the program's own for its turns.
    pub(crate) fn spawn_watched(
        site: &Site,
        command: &str,
        variant: Variant,
        rounds: u32,
        seed: u32,
    ) -> Result<Self, Failure> {
        let mut program = Self::start(site, command, variant, rounds, seed)?;
        program.watch = Some(site.watch(&program.group));
        Ok(program)
    }

    fn start(
        site: &Site,
        command: &str,
        variant: Variant,
        rounds: u32,
        seed: u32,
    ) -> Result<Self, Failure> {
        let variables = [
            ("RPS_ROUNDS", rounds.to_string()),
            ("RPS_VARIANT", variant.to_string()),
            ("RPS_BOT_SEED", seed.to_string()),
            // Python otherwise orders a set of strings differently in every run.
            ("PYTHONHASHSEED", seed.to_string()),
        ];
        let started = site.start(command, &variables);
        let (group, pipes) = started.map_err(|error| match error.kind() {
            io::ErrorKind::Interrupted => Failure::Interrupted,
            _ => Failure::Failed(format!("cannot start {}: {error}", quoted(command))),
        })?;
        Ok(Self {
            watch: None,
            group,
            variant,
            input: Input::new(pipes.input),
            output: BufReader::new(pipes.output),
            partial_answer: Vec::new(),
            errors: ErrorOutput::follow(pipes.errors),
        })
    }

    /// Waits up to `time_limit` for the program's next throw. Cancelling the wait loses nothing.
    pub(crate) async fn next_throw(&mut self, time_limit: Duration) -> Result<Throw, Fault> {
        let answer = read_answer(&mut self.output, &mut self.partial_answer, self.variant);
        let answer = self.input.feed_during(answer);
        let answer = match &mut self.watch {
            Some(watch) => watch.within(time_limit, answer).await?,
            None => timeout(time_limit, answer)
                .await
                .map_err(|_| Fault::Silent(time_limit))?,
        };
        match answer? {
            Some(throw) => Ok(throw),
            None => Err(Fault::Ended(self.group.exit_status(GRACE_PERIOD).await)),
        }
    }

    /// How much of a watched program's own time its latest throw took.
    pub(crate) fn time_taken(&self) -> Duration {
        let watch = self.watch.as_ref();
        watch.map_or(Duration::ZERO, |watch| watch.time_taken)
    }

    /// The fault of a watched program that has passed one of its limits.
    pub(crate) fn excess(&self) -> Option<Fault> {
        self.watch.as_ref()?.excess().map(Fault::Exceeded)
    }

    /// Passes on the opponent's throw, which is sent when the program is next waited for.
    pub(crate) fn tell(&mut self, theirs: Throw) {
        self.input.queue(theirs);
    }

    /// Closes the program's input to say that the match is over, and gives the program a moment to
    /// exit by itself before it is killed.
    pub(crate) async fn finish(mut self) {
        self.input.end();
        // A program that goes on printing, as `yes` does, will never exit. It soon reaches the
        // limit on bytes, and is not waited for.
        let mut rest = (&mut self.output).take(MAX_ANSWER as u64);
        let draining = rest.read_to_end(&mut self.partial_answer);
        let drained = timeout(GRACE_PERIOD, self.input.feed_during(draining)).await;
        let has_closed_its_output = drained.is_ok() && rest.limit() > 0;
        if !has_closed_its_output || self.group.exit_status(GRACE_PERIOD).await.is_none() {
            self.terminate().await;
        }
    }

    /// Asks the program to end, and waits a moment for all of its processes. Its shell exits at once,
    /// while a `docker run` under it must first pass the request on. They share the error output.
    async fn terminate(&mut self) {
        if self.group.terminate() {
            self.errors.wait_for_end(GRACE_PERIOD).await;
        }
    }

    /// Ends the program because of `fault`, and collects the end of its error output.
    pub(crate) async fn dismiss(&mut self, fault: Fault) -> Forfeit {
        self.terminate().await;
        self.group.kill();
        Forfeit {
            fault,
            error_output: self.errors.last_lines(GRACE_PERIOD).await,
            raw_errors: self.errors.text(),
        }
    }
}

/// Checks a shell command that was given as the value of a flag.
pub(crate) fn parse_command(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() {
        return Err("the command is empty");
    }
    Ok(text.to_owned())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const AMPLE_TIME: Duration = Duration::from_secs(60);

    fn spawn(command: &str) -> Program {
        Program::spawn(command, Variant::Classic, 3, 0).unwrap()
    }

    #[tokio::test]
    async fn a_wait_that_is_given_up_mid_line_loses_nothing() {
        let mut program = spawn("printf 'rock\\npa'; read theirs; echo per");
        assert_eq!(program.next_throw(AMPLE_TIME).await, Ok(Throw::Rock));

        let moment = Duration::from_millis(20);
        assert_eq!(program.next_throw(moment).await, Err(Fault::Silent(moment)));

        program.tell(Throw::Rock);
        assert_eq!(program.next_throw(AMPLE_TIME).await, Ok(Throw::Paper));
    }

    #[tokio::test]
    async fn blank_lines_line_ends_and_a_byte_order_mark_are_skipped() {
        let mut program = spawn(r"printf '\357\273\277Rock\r\n\r\n\357\273\277\n p \nscissor'");
        for expected in [Throw::Rock, Throw::Paper, Throw::Scissors] {
            assert_eq!(program.next_throw(AMPLE_TIME).await, Ok(expected));
        }
        let after_the_last = program.next_throw(AMPLE_TIME).await;
        assert!(matches!(after_the_last, Err(Fault::Ended(_))));
    }
}
