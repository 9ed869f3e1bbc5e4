//! "Watch it work": the timeline's player, with the ways to change its scenario and to take it away.
//!
//! One query measures the stretch of time that all lanes share, and each lane has queries for its drawing and its
//! frames. The worker keeps every lane's run, so an edit runs only the lane that it changed.

mod examples;
mod own;
mod redis;
mod share;

use examples::{Examples, Lesson};
use leptos::prelude::*;
use own::{OwnFields, OwnRequests};
use share::Sharing;
use token_bucket_jobs::Job;
use token_bucket_player::{Answer, Lanes, LimiterLanes, Player, Playing, Runner, Show, Transport, Viewer};

use crate::browser::{Browser, effect};
use crate::controls::{Group, Id, Keyed, Progress, Value};
use crate::editor::{Inputs, TrafficSummary};
use crate::locale::Locale;
use crate::query::Query;
use crate::state::Bench;

/// With more attempts than this in all lanes together, a redraw takes more than a frame.
const HEAVY_ATTEMPTS: usize = 10_000;

#[derive(Clone, Copy)]
pub struct WatchState {
    viewer: Viewer,
    own: OwnFields,
}

impl WatchState {
    pub fn new() -> Self {
        let (bench, viewer) = (Bench::from_context(), Viewer::new(Browser::from_context().host().frames(), true));
        // An edit keeps what the viewer has done. An example or a link brings other traffic, and starts afresh.
        let traffic = StoredValue::new(untrack(|| bench.setup().traffic.id));
        effect(Box::new(move || {
            let shown = bench.setup().traffic.id;
            if traffic.get_value() != shown {
                traffic.set_value(shown);
                viewer.start_afresh();
            }
        }));
        Self { viewer, own: OwnFields::new(viewer) }
    }
}

fn from_worker<J: Job<Answer: Send + Sync> + 'static>(job: Value<Option<J>>) -> Answer<J::Answer> {
    Query::new(move || job.get()).into()
}

/// Tells the host whether the timeline is heavy, for as long as the calling component lives.
fn report_weight(player: Player) {
    let browser = Browser::from_context();
    effect(Box::new(move || {
        let in_a_lane = player.overview.read(|overview| overview.instants.len());
        let host = browser.host();
        host.set_is_heavy(in_a_lane * player.show.read().ids.len() > HEAVY_ATTEMPTS);
        on_cleanup(move || host.set_is_heavy(false));
    }));
}

#[component]
pub fn WatchItWork(state: WatchState) -> AnyView {
    let (bench, locale) = (Bench::from_context(), Locale::from_context());
    let WatchState { viewer, own } = state;
    let show = Memo::new(move |_| Show { scenario: bench.setup().scenario(), ids: bench.limiter_ids() });
    let overview = Query::new(move || Some(viewer.measure(&show.read().scenario)));
    let runner = Runner { draw: from_worker, list: from_worker, look: from_worker, detail: redis::redis_reply };
    let player = Player { viewer, show, overview: overview.into(), runner };
    report_weight(player);
    view! {
        <Group class="watch">
            <Examples />
            <Inputs><TrafficSummary error=move || player.overview.error() /><OwnRequests player fields=own /></Inputs>
            <Progress work=overview.work />
            <Lesson />
            <Playing player>
                <Transport player cost=move || own.cost(locale) step=move || own.step(locale) />
                <Lanes player><Keyed ids=move || bench.limiter_ids() row=move |id: Id| view! { <LimiterLanes player id /> } /></Lanes>
            </Playing>
            <Sharing player />
        </Group>
    }
    .into_any()
}
