//! Carrying out what is chosen in the menu.

use std::{env, pin::pin, time::Duration};

use rps_proto::v1;
use tokio::time::timeout;

use super::state::{Menu, Wish};
use crate::{
    commands::{account, records::replay},
    connection::Target,
    failure::Failure,
    game::wording,
    interrupt::Interrupt,
    screen::{
        bout::{self, Parting},
        look::Look,
        page::{Page, read, warn},
        window::Window,
    },
    venue::Venue,
};

/// Work that is done sooner than this needs no page asking for patience.
const A_MOMENT: Duration = Duration::from_millis(250);

pub(crate) async fn run_menu(target: &Target, look: Look, interrupt: &Interrupt) -> Result<(), Failure> {
    let (mut window, mut parting) = (Window::open(look, interrupt)?, Parting::default());
    let ended = browse(&mut window, target, &mut parting).await;
    drop(window);
    parting.print();
    ended
}

async fn browse(window: &mut Window, target: &Target, parting: &mut Parting) -> Result<(), Failure> {
    let mut menu = Menu::new(env::var("RPS_NAME").unwrap_or_default(), target.server().is_some());
    if let Some(server) = target.server()
        && let Some(account) = target.player(server)?
    {
        menu.name = account.name;
        warn(window, target.exposure()).await?;
    }
    loop {
        let input = window.show(&menu).await?;
        let granted = match menu.handle(&input, window.area) {
            Some(Wish::Quit) => return Ok(()),
            Some(wish) => grant(wish, window, &mut menu, target, parting).await,
            None => Ok(()),
        };
        match granted {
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

async fn grant(
    wish: Wish,
    window: &mut Window,
    menu: &mut Menu,
    target: &Target,
    parting: &mut Parting,
) -> Result<(), Failure> {
    match wish {
        Wish::ListBots => {
            if let Some(bots) = wait_for(window, list_bots(target)).await? {
                menu.offer_bots(bots);
            }
        }
        Wish::Read(title, fetch) => fetch_and_read(window, title, fetch(target)).await?,
        Wish::Replay(id) => fetch_and_read(window, "Replay", replay::page(id, target)).await?,
        Wish::SignUp(name) => {
            warn(window, target.exposure()).await?;
            fetch_and_read(window, "Welcome", account::sign_up_page(name, target)).await?;
            if let Some(account) = target.player(target.require_server()?)? {
                menu.name = account.name;
            }
        }
        Wish::Play(plan) => {
            if let Some(venue) = wait_for(window, Venue::reach(*plan, target)).await? {
                bout::play(window, venue, parting).await?;
            }
        }
        Wish::Quit => {}
    }
    Ok(())
}

async fn list_bots(target: &Target) -> Result<Vec<v1::BotInfo>, Failure> {
    let connection = target.connect_quietly().await?;
    let response = connection.game().list_bots(v1::ListBotsRequest::default()).await;
    Ok(response.map_err(|status| connection.explain(status))?.into_inner().bots)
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
