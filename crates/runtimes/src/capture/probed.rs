//! The run of a process whose probes were recorded: puts its hits in order, and on its own clock.

use gcscope_capture as capture;
use gcscope_model::{
    Anchor, Clock, Coverage, Damage, DamageKind, Format, Interval, MAX_TIME, Nanos, Position,
    Record, RunInfo, Signal,
};

use super::hit::Hit;
use super::interpreter::{Interpreters, Loss};
use super::machine::{Placing, Samples};
use super::marks::Marks;
use super::nanos;
use super::process::Context;
use crate::common::order::{Reorder, Timed};
use crate::common::run::Run;

const WARM_UP: &str =
    "recorded with -H: the warm-up before harness_begin is left out, unless --from asks for it";

enum Item {
    Hit(capture::Hit),
    Loss(Loss),
}

impl Timed for (Item, Position) {
    fn time(&self) -> Nanos {
        match &self.0 {
            Item::Hit(hit) => nanos(hit.time_ns),
            Item::Loss(loss) => loss.during.start,
        }
    }
}

pub(super) struct Probed {
    order: Reorder<(Item, Position)>,
    ordered: Ordered,
}

/// Takes the hits once they are in order.
struct Ordered {
    run: Run,
    /// The capture's time at which the run's clock reads zero.
    origin: Nanos,
    clock: Clock,
    span: Interval,
    /// The time of the last hit.
    reached: Nanos,
    interpreters: Interpreters,
    marks: Marks,
    /// It was recorded with `-H`, and its harness has begun.
    is_warm: bool,
}

impl Probed {
    /// Its probes have been recorded `since` that time in the capture.
    pub(super) fn begin(
        known: RunInfo,
        facts: &capture::Process,
        since: Nanos,
        context: &mut Context<'_>,
    ) -> Self {
        let mut run = Run::begin(Format::CAPTURE, None, context.sink);
        run.info = known;
        let (origin, clock) = match facts.started_ns {
            Some(started) => (started.clamp(-MAX_TIME / 2, since), Clock::Uptime),
            None => (0, Clock::Monotonic),
        };
        let start = since - origin;
        let mut out = run.at(context.position, None, context.sink);
        if let Some(header) =
            context.header.filter(|header| (1..MAX_TIME - since).contains(&header.unix_ns))
        {
            let unix = header.unix_ns + since;
            out.push(Record::Anchor(Anchor::new(start, unix, Some(0))));
        }
        let ordered = Ordered {
            run,
            origin,
            clock,
            span: Interval::new(start, start),
            reached: Nanos::MIN,
            interpreters: Interpreters::default(),
            marks: Marks::default(),
            is_warm: false,
        };
        Self { order: Reorder::default(), ordered }
    }

    pub(super) fn attach(&mut self, probes: &[u32], context: &mut Context<'_>) {
        let Ordered { interpreters, run, reached, .. } = &mut self.ordered;
        let out = &mut run.at(context.position, Some(*reached), context.sink);
        for defined in probes.iter().filter_map(|&id| context.definitions.probe(id)) {
            if let Some(index) = defined.provider {
                interpreters
                    .get((context.definitions.providers, index), context.header, out)
                    .attached(&defined.probe.name);
            }
        }
    }

    pub(super) fn hit(&mut self, hit: capture::Hit, context: &mut Context<'_>) {
        self.push(Item::Hit(hit), context);
    }

    pub(super) fn lose(&mut self, loss: Loss, context: &mut Context<'_>) {
        self.push(Item::Loss(loss), context);
    }

    fn push(&mut self, item: Item, context: &mut Context<'_>) {
        self.order.push((item, context.position), |item| self.ordered.take(item, context));
    }

    pub(super) fn take_samples(&mut self, samples: &mut Samples, context: &mut Context<'_>) {
        let Ordered { run, origin, interpreters, .. } = &mut self.ordered;
        let id = run.id;
        let placing = Placing { origin: *origin, error: Some(0), has_cpu: false };
        samples.release(placing, |thread| interpreters.worker_of(thread), (id, context.sink));
    }

