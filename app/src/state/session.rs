//! A session that is on screen: its turns and its queue, following the socket.

use ids::SessionId;
use leptos::prelude::*;
use leptos::reactive::owner::WeakOwner;
use leptos::task::spawn_local;
use protocol::chip::Chip;
use protocol::prompt::QueuedPrompt;
use protocol::session::Session;
use protocol::settings::User;
use protocol::team::Role;
use protocol::turn::{Change, Turn, TurnPage};

use super::turn::TurnState;
use crate::signals::set_changed;
use crate::ui::toast;
use crate::{api, browser};

const OLDER_TURNS_PER_PAGE: u32 = 10;

#[derive(Clone, Copy)]
pub struct SessionState {
    pub info: RwSignal<Session>,
    /// Those loaded so far, oldest first, with no gaps. The newest is always among them.
    pub turns: RwSignal<Vec<TurnState>>,
    /// A run of earlier turns that was jumped to.
    excerpt: StoredValue<Vec<TurnState>>,
    pub queue: RwSignal<Vec<QueuedPrompt>>,
    /// Fires when this pane sends it a prompt.
    pub prompted: Trigger,
    /// Outlives the page, so that a late command still finds its session.
    id: StoredValue<SessionId>,
    user: RwSignal<Option<User>>,
    owner: StoredValue<WeakOwner>,
}

impl PartialEq for SessionState {
    fn eq(&self, other: &Self) -> bool {
        self.info == other.info
    }
}

/// The role of `user` in `session`. Reactive.
pub(super) fn get_role(user: RwSignal<Option<User>>, session: &Session) -> Role {
    match &session.sharing {
        _ if session.delegator_id.is_some() => Role::Viewer,
        Some(sharing) => user.read().as_ref().and_then(|user| sharing.role_of(&user.id)).unwrap_or(Role::Viewer),
        None => Role::Owner,
    }
}

impl SessionState {
    /// `owner` will own the signals of the turns.
    pub(super) fn new(info: &Session, user: RwSignal<Option<User>>, owner: StoredValue<WeakOwner>) -> Self {
        Self {
            info: RwSignal::new(info.clone()),
            turns: RwSignal::default(),
            excerpt: StoredValue::default(),
            queue: RwSignal::default(),
            prompted: Trigger::new(),
            id: browser::with_root_owner(|| StoredValue::new(info.id.clone())),
            user,
            owner,
        }
    }

    /// The chips that `turn` shows. Reactive.
    pub fn get_visible_chips(self, turn: TurnState) -> Vec<Chip> {
        let chips = turn.chips.get();
        let is_hidden = || !turn.has_ended() || self.info.read().options.plan_mode || self.role() == Role::Viewer;
        if chips.is_empty() || is_hidden() { Vec::new() } else { chips }
    }

    pub fn id(self) -> SessionId {
        self.id.get_value()
    }

    /// Reactive.
    pub fn role(self) -> Role {
        get_role(self.user, &self.info.read())
    }

    /// The API path `sessions/{id}/{rest}`.
    pub fn path(self, rest: &str) -> String {
        format!("sessions/{}/{rest}", self.id())
    }

    /// Reactive.
    pub fn turn(self, number: u32) -> Option<TurnState> {
        let turns = self.turns.read();
        let within = |turns: &[TurnState]| turns.get(number.checked_sub(turns.first()?.number)? as usize).copied();
        within(&turns).or_else(|| within(&self.excerpt.read_value()))
    }

    /// Lets [`SessionState::turn`] find these for as long as the calling component lives.
    pub fn register_excerpt(self, turns: Vec<Turn>) -> Vec<TurnState> {
        let turns: Vec<_> = turns.into_iter().map(TurnState::new).collect();
        self.excerpt.set_value(turns.clone());
        on_cleanup(move || _ = self.excerpt.try_set_value(Vec::new()));
        turns
    }

    /// Reactive.
    pub fn last_turn(self) -> Option<TurnState> {
        self.turns.read().last().copied()
    }

    /// Whether a turn is running or waiting. Reactive.
    pub fn is_busy(self) -> bool {
        self.last_turn().is_some_and(|turn| !turn.has_ended())
    }

    /// Reactive.
    pub fn has_older(self) -> bool {
        self.turns.read().first().is_some_and(|turn| turn.number > 1)
    }

    pub fn stop(self) {
        spawn_local(async move {
            toast::report(api::command(&self.path("stop"), &api::Empty {}).await);
        });
    }

    /// Fetches the turns before those loaded. Pass them to [`SessionState::prepend`].
    pub async fn fetch_older(self) -> api::Result<Vec<Turn>> {
        let before = self.turns.try_with_untracked(|turns| turns.first().map(|turn| turn.number)).flatten();
        let path = self.path(&format!("turns?before={}&limit={OLDER_TURNS_PER_PAGE}", before.unwrap_or(1)));
        Ok(api::get::<TurnPage>(&path).await?.turns)
    }

    pub fn prepend(self, older: Vec<Turn>) {
        self.with_owner(|| {
            self.turns.update(|turns| {
                // A resynchronisation may have dropped the turns that these led up to.
                if older.last().map(|turn| turn.number + 1) == turns.first().map(|turn| turn.number) {
                    turns.splice(..0, older.into_iter().map(TurnState::new));
                }
            });
        });
    }

    pub(super) fn apply_sync(self, turns: Vec<Turn>, queue: Vec<QueuedPrompt>) {
        self.with_owner(|| self.merge_turns(turns));
        set_changed(self.queue, queue);
    }

    pub(super) fn apply_changes(self, changes: Vec<Change>) {
        self.with_owner(|| {
            for change in changes {
                match (change, self.last_turn()) {
                    (Change::Started(turn), _) => self.merge_turns(vec![*turn]),
                    (change, Some(turn)) => turn.apply(change),
                    (_, None) => {}
                }
            }
        });
    }

    /// Runs `create` under the watcher's owner. Does nothing once that is disposed.
    fn with_owner(self, create: impl FnOnce()) {
        if let Some(owner) = self.owner.try_with_value(WeakOwner::upgrade).flatten() {
            owner.with(|| untrack(create));
        }
    }

    fn merge_turns(self, turns: Vec<Turn>) {
        let follows_loaded = |number| self.turns.read().iter().any(|loaded| loaded.number + 1 == number);
        let is_contiguous = turns.first().is_none_or(|first| follows_loaded(first.number));
        let first_number = turns.first().map_or(0, |turn| turn.number);
        let mut all = self.turns.get();
        all.retain(|loaded| is_contiguous || loaded.number >= first_number);
        let mut older = 0;
        for turn in turns {
            // Updating in place keeps open folds, focus and half-filled answers.
            match all.iter().find(|loaded| loaded.number == turn.number) {
                Some(loaded) => loaded.replace(turn),
                None if all.get(older).is_some_and(|loaded| turn.number < loaded.number) => {
                    all.insert(older, TurnState::new(turn));
                    older += 1;
                }
                None => all.push(TurnState::new(turn)),
            }
        }
        set_changed(self.turns, all);
    }
}
