//! `rps load`: real matches, each round timed and every answer checked.

mod engine;
mod pace;
mod plan;
mod report;
mod schedule;
mod setback;
mod tally;
mod workloads;

use std::env;

use futures_util::{StreamExt, TryStreamExt, stream};
pub(crate) use plan::Arguments;
use plan::{Plan, Task, Workload};
use report::Report;
use rps_server::Service;
use tempfile::TempDir;

use crate::{
    connection::{Address, Connection, Target, in_process_config},
    console,
    failure::Failure,
    interrupt::Interrupt,
};

const DIALS_AT_ONCE: usize = 16;

pub(crate) async fn run(arguments: Arguments, target: &Target, interrupt: &Interrupt) -> Result<(), Failure> {
    let plan = arguments.plan()?;
    let subject = interrupt.abandons(Subject::choose(arguments.local, target, &plan)).await?;
    let mut crews = Vec::new();
    for workload in &plan.workloads {
        let connections = interrupt.abandons(subject.connect(&plan, workload)).await?;
        crews.push(interrupt.abandons(async { Ok(workloads::Crew::new(&plan, workload, connections).await) }).await?);
    }
    console::aside(format_args!("Loading {}. Ctrl-C stops and reports.", subject.description()));
    let measured = engine::run(&plan, crews, interrupt).await?;
    let report = Report::new(&plan, subject.address(), measured);
    if arguments.json {
        console::json_line(&report)?;
    } else {
        console::line(report.summary(&subject.description()))?;
    }
    for warning in &report.warnings {
        console::note(format_args!("rps: warning: {}", warning.message));
    }
    report.verdict()
}

/// What is put under load.
enum Subject<'a> {
    Server(&'a Target, &'a Address),
    Local { service: Service, _database_folder: Option<TempDir> },
}

impl<'a> Subject<'a> {
    async fn choose(local: bool, target: &'a Target, plan: &Plan) -> Result<Self, Failure> {
        let from_variable = env::var("RPS_SERVER").ok().and_then(|text| text.parse::<Address>().ok());
        match target.server() {
            Some(address) if !local => Ok(Self::Server(target, address)),
            Some(address) if from_variable.as_ref() != Some(address) => {
                Err(Failure::bad_input("give --server or --local, not both"))
            }
            None if !local => Err(Failure::bad_input(
                "say what to load: --server HOST:PORT, or --local for the service inside this process",
            )),
            _ => Self::local(plan).await,
        }
    }

    async fn local(plan: &Plan) -> Result<Self, Failure> {
        let config = in_process_config()?;
        if !plan.workloads.iter().any(|workload| matches!(workload.task, Task::Pairs { .. })) {
            return Ok(Self::Local { service: Service::new(config), _database_folder: None });
        }
        let folder = TempDir::with_prefix("rps-load-")
            .map_err(|error| Failure::Failed(format!("cannot make a temporary folder for the database: {error}")))?;
        let service = Service::with_database(config, folder.path().join("rps.db")).await;
        let service = service.map_err(|error| Failure::Failed(error.to_string()))?;
        Ok(Self::Local { service, _database_folder: Some(folder) })
    }

    /// Each workload has connections of its own, so that a round never queues behind an enumeration.
    async fn connect(&self, plan: &Plan, workload: &Workload) -> Result<Vec<Connection>, Failure> {
        match self {
            Self::Local { service, .. } => Ok(vec![Connection::in_process(service)]),
            Self::Server(target, address) => {
                let dials = stream::iter(0..plan.connections_of(workload)).map(|_| target.dial(address));
                dials.buffer_unordered(DIALS_AT_ONCE).try_collect().await
            }
        }
    }

    fn address(&self) -> Option<&Address> {
        match self {
            Self::Server(_, address) => Some(address),
            Self::Local { .. } => None,
        }
    }

    fn description(&self) -> String {
        self.address().map_or_else(|| "the built-in engine".into(), |address| format!("the server at {address}"))
    }
}
