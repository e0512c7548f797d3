//! Carrying out what is chosen in the menu.

use std::{env, pin::pin, time::Duration};

use rps_proto::v1;
use tokio::time::timeout;

use super::state::{Menu, MenuAction};
use crate::{
    console::{Failure, Interrupt},
    display::wording,
    records::{account, replay},
    screen::{
        look::Look,
        match_view::ExitMessage,
        open,
        page::{Page, read, warn},
        window::Window,
    },
    settings::Target,
    setup::Setup,
};

/// Work that is done sooner than this needs no page asking for patience.
const A_MOMENT: Duration = Duration::from_millis(250);

pub(crate) async fn run_menu(target: &Target, look: Look, interrupt: &Interrupt) -> Result<(), Failure> {
    let (mut window, mut exit_message) = (Window::open(look, interrupt)?, ExitMessage::default());
    let ended = browse(&mut window, target, &mut exit_message).await;
    drop(window);
    exit_message.print();
    ended
}

async fn browse(window: &mut Window, target: &Target, exit_message: &mut ExitMessage) -> Result<(), Failure> {
    let mut menu = Menu::new(env::var("RPS_NAME").unwrap_or_default(), target.server().is_some());
    if let Some(server) = target.server()
        && let Some(account) = target.player(server)?
    {
        menu.name = account.name;
        warn(window, target.exposure()).await?;
    }
    loop {
        let input = window.show(&menu).await?;
        let performed = match menu.handle(&input, window.area) {
            Some(MenuAction::Quit) => return Ok(()),
            Some(action) => perform(action, window, &mut menu, target, exit_message).await,
            None => Ok(()),
        };
        match performed {
            Err(Failure::Failed(cause) | Failure::BadInput(cause)) => {
                read(window, Page::new("That did not work", [format!("{}.", wording::capitalised(&cause))])).await?;
            }
            other => other?,
        }
    }
}

async fn fetch_and_read(
    window: &mut Window,
    title: &str,
    lines: impl Future<Output = Result<Vec<String>, Failure>>,
) -> Result<(), Failure> {
    match wait_for(window, lines).await? {
        Some(lines) => read(window, Page::new(title, lines)).await,
        None => Ok(()),
    }
}

async fn perform(
    action: MenuAction,
    window: &mut Window,
    menu: &mut Menu,
    target: &Target,
    exit_message: &mut ExitMessage,
) -> Result<(), Failure> {
    match action {
        MenuAction::ListBots => {
            if let Some(bots) = wait_for(window, list_bots(target)).await? {
                menu.offer_bots(bots);
            }
        }
        MenuAction::Read(title, fetch) => fetch_and_read(window, title, fetch(target)).await?,
        MenuAction::Replay(id) => fetch_and_read(window, "Replay", replay::page(id, target)).await?,
        MenuAction::SignUp(name) => {
            warn(window, target.exposure()).await?;
            fetch_and_read(window, "Welcome", account::sign_up_page(name, target)).await?;
            if let Some(account) = target.player(target.require_server()?)? {
                menu.name = account.name;
            }
        }
        MenuAction::Play(request) => {
            if let Some(setup) = wait_for(window, Setup::new(*request, &menu.name, target)).await? {
                open::show(window, setup, None, exit_message).await?;
            }
        }
        MenuAction::Quit => {}
    }
    Ok(())
}

async fn list_bots(target: &Target) -> Result<Vec<v1::BotInfo>, Failure> {
    let client = target.connect_quietly().await?;
    let response = client.stub().list_bots(v1::ListBotsRequest::default()).await;
    Ok(response.map_err(|status| client.error(status))?.into_inner().bots)
}

/// None if the player stops waiting.
async fn wait_for<T>(
    window: &mut Window,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<Option<T>, Failure> {
    let mut work = pin!(work);
    if let Ok(done) = timeout(A_MOMENT, &mut work).await {
        return done.map(Some);
    }
    tokio::select! {
        done = work => done.map(Some),
        closed = read(window, Page::new("One moment", ["Waiting for the server…".into()])) => closed.map(|()| None),
    }
}
