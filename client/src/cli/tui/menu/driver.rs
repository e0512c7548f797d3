//! Carrying out what is chosen in the menu.

use std::env;

use rps_proto::v1;

use super::{
    entries::Situation,
    state::{Menu, MenuAction},
};
use crate::cli::{
    console::{Failure, Interrupt},
    display::wording,
    progress::ProgressFile,
    records::account,
    settings::Target,
    setup::{self, Setup},
    tui::{
        exit_message::ExitMessage,
        look::Look,
        open,
        page::{self, Page},
        records, rules,
        window::Window,
    },
};

/// Shows the menu until the player quits it.
pub(crate) async fn run_menu(
    target: &Target,
    look: Look,
    interrupt: &Interrupt,
) -> Result<(), Failure> {
    let mut driver = Driver {
        window: Window::open(look, interrupt)?,
        menu: Menu::new(name_from_environment()),
        file: ProgressFile::open(),
        target,
        is_account_stale: false,
        exit_message: ExitMessage::default(),
    };
    let result = driver.run().await;
    // The window is closed first, or the message would vanish with the full screen.
    drop(driver.window);
    driver.exit_message.print(driver.file.close());
    result
}

fn name_from_environment() -> Option<String> {
    let name = env::var("RPS_NAME").ok()?;
    (!name.trim().is_empty()).then_some(name)
}

struct Driver<'a> {
    window: Window,
    menu: Menu,
    file: ProgressFile,
    target: &'a Target,
    /// Whether the server has refused the token of the account that is saved on this computer. The
    /// menu then offers to sign up again.
    is_account_stale: bool,
    exit_message: ExitMessage,
}

impl Driver<'_> {
    /// Shows the menu and carries out the player's choices until they quit. A player with an
    /// account is first warned if its token would travel unencrypted.
    async fn run(&mut self) -> Result<(), Failure> {
        self.update_menu()?;
        if self.menu.situation.account.is_some() {
            page::warn(&mut self.window, self.target.cleartext_warning()).await?;
        }
        loop {
            let input = self.window.show(&self.menu).await?;
            let action = match self.menu.handle(&input, self.window.area) {
                Some(MenuAction::Quit) => return Ok(()),
                Some(action) => action,
                None => continue,
            };
            if let Err(failure) = self.perform(action).await {
                self.explain(failure).await?;
            }
            self.file.sync();
            self.update_menu()?;
        }
    }

    /// Tells the player of a failure that the menu can go on from. Any other failure is returned.
    async fn explain(&mut self, failure: Failure) -> Result<(), Failure> {
        if failure == Failure::stale_token() {
            self.is_account_stale = true;
        }
        let cause = match failure.for_a_player() {
            Failure::Failed(cause) | Failure::BadInput(cause) => cause,
            fatal => return Err(fatal),
        };
        let sentence = format!("{}.", wording::capitalised(&cause));
        page::read(&mut self.window, Page::new("That did not work", [sentence])).await?;
        self.menu.ask_again();
        Ok(())
    }

    /// Gives the menu the player's progress, and the facts that decide which entries it lists.
    fn update_menu(&mut self) -> Result<(), Failure> {
        let has_server = self.target.server().is_some();
        let account = self.account_name()?;
        let situation = Situation {
            has_server,
            has_saved_seat: setup::has_saved_seat(),
            can_sign_up: has_server && account.is_none() && !self.target.guest,
            account,
        };
        self.menu.update(self.file.progress().clone(), situation);
        self.menu.notice = self.file.take_notice();
        Ok(())
    }

    /// The name of the player's account on `--server`, unless that account is known not to work.
    fn account_name(&self) -> Result<Option<String>, Failure> {
        let Some(server) = self.target.server() else {
            return Ok(None);
        };
        match self.target.player(server)? {
            Some(account) if !self.is_account_stale => Ok(Some(account.name)),
            _ => Ok(None),
        }
    }

    async fn perform(&mut self, action: MenuAction) -> Result<(), Failure> {
        let target = self.target;
        match action {
            MenuAction::ListBots => {
                if let Some(bots) = page::wait_for(&mut self.window, list_bots(target)).await? {
                    self.menu.offer_bots(bots);
                }
            }
            MenuAction::Show(record) => {
                self.file.sync();
                let progress = self.file.progress();
                let own_name = self.menu.situation.account.as_deref().unwrap_or_default();
                records::show(&mut self.window, record, progress, own_name, target).await?;
            }
            MenuAction::ReadRules => {
                let rules = Page::new(rules::TITLE, rules::lines());
                page::read(&mut self.window, rules).await?;
            }
            MenuAction::SignUp(name) => {
                page::warn(&mut self.window, target.cleartext_warning()).await?;
                let signing_up = account::sign_up_page(name, target);
                if let Some(lines) = page::wait_for(&mut self.window, signing_up).await? {
                    self.is_account_stale = false;
                    page::read(&mut self.window, Page::new("Welcome", lines)).await?;
                }
            }
            MenuAction::Save(change) => self.file.save(change),
            MenuAction::Play(request) => {
                let name = self.menu.name().to_owned();
                self.play(setup::enter(*request, &name, target)).await?;
            }
            MenuAction::OpenTournament => {
                let request = v1::CreateTournamentRequest {
                    variant: v1::Variant::from(self.menu.progress.variant).into(),
                    ..Default::default()
                };
                let opening = setup::host_tournament(request, None, None, target);
                self.play(opening).await?;
            }
            MenuAction::Quit => {}
        }
        Ok(())
    }

    /// Waits for a match or a tournament to be set up, and shows it, unless the player cancels the
    /// wait.
    async fn play(
        &mut self,
        setting_up: impl Future<Output = Result<Setup, Failure>>,
    ) -> Result<(), Failure> {
        let window = &mut self.window;
        let Some(setup) = page::wait_for(window, setting_up).await? else {
            return Ok(());
        };
        open::show(window, setup, None, &mut self.file, &mut self.exit_message).await
    }
}

async fn list_bots(target: &Target) -> Result<Vec<v1::BotInfo>, Failure> {
    let client = target.connect_quietly().await?;
    let request = v1::ListBotsRequest::default();
    match client.stub().list_bots(request).await {
        Ok(response) => Ok(response.into_inner().bots),
        Err(status) => Err(client.error(status).into()),
    }
}
