//! Draws one run: moves its times to the timeline's, and turns its names into labels.

use std::io;

use gcscope_model::{
    Attribute, Cause, GcId, Interval, Name, Nanos, Place, Position, Trace, Unit, Value,
};
use rustc_hash::FxHashMap;

use super::canvas::{Canvas, Detail, Event, Label, Track};

/// A canvas, with the labels and tracks that all runs have taken so far.
pub(super) struct Sheet<'c> {
    canvas: &'c mut dyn Canvas,
    labels: FxHashMap<Box<str>, Label>,
    tracks: u32,
}

impl<'c> Sheet<'c> {
    pub(super) fn new(canvas: &'c mut dyn Canvas) -> Self {
        Self { canvas, labels: FxHashMap::default(), tracks: 0 }
    }

    fn label(&mut self, text: &str) -> Label {
        if let Some(&label) = self.labels.get(text) {
            return label;
        }
        let label = Label(self.labels.len() as u32 + 1);
        self.labels.insert(text.into(), label);
        self.canvas.label(label, text);
        label
    }

    fn next_track(&mut self) -> Track {
        self.tracks += 1;
        Track(self.tracks)
    }
}

/// Gathers details, and gives them to the next slice or instant that it draws.
pub(super) struct Pen<'a, 'c> {
    pub(super) trace: &'a Trace,
    sheet: &'a mut Sheet<'c>,
    /// The time on the run's clock at which the timeline begins.
    pub(super) origin: Nanos,
    names: FxHashMap<Name, Label>,
    /// By their addresses, which are quicker to hash than their texts.
    keys: FxHashMap<*const str, Label>,
    details: Vec<(Label, Detail)>,
}

impl<'a, 'c> Pen<'a, 'c> {
    pub(super) fn new(
        sheet: &'a mut Sheet<'c>,
        trace: &'a Trace,
        origin: Nanos,
        title: &str,
    ) -> io::Result<Self> {
        let group = sheet.next_track();
        sheet.canvas.group(group, title)?;
        let (names, keys, details) = Default::default();
        Ok(Self { trace, sheet, origin, names, keys, details })
    }

    pub(super) fn label(&mut self, text: &str) -> Label {
        self.sheet.label(text)
    }

    #[inline]
    pub(super) fn name(&mut self, name: Name) -> Label {
        *self.names.entry(name).or_insert_with(|| self.sheet.label(self.trace.text(name)))
    }

    pub(super) fn track(&mut self, name: &str) -> io::Result<Track> {
        let track = self.sheet.next_track();
        self.sheet.canvas.track(track, name, None).map(|()| track)
    }

    /// Draws a counter, unless it has no `points`.
    pub(super) fn counter(
        &mut self,
        name: &str,
        unit: Unit,
        points: impl IntoIterator<Item = (Nanos, i64)>,
    ) -> io::Result<()> {
        let mut points = points.into_iter().peekable();
        if points.peek().is_none() {
            return Ok(());
        }
        let counter = self.sheet.next_track();
        self.sheet.canvas.track(counter, name, Some(unit))?;
        points.try_for_each(|(time, value)| self.sheet.canvas.count(counter, self.at(time), value))
    }

    #[inline]
    fn detail(&mut self, key: &'static str, detail: Option<Detail>) -> &mut Self {
        if let Some(detail) = detail {
            let known = self.keys.entry(std::ptr::from_ref(key));
            self.details.push((*known.or_insert_with(|| self.sheet.label(key)), detail));
        }
        self
    }

    #[inline]
    pub(super) fn integer(
        &mut self,
        key: &'static str,
        value: Option<impl TryInto<i64>>,
    ) -> &mut Self {
        self.detail(key, value.and_then(|value| value.try_into().ok()).map(Detail::Integer))
    }

    pub(super) fn text(&mut self, key: &'static str, text: Option<&str>) -> &mut Self {
        let label = text.map(|text| self.label(text));
        self.detail(key, label.map(Detail::Text))
    }

    #[inline]
    pub(super) fn named(&mut self, key: &'static str, name: Option<Name>) -> &mut Self {
        let label = name.map(|name| self.name(name));
        self.detail(key, label.map(Detail::Text))
    }

    #[inline]
    pub(super) fn cycle(&mut self, id: Option<GcId>) -> &mut Self {
        self.integer("gc_id", id.map(|id| id.0))
    }

    pub(super) fn cause(&mut self, cause: Option<Cause>) -> &mut Self {
        self.named("cause", cause.map(|cause| cause.label))
    }

    pub(super) fn position(&mut self, position: Position) -> &mut Self {
        self.named("file", Some(position.source()));
        match position.place() {
            Place::Line(line) => self.integer("line", Some(line)),
            Place::Byte(offset) => self.integer("byte", Some(offset)),
        }
    }

    pub(super) fn attributes(&mut self, attributes: &[Attribute]) -> &mut Self {
        for attribute in attributes {
            let detail = match attribute.value() {
                Value::Integer(integer) => Detail::Integer(integer),
                Value::Text(text) => Detail::Text(self.name(text)),
                Value::Address(address) => Detail::Address(address),
                _ => continue,
            };
            let key = self.name(attribute.key());
            self.details.push((key, detail));
        }
        self
    }

    pub(super) fn slice(&mut self, track: Track, at: Interval, name: Label) -> io::Result<()> {
        let (start, end) = (self.at(at.start), self.at(at.end));
        self.draw(track, start, Some(end - start), name)
    }

    pub(super) fn instant(&mut self, track: Track, time: Nanos, name: Label) -> io::Result<()> {
        self.draw(track, self.at(time), None, name)
    }

    fn draw(
        &mut self,
        track: Track,
        time: Nanos,
        duration: Option<Nanos>,
        name: Label,
    ) -> io::Result<()> {
        self.sheet.canvas.event(Event { track, time, duration, name, details: &self.details })?;
        self.details.clear();
        Ok(())
    }

    fn at(&self, time: Nanos) -> Nanos {
        time.saturating_sub(self.origin).max(0)
    }
}

/// A track that appears only once something is drawn on it.
pub(super) struct LazyTrack(&'static str, Option<Track>);

impl LazyTrack {
    pub(super) fn new(name: &'static str) -> Self {
        Self(name, None)
    }

    pub(super) fn instant(
        &mut self,
        pen: &mut Pen<'_, '_>,
        time: Nanos,
        name: Label,
    ) -> io::Result<()> {
        let track = match self.1 {
            Some(track) => track,
            None => *self.1.insert(pen.track(self.0)?),
        };
        pen.instant(track, time, name)
    }
}
