//! The view of one run: the sections of its summary, sorted into cards beside their charts.

use gcscope_analyze::{Report, series};
use gcscope_model::{DamageKind, IncidentKind, Interval};

use super::chart::colour::BLUE;
use super::document::{Card, Item, View};
use super::spots::Spots;
use super::text::{Piece, Shown, more_phrases};
use super::timeline::{Timeline, Topic};
use super::{curves, findings, lanes, lists, tables};
use crate::page::{Block, Page, Section};
use crate::summary::findings::first_change;
use crate::summary::words;
use crate::units::setting;

/// How many of the longest pauses have their lines quoted, in a run that has the page to itself.
const QUOTED_PAUSES: usize = 600;
/// How many places of each kind of incident or damage such a run links to.
const LINKED_PLACES: usize = 300;

/// Sections that tables and charts give more fully.
const REPLACED: [&str; 4] = ["Longest", "Causes", "Phases", "MMU"];

pub(super) fn id(index: usize) -> String {
    format!("run-{}", index + 1)
}

/// No series in it has more than about `most` points.
pub(super) fn view<'a>(
    id: &str,
    report: &'a Report<'a>,
    page: &'a Page,
    most: usize,
    alone: bool,
) -> (View, Spots<'a>) {
    let mut spots = Spots::new(report);
    let mut view = View::new(id, &page.title, &page.subtitle);
    view.verdict = Some(findings::verdict(report));
    // Lines are quoted in this order until there is no more room.
    let findings = findings::card(&mut spots);
    view.tiles = findings::tiles(&mut spots);
    mention_lead(&mut spots);
    let first_change = first_change(&report.diagnosis).map(Block::Line);
    let lead = first_change.iter().chain(&page.lead);
    view.lead = lead.filter_map(|line| Item::of(line, &|at| spots.text(at))).collect();

    let timeline = Timeline::new(&mut spots, most, if alone { QUOTED_PAUSES } else { 30 });
    let sections = page.sections.iter().filter(|section| !REPLACED.contains(&section.label));
    let mut parts =
        Parts { id: id.to_owned(), spots, timeline, most, sections: sections.collect() };
    let cards = [
        findings,
        parts.timeline(),
        parts.pause_list(),
        parts.pauses(),
        parts.utilization(),
        parts.goal(),
        parts.phases(),
        parts.memory(),
        parts.sites(),
        parts.cpu(),
        parts.concurrent(),
        parts.safepoints(),
        parts.workers(),
    ];
    let coverage = parts.coverage();
    let others = parts.others();
    let damage = parts.damage(if alone { LINKED_PLACES } else { 25 });
    view.cards = cards.into_iter().chain(others).chain([damage, coverage]).flatten().collect();
    (view, parts.spots)
}

fn mention_lead(spots: &mut Spots<'_>) {
    for found in &spots.report.incidents {
        spots.mention(
            &format!("Incidents: {}", words(found.kind.name())),
            None,
            found.positions[0],
        );
    }
    for found in &spots.report.damage {
        spots.mention(&format!("Damage: {}", words(found.kind.name())), None, found.positions[0]);
    }
}

struct Parts<'a> {
    id: String,
    spots: Spots<'a>,
    timeline: Timeline,
    most: usize,
    /// Those that no card has taken yet.
    sections: Vec<&'a Section>,
}

fn card<const N: usize>(title: &'static str, parts: [Vec<Item>; N]) -> Option<Card> {
    Card::new(title, parts.into_iter().flatten())
}

