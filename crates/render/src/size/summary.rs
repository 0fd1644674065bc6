//! Sizes for people: the limits first, and then what they rest on.

use gcscope_analyze::size::{Basis, Obstacle, Prediction, Recommendation, Service, Sizes, Sizing};

use crate::page::Align::{Left, Right};
use crate::page::{Block, Page, Section, Table};
use crate::summary::{runtime_and_collector, words};
use crate::units::{HOUR, bytes, chosen_percent, count, counted, duration, percent};

const MEASURE: &str = "gcscope tune -- COMMAND";

/// A page for each service. Several come after a table of them, and only if it is to be `full`.
pub(super) fn pages(sizes: &Sizes, full: bool) -> Vec<Page> {
    let are_many = sizes.services.len() > 1;
    let is_asked = sizes.runs.iter().any(|run| !run.predictions.is_empty());
    let own = sizes.services.iter().filter(|_| !are_many || full || is_asked);
    let table = are_many.then(|| ranking(sizes));
    table.into_iter().chain(own.map(|service| page(service, sizes))).collect()
}

fn known(figure: Option<String>) -> String {
    figure.unwrap_or_else(|| "?".to_owned())
}

fn ranking(sizes: &Sizes) -> Page {
    let row = |service: &Service| {
        let limits = service.recommended.as_ref();
        let saving = service.saving().map(|saving| match saving {
            ..0 => format!("needs {}", bytes(saving.unsigned_abs())),
            0 => "none".to_owned(),
            _ => bytes(saving.unsigned_abs()),
        });
        [
            service.name.clone(),
            count(service.runs.len() as u64),
            known(service.heap.map(bytes)),
            known(limits.ok().map(|it| bytes(it.heap))),
            known(saving),
            known(limits.ok().map(|it| bytes(it.container))),
            limits.map_or_else(|it| format!("({})", words(it.name())), |it| it.options.join(" ")),
        ]
    };
    let columns = [
        ("service", Left),
        ("runs", Right),
        ("heap now", Right),
        ("recommended", Right),
        ("to save", Right),
        ("container", Right),
        ("options", Left),
    ];
    let hint = "Before you change one, read its own page: it lists the options to take off, and \
                what the container's limit assumes. Give its files alone, or add --full.";
    Page {
        title: format!(
            "{}, most memory to save first",
            counted(sizes.services.len() as u64, "service")
        ),
        subtitle: format!(
            "For one process of each, with GC at {} or less",
            chosen_percent(sizes.max_overhead)
        ),
        lead: vec![Block::Tables(vec![Table::new(columns, sizes.services.iter().map(row))])],
        sections: Vec::from_iter(Section::new("Next", [Block::Line(hint.to_owned())])),
    }
}

fn page(service: &Service, sizes: &Sizes) -> Page {
    let run = &sizes.runs[service.deciding];
    let limits = service.recommended.as_ref();
    let mut lead = match limits {
        Ok(limits) => answer(limits, service, run),
        Err(&obstacle) => vec![Block::Warning(explain(obstacle, run))],
    };
    let limits = limits.ok();
    if let Some(warning) = fix_first(run).filter(|_| limits.is_some()) {
        lead.insert(0, Block::Warning(warning + " Until then, these sizes may be far off."));
    }
    let sections = [
        live_set(run),
        heap(run, limits, sizes.max_overhead),
        limits.and_then(|limits| container(limits, run)),
        predictions(run),
        runs(service, sizes),
        limits.and_then(|_| caveat(run)),
    ];
    let span = run.span.map(|span| format!(", {}", duration(span))).unwrap_or_default();
    Page {
        title: match service.runs.len() {
            1 => run.name.clone(),
            many => format!("{}, sized by {}", counted(many as u64, "run"), run.name),
        },
        subtitle: runtime_and_collector(&run.info) + &span,
        lead,
        sections: sections.into_iter().flatten().collect(),
    }
}

