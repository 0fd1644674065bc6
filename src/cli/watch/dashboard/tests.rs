//! Draws real logs on ratatui's test backend.

use gcscope::model::{MILLISECOND, PauseGoal, SECOND};
use ratatui::Terminal;
use ratatui::backend::TestBackend;

use super::draw::{Status, draw};
use super::screen::Screen;
use gcscope::live::{Live, Message, Settings};

const G1: &str = include_str!("../../../../samples/g1.log");
const STALLING: &str = include_str!("../../../../samples/unified/jdk17-zgc-evac-stall.log");
const UNTIMED: &str = include_str!("../../../../samples/legacy/jdk8-serial-churn-verbose.log");

fn screen_of(log: &str) -> Screen {
    let (sender, mut live) = Live::receive(
        "gc.log",
        Settings {
            mmu_windows: vec![100 * MILLISECOND, 60 * SECOND],
            pause_goal: PauseGoal::new(MILLISECOND, 100 * MILLISECOND),
            ..Settings::default()
        },
    );
    sender.send(Message::Bytes(log.into())).unwrap();
    live.step().unwrap();
    live.finish();
    live.digest(|_| Ok::<(), ()>(())).unwrap();
    live.look(Screen::of)
}

fn drawn(screen: &Screen, status: &Status, width: u16, height: u16) -> String {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| draw(frame, screen, status)).unwrap();
    terminal.backend().buffer().content.iter().map(|cell| cell.symbol()).collect()
}

#[test]
fn every_panel_shows_on_a_standard_terminal() {
    let log = "[0.001s][info][gc] Using G1\n\
        [1.020s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 48M->16M(64M) 20.000ms\n\
        [2.001s][info][gc] GC(1) Pause Full (System.gc()) 40M->32M(64M) 30.000ms\n";
    let shown = drawn(&screen_of(log), &Status::default(), 80, 24);
    for expected in [
        "Heap before and after GC",
        "1.971s  30.0 ms  Pause Full",
        "MMU 100 ms    70.0%",
        "MMU 60 s      unknown",
        "Goal use      3000%",
        "Heap after GC 50.0%",
        "1 ms in 100 ms, 2 missed",
        "Findings",
        "In all: 50.0 ms in 2 pauses, longest 30.0 ms, 2 goal violations",
    ] {
        assert!(shown.contains(expected), "{expected}\n{shown}");
    }
}

#[test]
fn every_size_can_be_drawn_and_a_usable_one_shows_the_latest_pause() {
    for log in [G1, STALLING, UNTIMED, ""] {
        let screen = screen_of(log);
        let latest = screen.pauses.iter().flatten().flatten().next().map(|[_, length, _]| length);
        assert_eq!(latest.is_none(), log.is_empty());
        for width in [0, 1, 3, 11, 40, 75, 76, 200] {
            for height in [0, 1, 3, 5, 8, 16, 23, 60] {
                let shown = drawn(&screen, &Status::default(), width, height);
                let expected = latest.map_or("Waiting for GC records", String::as_str);
                assert!(width < 40 || height < 16 || shown.contains(expected), "{width}x{height}");
            }
        }
    }
}

#[test]
fn a_rate_says_when_it_covers_little_of_the_window() {
    let log = "[0.000s][info][gc] Using G1\n\
        [1.000s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 16M->16M(64M) 0.001ms\n\
        [2.000s][info][gc] GC(1) Pause Young (Normal) (G1 Evacuation Pause) 48M->16M(64M) 0.001ms\n";
    let shown = |log: &str| drawn(&screen_of(log), &Status::default(), 80, 30);
    assert!(shown(log).contains("MiB/s") && !shown(log).contains("seen)"), "{}", shown(log));
    let idle = shown(&format!("{log}[20.000s][info][gc,heap,exit] Heap\n"));
    assert!(idle.contains("MiB/s (") && idle.contains("% seen)"), "{idle}");
}

#[test]
fn control_codes_are_written_out() {
    let log = "[0.001s][info][gc,init] Version: a\u{7}b\u{9b}c\u{202e}d (release)\n\
        [1.020s][info][gc] GC(0) Pause Full (System.gc()) 48M->16M(64M) 20.000ms\n";
    let hostile = "\u{1b}]0;x\u{7}".to_owned();
    let status = Status { input: hostile.clone(), activity: String::new(), note: hostile };
    let shown = drawn(&screen_of(log), &status, 160, 40);
    assert!(shown.contains(r"a\u{7}b\u{9b}c\u{202e}d") && shown.contains(r"\u{1b}]0;x"), "{shown}");
    assert!(!shown.contains(|character: char| character.is_control() || character == '\u{202e}'));
}