    pub(super) fn report(&mut self, damage: Damage, context: &mut Context<'_>) {
        self.ordered.run.at(damage.position, None, context.sink).earlier_damage(damage);
    }

    pub(super) fn release_until(&mut self, time: Nanos, context: &mut Context<'_>) {
        self.order.release_until(time, |item| self.ordered.take(item, context));
        self.ordered.observe_until(time);
    }

    pub(super) fn finish(&mut self, time: Nanos, context: &mut Context<'_>) {
        self.order.flush(|item| self.ordered.take(item, context));
        self.ordered.observe_until(time);
        let Ordered { run, span, interpreters, marks, .. } = &mut self.ordered;
        marks.spans.abandon(&mut run.at(context.position, Some(span.end), context.sink));
        for interpreter in interpreters.begun() {
            interpreter.finish(&mut run.at(context.position, Some(span.end), context.sink));
        }
    }

    /// Publishes what the recorder has made `known`, with what the hits add to it.
    pub(super) fn publish(&mut self, known: RunInfo, context: &mut Context<'_>) {
        let Ordered { run, span, clock, interpreters, is_warm, .. } = &mut self.ordered;
        // Interpreters read these facts, which must not depend on when they were last published.
        let unpublished = run.info.clone();
        let info = &mut run.info;
        (info.flags, info.notes) = (known.flags, known.notes);
        info.notes.extend(is_warm.then(|| WARM_UP.to_owned()));
        (info.memory_limit, info.cpus) = (known.memory_limit, info.cpus.or(known.cpus));
        (info.started, info.exited) = (known.started, known.exited);
        info.version = known.version.or(info.version.take());
        interpreters.describe(info);
        (info.span, info.clock) = (Some(*span), Some(*clock));
        info.coverage.set(Signal::Timestamps, Coverage::Complete);
        run.publish(context.sink);
        run.info = unpublished;
    }
}

impl Ordered {
    fn observe_until(&mut self, time: Nanos) {
        self.span = Interval::new(self.span.start, self.span.end.max(time - self.origin));
    }

    fn take(&mut self, item: (Item, Position), context: &mut Context<'_>) {
        let time = item.time() - self.origin;
        let now = time.max(self.reached);
        let mut out = self.run.at(item.1, Some(now), context.sink);
        let raw = match &item.0 {
            Item::Hit(raw) => raw,
            Item::Loss(loss) => {
                let during = Interval::new(time, loss.during.end - self.origin);
                self.reached = now;
                self.marks.spans.lose_until(during.end);
                return self.interpreters.lose(Loss { during, ..*loss }, &mut out);
            }
        };
        let hit = Hit::new(raw, time, context.definitions);
        let Some(hit) = hit.filter(|_| time == now) else {
            let is_late = hit.is_some();
            let kind =
                if is_late { DamageKind::TimeBackwards } else { DamageKind::UnreadableRecord };
            out.damage(kind, 1);
            self.reached = now;
            let loss = Loss { during: Interval::new(time, now), count: 1 };
            self.marks.spans.lose_until(now);
            return self.interpreters.lose(loss, &mut out);
        };
        (self.reached, self.span) = (time, self.span.hull(Interval::new(time, time)));
        if !self.is_warm
            && context.header.is_some_and(|it| it.harness)
            && hit.name() == "harness_begin"
        {
            self.is_warm = true;
            out.push(Record::WarmUpEnd(time));
        }
        let is_understood = hit.defined.provider.is_some_and(|index| {
            self.interpreters
                .get((context.definitions.providers, index), context.header, &mut out)
                .hit(&hit, &mut out)
        });
        if !is_understood {
            self.marks.push(&hit, &mut out);
        }
    }
}
