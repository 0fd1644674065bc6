//! HotSpot's probes in cases that a real JVM does not produce at will.

use gcscope_analyze::{Answer, Check};
use gcscope_capture::Header;
use gcscope_model::{
    Collector, Coverage, DamageKind, FlowKind, IncidentKind, Interval, Outcome, PauseKind, Scope,
    Signal, Trace,
};

use super::script::{Script, Value, pauses};
use crate::support::{damage, only};

const BEGIN: &str = "hotspot:mem__pool__gc__begin";
const END: &str = "hotspot:mem__pool__gc__end";

type Pools<'a> = &'a [(&'a str, i64)];

fn serial(eden: i64, old: i64) -> [(&'static str, i64); 4] {
    [("Code Cache", 999), ("Eden Space", eden), ("Survivor Space", 0), ("Tenured Gen", old)]
}

impl Script {
    fn pools(&mut self, probe: &str, manager: &str, pools: Pools<'_>) -> &mut Self {
        for &(pool, used) in pools {
            let mut values = [0, 0, 0, 0, 0, used, 1000, 1000].map(Value::Number);
            (values[0], values[2]) = (Value::Words(manager), Value::Words(pool));
            self.fire_with(probe, &values);
        }
        self
    }

    fn operation(&mut self, probe: &str, name: &str, mode: i64) -> &mut Self {
        self.fire_with(probe, &[Value::Words(name), Value::Number(0), Value::Number(mode)])
    }

    /// Takes 5 µs to reach the safepoint.
    fn stop(&mut self, time: u64, operation: &str) -> &mut Self {
        self.at(time - 5).fire("hs_private:safepoint__begin", &[]).at(time);
        self.operation("hotspot:vmops__begin", operation, 0).fire("hotspot:gc__begin", &[0])
    }

    fn resume(&mut self, time: u64) -> &mut Self {
        self.at(time).fire("hotspot:gc__end", &[]).operation("hotspot:vmops__end", "", 0);
        self.fire("hs_private:safepoint__end", &[])
    }

    /// A collection of 10 µs.
    fn collect(
        &mut self,
        time: u64,
        manager: &str,
        before: Pools<'_>,
        after: Pools<'_>,
    ) -> &mut Self {
        self.at(time).pools(BEGIN, manager, before).at(time + 10).pools(END, manager, after)
    }

    /// Empties an eden of 300 bytes, for which G1 states no limit.
    fn g1_young(&mut self, time: u64, old: i64) -> &mut Self {
        self.stop(time, "G1CollectForAllocation");
        for (probe, eden) in [(BEGIN, 300), (END, 0)] {
            for (pool, used, max) in [
                ("G1 Old Gen", old, 1000),
                ("G1 Survivor Space", 0, -1),
                ("G1 Eden Space", eden, -1),
            ] {
                let mut values = [0, 0, 0, 0, 0, used, used, max].map(Value::Number);
                (values[0], values[2]) = (Value::Words("G1 Young Generation"), Value::Words(pool));
                self.fire_with(probe, &values);
            }
        }
        self.resume(time + 10)
    }

    fn young(&mut self, time: u64, old: i64) -> &mut Self {
        self.stop(time, "GenCollectForAllocation");
        self.collect(time, "Copy", &serial(800, old), &serial(0, old + 50)).resume(time + 10)
    }
}

fn kinds(trace: &Trace) -> Vec<PauseKind> {
    trace.pauses.rows().iter().map(|pause| pause.kind).collect()
}

#[test]
fn pools_give_the_heap_and_its_flows() {
    let trace = Script::new().young(100, 0).young(200, 50).trace();
    let sample = trace.heap.rows().at(1);
    assert_eq!((sample.before, sample.after, trace.info.heap_max), (850, 100, Some(3000)));
    let flows: Vec<_> = trace.flows.iter().map(|flow| (flow.kind, flow.bytes)).collect();
    assert_eq!(flows, [(FlowKind::Allocation, 800), (FlowKind::Promotion, 50)]);
    let safepoint = trace.safepoints.at(0);
    assert_eq!((safepoint.extent.duration, safepoint.paused), (15_000, 10_000));
    assert_eq!((safepoint.time_to_safepoint, safepoint.for_gc), (Some(5_000), true));
}

#[test]
fn a_young_and_a_full_collection_in_one_pair_count_as_that_release_logs_them() {
    for (version, expected) in
        [("17.0.15+6", vec![(100, 110), (120, 130)]), ("1.8.0_472-b08", vec![(100, 130)])]
    {
        let mut script = Script::of(&Header::default(), Some(version));
        script.stop(100, "GenCollectForAllocation");
        script.collect(100, "Copy", &serial(800, 900), &serial(800, 950));
        script.collect(120, "MarkSweepCompact", &serial(800, 950), &serial(0, 300));
        let trace = script.resume(190).trace();
        assert_eq!((pauses(&trace), kinds(&trace).pop()), (expected, Some(PauseKind::Full)));
        assert_eq!(trace.heap.rows().at(0).before, 1700);
        assert_eq!(trace.heap.rows().last().unwrap().after, 300);
    }
}

#[test]
fn handshakes_refused_collections_and_the_exit_are_no_pauses() {
    let mut script = Script::new();
    script.young(100, 0).at(150).operation("hotspot:vmops__begin", "HandshakeAllThreads", 1);
    script.at(160).operation("hotspot:vmops__end", "HandshakeAllThreads", 1);
    script.stop(200, "GenCollectForAllocation").resume(201);
    let trace = script.at(300).fire("hs_private:safepoint__begin", &[]).trace();
    assert_eq!((pauses(&trace), trace.safepoints.len()), (vec![(100, 110)], 2));
    assert_eq!((trace.damage.len(), trace.marks.rows().len()), (0, 0));
}

#[test]
fn without_pool_probes_the_pair_is_the_pause_and_the_heap_is_unknown() {
    let trace = Script::new().stop(100, "GenCollectForAllocation").resume(140).trace();
    assert_eq!((pauses(&trace), kinds(&trace)), (vec![(100, 140)], vec![PauseKind::Other]));
    assert!(matches!(trace.info.coverage.get(Signal::Heap), Coverage::Absent(_)));
}

#[test]
fn a_pause_that_the_recording_begins_or_ends_in_is_damage() {
    let mut script = Script::new();
    script.at(50).pools(END, "Copy", &serial(0, 0)).resume(50).young(100, 0);
    script.stop(200, "GenCollectForAllocation").pools(BEGIN, "Copy", &serial(800, 50));
    let trace = script.at(260).trace();
    assert_eq!(pauses(&trace), [(100, 110)]);
    assert_eq!(damage(&trace), [DamageKind::UnfinishedPause; 2]);
    assert_eq!(trace.gaps, [Interval::new(0, 50_000), Interval::new(200_000, 260_000)]);
}

#[test]
fn a_loss_does_not_join_two_pauses() {
    let mut script = Script::new();
    script.young(100, 0).stop(200, "GenCollectForAllocation").pools(BEGIN, "Copy", &serial(8, 5));
    script.lose(205, 905, 14).at(910).pools(END, "Copy", &serial(0, 9)).resume(910);
    let trace = script.young(1000, 9).trace();
    assert_eq!((pauses(&trace), trace.safepoints.len()), (vec![(100, 110), (1000, 1010)], 2));
    assert_eq!(damage(&trace), [DamageKind::LostEvents, DamageKind::UnfinishedPause]);
    assert!(trace.flows.is_empty());
}

#[test]
fn cms_ends_its_cycle_on_its_own_thread_or_in_a_failure() {
    let (pools, cms) = ([("Par Eden Space", 5), ("CMS Old Gen", 9)], "ConcurrentMarkSweep");
    let mut script = Script::new();
    script.stop(100, "CMS_Initial_Mark").pools(BEGIN, cms, &pools).resume(110);
    script.stop(200, "CMS_Final_Remark").collect(200, "ParNew", &pools, &pools).resume(230);
    script.stop(300, "GenCollectForAllocation").pools(BEGIN, "ParNew", &pools);
    script.at(305).on(2).pools(END, cms, &pools).at(310).on(70).pools(END, "ParNew", &pools);
    script.resume(310).stop(400, "CMS_Initial_Mark").pools(BEGIN, cms, &pools).resume(410);
    script.stop(500, "GenCollectForAllocation").collect(500, "ParNew", &pools, &pools);
    let trace = script.collect(510, cms, &pools, &pools).resume(520).trace();

    assert_eq!(pauses(&trace), [(100, 110), (200, 230), (300, 310), (400, 410), (500, 520)]);
    let concurrent = trace.cycles.iter().filter(|cycle| cycle.concurrent);
    let ends: Vec<_> = concurrent.map(|cycle| (cycle.outcome, cycle.end.unwrap())).collect();
    assert_eq!(ends, [(Outcome::Completed, 305_000), (Outcome::Aborted, 500_000)]);
    assert_eq!(only(trace.incidents).kind, IncidentKind::ConcurrentModeFailure);
}

#[test]
fn generational_zgc_gives_each_pause_to_its_own_cycle() {
    let pools = [("ZGC Young Generation", 5), ("ZGC Old Generation", 9)];
    let mut script = Script::new();
    script.pools(BEGIN, "ZGC Major Cycles", &pools).stop(10, "ZMarkStartYoungAndOld").resume(11);
    script.pools(BEGIN, "ZGC Minor Cycles", &pools).stop(20, "ZMarkEndOld").resume(21);
    script.stop(30, "ZRelocateStartYoung").resume(31).pools(END, "ZGC Minor Cycles", &pools);
    let trace = script.trace();
    let owners: Vec<_> = trace.pauses.rows().iter().map(|pause| pause.cycle.unwrap().0).collect();
    assert_eq!((owners, &trace.info.collector), (vec![0, 0, 1], &Collector::ZgcGenerational));
    let cycles: Vec<_> = trace.cycles.iter().map(|cycle| (cycle.scope, cycle.outcome)).collect();
    assert_eq!(cycles, [(Scope::Young, Outcome::Completed), (Scope::Whole, Outcome::Unfinished)]);
}

#[test]
fn a_pause_is_kept_where_the_names_of_its_pools_are_unreadable() {
    let mut script = Script::new();
    script.stop(100, "GenCollectForAllocation").fire_with(BEGIN, &[Value::Unreadable; 8]);
    assert_eq!(pauses(&script.resume(140).trace()), [(100, 140)]);
}

#[test]
fn jdk_8_tells_g1s_cleanup_from_the_remark_of_an_aborted_cycle() {
    let (pools, mut script) = ([("G1 Old Gen", 9)], Script::of(&Header::default(), Some("1.8.0")));
    let bare = |script: &mut Script, time| {
        script.at(time).operation("hotspot:vmops__begin", "CGC_Operation", 0);
        script.operation("hotspot:vmops__end", "CGC_Operation", 0);
    };
    script.stop(100, "G1CollectFull").collect(100, "G1 Old Generation", &pools, &pools).resume(110);
    bare(&mut script, 200);
    bare(script.stop(300, "CGC_Operation").resume(310), 400);
    let (trace, remark) = (script.trace(), PauseKind::FinalMark);
    assert_eq!(kinds(&trace), [PauseKind::Full, remark, remark, PauseKind::Cleanup]);
    let outcomes: Vec<_> = trace.cycles.iter().skip(1).map(|cycle| cycle.outcome).collect();
    assert_eq!(outcomes, [Outcome::Aborted, Outcome::Completed]);
}

#[test]
fn allocation_is_unknown_where_it_goes_on_during_cycles() {
    let mut script = Script::new();
    for time in [100, 200, 300] {
        script.collect(time, "ZGC Cycles", &[("ZHeap", 900)], &[("ZHeap", 100)]);
    }
    let trace = script.trace();
    assert_eq!((trace.heap.rows().len(), trace.flows.len()), (3, 0));
}

#[test]
fn checks_do_not_pass_on_what_the_probes_cannot_show() {
    for (old, answer) in [(100, Answer::NoProblem), (400, Answer::CannotTell)] {
        let trace = Script::new().g1_young(100, old).at(10_000_000).trace();
        let diagnosis = gcscope_analyze::analyze(&trace, &Default::default()).unwrap().diagnosis;
        assert_eq!(diagnosis.verdict.answer, answer);
        let is_skipped = |check| diagnosis.not_assessable.iter().any(|found| found.id == check);
        assert_eq!(is_skipped(Check::EvacuationFailure), answer == Answer::CannotTell);
        assert!(is_skipped(Check::HumongousAllocation) && is_skipped(Check::GcLocker));
    }
}

#[test]
fn allocation_is_measured_across_a_remark_unless_much_of_it_is_humongous() {
    for (humongous, expected) in [(0, &[300, 300, 300][..]), (200, &[500, 300])] {
        let mut script = Script::new();
        script.g1_young(100, 400).g1_young(200, 400 + humongous);
        script.stop(250, "G1PauseRemark").resume(260);
        let trace = script.g1_young(300, 150).g1_young(400, 150).trace();
        let flows = trace.flows.iter().filter(|flow| flow.kind == FlowKind::Allocation);
        assert_eq!(flows.map(|flow| flow.bytes).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn probes_of_gcscope_emit_that_nothing_uses_do_not_hide_the_collector() {
    let trace = Script::new().attach("gcscope:name").young(100, 0).trace();
    assert_eq!(trace.info.collector, Collector::Serial);
    assert_eq!(trace.info.coverage.get(Signal::Pauses), Coverage::Complete);
}