impl Parts<'_> {
    /// One under the other, so that their axes line up.
    fn charts(&mut self, topics: &[Topic]) -> Vec<Item> {
        let figures = topics.iter().map(|&topic| self.timeline.figure(topic, &mut self.spots));
        figures.filter_map(|figure| Item::figures([figure])).collect()
    }

    fn take(&mut self, labels: &[&str]) -> Vec<Item> {
        let taken: Vec<&Section> =
            self.sections.extract_if(.., |section| labels.contains(&section.label)).collect();
        let mut items = Vec::new();
        for section in taken {
            let is_cut = section.blocks.iter().any(
                |block| matches!(block, Block::Line(line) if more_phrases(line).next().is_some()),
            );
            let whole = lists::behind(section.label, self.spots.report).filter(|_| is_cut);
            let id = Card::id(&self.id, &format!("all {}", section.label));
            items.extend(Item::fact(section, &|line| match whole {
                Some(_) => self.spots.text(line).with_more_at(&id),
                None => self.spots.text(line),
            }));
            items.extend(whole.map(|grid| Item::FoldedGrid(id, grid)));
            let tables = section.blocks.iter().filter(|block| matches!(block, Block::Tables(_)));
            items.extend(tables.filter_map(|block| Item::of(block, &|at| self.spots.text(at))));
        }
        self.spots.forget_mentions();
        items
    }

    /// It is there even without a chart, since clicks show their lines in it.
    fn timeline(&mut self) -> Option<Card> {
        let charts = self.charts(&[
            Topic::Heap,
            Topic::Objects,
            Topic::Pauses,
            Topic::PauseParts,
            Topic::Stalls,
            Topic::Requests,
        ]);
        card(
            "Timeline",
            [vec![Item::Controls], charts, self.take(&["Requests"]), vec![Item::Explorer]],
        )
    }

    fn pause_list(&self) -> Option<Card> {
        self.spots.report.pauses.as_ref().filter(|pauses| pauses.count > 0)?;
        Card::new("Pause list", [Item::PauseList])
    }

    fn pauses(&mut self) -> Option<Card> {
        let report = self.spots.report;
        let percentiles = curves::percentiles(vec![curves::percentile_plot(report, "pause", BLUE)]);
        let figures = Item::figures([curves::histogram(report), percentiles]);
        // CPU time that is known only for pauses needs no card of its own.
        let has_cpu_card = !report.trace.cpu.is_empty();
        let mut lines = self.take(if has_cpu_card { &["Pauses"] } else { &["Pauses", "CPU"] });
        lines.retain(|item| !matches!(item, Item::Grids(_)));
        let grids = Item::grids([tables::kinds(report), tables::causes(report)]);
        card("Pauses", [Vec::from_iter(figures), lines, Vec::from_iter(grids)])
    }

    fn utilization(&mut self) -> Option<Card> {
        let windows = series::utilization_curves(self.spots.report)?.windows;
        let grids = Item::grids([tables::worst_windows(&windows, &mut self.spots)]);
        let figures = Item::figures([curves::utilization(&windows, &mut self.spots)]);
        Card::new("Utilization", figures.into_iter().chain(grids))
    }

    fn goal(&mut self) -> Option<Card> {
        let goal = self.spots.report.goal?;
        let worst = goal.all_pauses.and_then(|used| used.worst_end.zip(used.worst_position));
        if let Some((end, position)) = worst {
            let slice = Interval::new(end.saturating_sub(goal.goal.slice), end);
            let title = format!("The {} with the most pause", setting(goal.goal.slice));
            self.spots.mention(&title, Some(slice), position);
        }
        card("Pause goal", [self.charts(&[Topic::Goal]), self.take(&["Pause goal"])])
    }

    fn phases(&self) -> Option<Card> {
        Card::new("Phases", Item::grids([tables::phases(self.spots.report)]))
    }

    fn sites(&mut self) -> Option<Card> {
        let captions = [
            ("Allocators", "What allocates the most"),
            ("Humongous", "What allocates humongous objects"),
            ("Still alive", "Where the objects that are still alive were allocated"),
        ];
        let mut items = Vec::new();
        for (label, caption) in captions {
            // Each table comes before what is said of it.
            for mut item in self.take(&[label]).into_iter().rev() {
                if let Item::Grids(grids) = &mut item {
                    grids[0].caption = Some(caption.to_owned());
                }
                items.push(item);
            }
        }
        Card::new("Allocation sites", items)
    }

    fn cpu(&mut self) -> Option<Card> {
        card("CPU", [self.charts(&[Topic::Cpu]), self.take(&["CPU", "Machine"])])
    }

    fn memory(&mut self) -> Option<Card> {
        let charts = self.charts(&[Topic::Rates, Topic::Spaces, Topic::Process]);
        card("Memory", [charts, self.take(&["Heap", "Fragments", "Tenuring"])])
    }

    fn concurrent(&mut self) -> Option<Card> {
        let charts = self.charts(&[Topic::Cycles, Topic::Kickoffs, Topic::Tracing]);
        let phases = Vec::from_iter(Item::grids([tables::concurrent_phases(self.spots.report)]));
        let lines = self.take(&["Concurrent", "Marking", "Percolated"]);
        if charts.is_empty() && phases.is_empty() && self.spots.report.marking.is_none() {
            return None;
        }
        card("Concurrent", [charts, lines, phases])
    }

    fn safepoints(&mut self) -> Option<Card> {
        let report = self.spots.report;
        let stalls = report.stalls.iter().flat_map(|stalls| &stalls.by_kind);
        for stall in stalls {
            let title = format!("The longest {} stall", stall.kind.name());
            self.spots.mention(&title, None, stall.max_position);
        }
        if let Some(slowest) = report.safepoints.as_ref().and_then(|all| all.slowest_to_reach) {
            self.spots.mention("The longest wait for threads to stop", None, slowest.position);
        }
        let charts = self.charts(&[Topic::Safepoints]);
        card("Other stops", [charts, self.take(&["Stalls", "Safepoints", "Suspensions"])])
    }

    fn workers(&mut self) -> Option<Card> {
        let report = self.spots.report;
        let work = report.work.as_ref()?;
        let lanes = lanes::figures(report, self.most).into_iter();
        let lanes = lanes.map(|figure| Item::Figures(vec![figure])).collect();
        if let Some(found) = &work.parallelism {
            let mut slowest: Vec<_> = found.pauses.iter().map(|work| work.pause).collect();
            slowest.sort_by_key(|pause| std::cmp::Reverse(pause.extent.duration));
            let serial = found.breakdown.longest_serial.first().map(|stretch| stretch.position);
            for position in slowest.iter().take(3).map(|pause| pause.position).chain(serial) {
                self.spots.mention("A pause with work packets", None, position);
            }
        }
        card("Workers", [lanes, self.take(&["Work", "Workers", "Serial", "Path", "Rates"])])
    }

    fn damage(&mut self, max: usize) -> Option<Card> {
        let (report, spots) = (self.spots.report, &mut self.spots);
        spots.demote_the_rest();
        let (incidents, damage) = (("Incidents", &*report.incidents), ("Damage", &*report.damage));
        let grids = [
            tables::occurrences(incidents, IncidentKind::name, series::incident_places, max, spots),
            tables::occurrences(damage, DamageKind::name, series::damage_places, max, spots),
        ];
        let title = match (report.incidents.is_empty(), report.damage.is_empty()) {
            (false, false) => "Incidents and damage",
            (false, true) => "Incidents",
            (true, _) => "Damage",
        };
        Card::new(title, Item::grids(grids))
    }

    /// A card for each section that no other has taken.
    fn others(&mut self) -> Vec<Option<Card>> {
        let labels: Vec<_> = self.sections.iter().map(|section| section.label).collect();
        labels.into_iter().map(|label| Card::new(label, self.take(&[label]))).collect()
    }

    fn coverage(&mut self) -> Option<Card> {
        let report = self.spots.report;
        let flags = Some(&report.trace.info.flags).filter(|flags| !flags.is_empty()).map(|flags| {
            let flags =
                flags.iter().take(200).map(|flag| Piece::Code(Shown::cut(flag, 200)).into());
            Item::Folded("The runtime's options".to_owned(), flags.collect())
        });
        card(
            "Coverage",
            [
                self.take(&["Recording", "Not logged"]),
                findings::checks(report).chain(flags).collect(),
            ],
        )
    }
}