fn answer(limits: &Recommendation, service: &Service, run: &Sizing) -> Vec<Block> {
    let (heap, container) = (bytes(limits.heap), bytes(limits.container));
    let against = match service.saving().filter(|_| run.is_limit) {
        Some(0) => " The heap has that size now.".to_owned(),
        Some(less @ 1..) => format!(" That is {} less heap than now.", bytes(less.unsigned_abs())),
        Some(more) => format!(" That is {} more heap than now.", bytes(more.unsigned_abs())),
        None => String::new(),
    };
    let answer = format!("Give it a heap of {heap}, in a container of {container}.{against}");
    let remove = (!limits.remove_options.is_empty())
        .then(|| format!("Take off first, if set: {}", limits.remove_options.join(" ")));
    let lines = [answer, format!("Set: {}", limits.options.join(" "))].into_iter().chain(remove);
    lines.map(Block::Line).collect()
}

/// Why `run` gets no size, and what to do about it.
pub(super) fn explain(obstacle: Obstacle, run: &Sizing) -> String {
    match obstacle {
        Obstacle::NoLimit => {
            "No size can be given: gcscope knows no option that limits this runtime's heap.".into()
        }
        Obstacle::NoSizes => format!(
            "No size can be given: the input does not say how full the heap was. Record more \
             detail, or measure with `{MEASURE}`."
        ),
        Obstacle::TooShort => format!(
            "The run is too short to tell: it has only {}. Record for longer under the highest \
             load, or measure with `{MEASURE}`.",
            counted(run.demand.map_or(0, |demand| demand.collections), "collection")
        ),
        Obstacle::Leak => format!(
            "No heap is safe: the live data keeps growing, which looks like a leak. `gcscope \
             report` shows it. If this is a job that ends, measure with `{MEASURE}`."
        ),
        Obstacle::StillGrowing => format!(
            "It is too early to tell: the data in the heap was still growing when the run ended. \
             That can be warm-up, garbage that has not been collected yet, or a leak. Record for \
             longer, or measure with `{MEASURE}`."
        ),
        Obstacle::RanOut => format!(
            "This heap is too small: it filled up, which hides how much the program needs. Record \
             again with twice the heap, or measure with `{MEASURE}`."
        ),
        Obstacle::OtherProblem => fix_first(run).unwrap_or_default(),
    }
}

fn fix_first(run: &Sizing) -> Option<String> {
    let found = run.fix_first.as_ref()?;
    Some(format!(
        "Fix this first, and size again, since no limit cures it: {}. What to try: {}.",
        found.id.title(),
        found.first_step.as_deref()?.trim_end_matches('.')
    ))
}

fn live_set(run: &Sizing) -> Option<Section> {
    let (demand, old) = (run.demand?, run.info.vm.terms().old_collection);
    let (peak, readings) = (bytes(demand.peak), counted(demand.readings, old));
    let line = match (demand.basis, demand.live) {
        (Basis::OldCollections, Some(live)) if demand.peak > live + live / 20 => format!(
            "up to {} after {readings}, and up to {peak} in bursts between them",
            bytes(live)
        ),
        (Basis::OldCollections, _) => format!("up to {peak}, measured after {readings}"),
        (_, live) => format!(
            "at most {peak}, the most that any of {} left. Some of that may be garbage, since {}",
            counted(demand.collections, "collection"),
            live.map_or(format!("no {old} ran"), |live| {
                format!("it was measured in only {readings} ({})", bytes(live))
            })
        ),
    };
    Section::new("Live set", [Block::Line(line)])
}

fn heap(run: &Sizing, limits: Option<&Recommendation>, goal: f64) -> Option<Section> {
    let of = if run.costs_cpu() { "of the CPUs' time" } else { "of the time" };
    let cost = run.overhead.map(|share| format!(", and GC takes {} {of}", percent(share)));
    let now = if run.is_limit { "now" } else { "grew to" };
    let now = format!("{now} {}{}", bytes(run.heap?), cost.unwrap_or_default());
    let least = run.min_heap.map(|least| {
        format!("the smallest safe size is {}; only a trial can show that less works", bytes(least))
    });
    let goal = chosen_percent(goal);
    let goal = limits.map(|limits| match limits.meets_goal {
        Some(true) => {
            Block::Line(format!("in {}, GC should take under {goal}", bytes(limits.heap)))
        }
        Some(false) => Block::Warning(format!(
            "in {}, GC will probably still take more than the goal of {goal}. More than that would \
             gain little, or not fit in the machine. `{MEASURE}` tries other settings too",
            bytes(limits.heap)
        )),
        None => {
            Block::Warning("the input has no times, so GC's cost was not considered".to_owned())
        }
    });
    Section::new(
        "Heap",
        [Some(Block::Line(now)), least.map(Block::Line), goal].into_iter().flatten(),
    )
}

