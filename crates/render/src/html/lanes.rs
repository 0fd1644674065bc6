//! A lane for each worker, through each of the slowest pauses.

use std::collections::BTreeMap;

use gcscope_analyze::series::{self, Lanes, Point};
use gcscope_analyze::{Report, short_type};

use super::chart::colour::{GREY, PALE};
use super::chart::{Chart, Figure, Mark, Plot, Scale, Unit};
use super::text::Shown;
use crate::units::{self, duration};

const SLOWEST: usize = 3;

pub(super) fn figures(report: &Report<'_>, most: usize) -> Vec<Figure> {
    let Some(work) = &report.work else { return Vec::new() };
    let all = series::slowest_lanes(report, SLOWEST, most);
    // A type keeps its colour from one pause to the next.
    let is_drawn = |name: &&str| {
        let mut packets =
            all.iter().flat_map(|pause| &pause.workers).flat_map(|lane| &lane.packets);
        packets.any(|packet| type_of(report, packet) == Some(name))
    };
    let types = work.by_short_type.iter().map(|group| group.key.as_str());
    let coloured: Vec<&str> = types.filter(is_drawn).take(GREY.into()).collect();
    all.iter().filter_map(|lanes| figure(report, lanes, &coloured)).collect()
}

fn type_of<'a>(report: &Report<'a>, packet: &Point) -> Option<&'a str> {
    packet.label.map(|name| short_type(report.trace.text(name)))
}

fn figure(report: &Report<'_>, lanes: &Lanes, coloured: &[&str]) -> Option<Figure> {
    let (trace, origin) = (report.trace, lanes.interval.start);
    let mut by_colour: BTreeMap<u8, Vec<(&Point, i64)>> = BTreeMap::new();
    for (lane, row) in lanes.workers.iter().zip(0..) {
        for packet in &lane.packets {
            let rank = coloured.iter().position(|&name| Some(name) == type_of(report, packet));
            by_colour.entry(rank.map_or(GREY, |rank| rank as u8)).or_default().push((packet, row));
        }
        by_colour.entry(PALE).or_default().extend(lane.waits.iter().map(|wait| (wait, row)));
    }
    let plots = by_colour.into_iter().map(|(colour, mut packets)| {
        packets.sort_by_key(|(packet, _)| packet.start);
        let name = match colour {
            GREY => "other packets",
            PALE => "looking for work",
            rank => coloured[usize::from(rank)],
        };
        let points = packets.iter().map(|&(packet, row)| (packet.start - origin, row));
        let mut plot = Plot::new(name, Mark::Spans, colour, points);
        plot.width = Some(packets.iter().map(|(packet, _)| packet.end - packet.start).collect());
        let types = packets.iter().map(|(packet, _)| Some(packet.label));
        plot.describe_each(types, |name| {
            name.map_or("several short packets", |name| trace.text(name)).to_owned()
        });
        plot
    });
    let mut x = Scale::linear(Unit::Duration, "time into the pause");
    x.range = Some([0, lanes.interval.length()]);
    let mut chart = Chart::new(x, Scale::linear(Unit::Lane, "worker"), plots.collect());
    chart.lanes = lanes.workers.iter().map(|lane| Shown::new(lane.worker.to_string())).collect();
    let stages = lanes.stages.iter().take(200);
    chart.posts =
        stages.map(|&(time, name)| (time - origin, Shown::cut(trace.text(name), 80))).collect();
    let title = format!(
        "The pause of {} at {}, {}",
        duration(lanes.interval.length()),
        units::instant(trace, origin),
        units::position(trace, lanes.pause.position)
    );
    let omits = trace.info.short_packets_omitted;
    chart.figure(&title, omits.then(|| "Short packets were not recorded.".to_owned()))
}