fn container(limits: &Recommendation, run: &Sizing) -> Option<Section> {
    let outside = limits.outside;
    let basis = match (outside.measured, outside.recorded) {
        (Some(measured), _) => format!("The process was seen to use {} there", bytes(measured)),
        (None, 0) => format!("That is an assumption, for {}", outside.assumed_for),
        (None, recorded) => format!(
            "Of that, {} is recorded. The rest is an assumption, for {}",
            bytes(recorded),
            outside.assumed_for
        ),
    };
    let check =
        if outside.measured.is_none() { ". Check it against the resident size" } else { "" };
    let line = format!(
        "allows {} outside the heap. {basis}{check}",
        bytes(limits.container - limits.heap)
    );
    let short = run.info.memory_limit.filter(|&memory| memory < limits.container);
    let short =
        short.map(|memory| format!("the machine or container has only {} now", bytes(memory)));
    Section::new("Container", [Block::Line(line)].into_iter().chain(short.map(Block::Warning)))
}

fn predictions(run: &Sizing) -> Option<Section> {
    let all = if run.predictions.is_empty() { &run.curve } else { &run.predictions };
    // Every second round size is enough to show the curve.
    let step = if run.predictions.is_empty() { all.len().div_ceil(6).max(1) } else { 1 };
    let row = |at: &Prediction| {
        let fits = at.fits.map_or("cannot tell", |fits| if fits { "yes" } else { "no" });
        let range = |(low, high)| format!("{} to {}", duration(low), duration(high));
        let cell = |text: Option<String>| text.unwrap_or_else(|| "-".to_owned());
        [
            bytes(at.heap),
            fits.to_owned(),
            cell(at.forecast.map(|it| count(it.collections))),
            cell(at.forecast.and_then(|it| it.pauses).map(range)),
            cell(at.forecast.and_then(|it| it.overhead).map(percent)),
        ]
    };
    let columns = [
        ("heap", Right),
        ("fits", Left),
        ("collections", Right),
        ("total pause", Right),
        ("GC's share", Right),
    ];
    let table = Table::new(columns, all.iter().step_by(step).map(row));
    let notes = [
        (
            run.min_heap.is_some() && all.iter().any(|at| at.fits.is_none()),
            format!(
                "Near the live set the cost can jump, which no record foretells. Try such a size with `{MEASURE}`."
            ),
        ),
        (
            all.iter().any(|at| at.fits != Some(false) && at.forecast.is_none()),
            format!("gcscope has no checked model for these settings. `{MEASURE}` measures them."),
        ),
    ];
    let notes = notes.into_iter().filter(|note| note.0).map(|note| Block::Line(note.1));
    all.first()
        .and(Section::new("Predicted", [Block::Tables(vec![table])].into_iter().chain(notes)))
}

fn runs(service: &Service, sizes: &Sizes) -> Option<Section> {
    const MAX_ROWS: usize = 20;
    let mut runs: Vec<&Sizing> = service.runs.iter().map(|&at| &sizes.runs[at]).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.demand.map(|demand| demand.peak)));
    let row = |run: &&Sizing| {
        let needs =
            run.recommended.as_ref().map_or_else(|it| words(it.name()), |it| bytes(it.heap));
        [
            known(run.demand.map(|it| bytes(it.peak))),
            known(run.heap.map(bytes)),
            needs,
            run.name.clone(),
        ]
    };
    let columns = [("live set", Right), ("heap now", Right), ("needs", Right), ("input", Left)];
    let table = Block::Tables(vec![Table::new(columns, runs.iter().take(MAX_ROWS).map(row))]);
    let more = runs.len().checked_sub(MAX_ROWS + 1).map(|more| format!("and {} more", more + 1));
    Section::new("Runs", [table].into_iter().chain(more.map(Block::Line)))
        .filter(|_| runs.len() > 1)
}

fn caveat(run: &Sizing) -> Option<Section> {
    let line = match run.span.filter(|&span| span < 24 * HOUR) {
        Some(span) => format!(
            "for the load that was recorded, over {}. If that misses your peak, record the peak",
            duration(span)
        ),
        None => "for the load in this record. More data or traffic needs more memory".to_owned(),
    };
    Section::new("Holds", [Block::Line(line)])
}
