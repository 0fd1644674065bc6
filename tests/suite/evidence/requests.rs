//! Whether the slow requests were slow because of GC.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::time::Instant;

use jiff::Timestamp;
use jiff::tz::Offset;
use serde_json::{Value, json};

use crate::support::{assert_near, gcscope, gzip, only, outcome, project_path, runs};

/// 2027-01-15T08:00:00Z, in milliseconds.
const START: i64 = 1_800_000_000_000;
/// A pause of 100 ms begins at each multiple of this.
const PERIOD: i64 = 5000;

/// In the zone +02:00.
fn date(millis: i64, format: &str) -> String {
    let local =
        Offset::constant(2).to_datetime(Timestamp::from_millisecond(START + millis).unwrap());
    local.strftime(&format.replace("%z", "+0200").replace("%:z", "+02:00")).to_string()
}

fn gc_log(seconds: i64) -> String {
    let stamp = |millis| format!("[{}][info][gc]", date(millis, "%FT%T%.3f%z"));
    let pause = |id: i64| {
        let stamp = stamp((id + 1) * PERIOD + 100);
        format!("{stamp} GC({id}) Pause Young (Allocation Failure) 6M->2M(48M) 100.000ms\n")
    };
    let pauses: String = (0..seconds * 1000 / PERIOD).map(pause).collect();
    format!("{} Using Serial\n{pauses}", stamp(0))
}

/// The start and the length of a request of 2 ms every 20 ms, of which one in 50 is held up for up
/// to 100 ms more: by the pauses, or else in between them.
fn requests(by_gc: bool) -> impl Iterator<Item = (i64, i64)> {
    (50..3000).map(move |number| {
        let start = number * 20;
        let since = (start - if by_gc { 0 } else { PERIOD / 2 }).rem_euclid(PERIOD);
        (start, 2 + (100 - since).max(0))
    })
}

fn report(log: &str, file: impl AsRef<[u8]>, options: &[&str]) -> (i32, String, String) {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("requests"), file).unwrap();
    let mut command = gcscope();
    command.current_dir(&directory).args(["-", "--requests", "requests"]).args(options);
    outcome(command.write_stdin(log))
}

fn figures(file: impl AsRef<[u8]>, options: &[&str]) -> Value {
    let (status, out, err) = report(&gc_log(60), file, &[&["--format", "json"], options].concat());
    assert_eq!(status, 0, "{err}");
    serde_json::from_str::<Value>(&out).unwrap()["runs"][0]["requests"].take()
}

type Line = fn(i64, i64) -> String;

fn file(heading: &str, line: Line, by_gc: bool) -> String {
    let lines = requests(by_gc).map(|(start, millis)| line(start, millis) + "\n");
    heading.to_owned() + &lines.collect::<String>()
}

fn common(millis: i64) -> String {
    format!("10.0.0.1 - - [{}] \"GET /a?rt=9 HTTP/1.1\" 200 512", date(millis, "%d/%b/%Y:%T %z"))
}

const ISO: &str = "%FT%T%.3f%:z";
const JMETER: (&str, Line) = ("timeStamp,elapsed,label,responseCode,Latency\n", |start, millis| {
    format!("{},{millis},\"Home, page\",200,1", START + start)
});

#[test]
fn every_format_tells_gc_from_another_cause() {
    let formats: [(&str, Line); 10] = [
        JMETER,
        ("", |start, millis| {
            format!("{} \"-\" \"curl 8 \\\"x\" 0.{millis:03} 0.001", common(start + millis))
        }),
        ("", |start, millis| {
            let end = START + start + millis;
            format!(
                "{} {}.{:03} rt=0.{millis:03} 77",
                common(start + millis),
                end / 1000,
                end % 1000
            )
        }),
        ("", |start, millis| format!("{} {}", common(start), millis * 1000)),
        ("", |start, millis| format!("{} {millis}", common(start + millis))),
        ("metric_name,timestamp,metric_value,url\n", |start, millis| {
            let end = (START + start + millis) / 1000;
            format!("http_reqs,{end},1.000000,/a\nhttp_req_duration,{end},{millis}.000000,/a")
        }),
        (
            "{\"type\":\"Metric\",\"data\":{\"name\":\"http_req_duration\",\"contains\":\"time\"},\"metric\":\"http_req_duration\"}\n",
            |start, millis| {
                let point = |metric, value| {
                    let data = json!({"time": date(start + millis, ISO), "value": value});
                    json!({"metric": metric, "type": "Point", "data": data})
                };
                format!("{}\n{}", point("http_reqs", 1), point("http_req_duration", millis))
            },
        ),
        ("\u{feff}Start;Latency (s)\r\n", |start, millis| {
            format!("{};0,{millis:03}\r", date(start, "%F %T%.3f"))
        }),
        ("", |start, millis| {
            json!({"ts": (START + start + millis) * 1000, "http": {"took": format!("{millis}ms")}})
                .to_string()
        }),
        ("time\tduration_us\n", |start, millis| format!("{}\t{}", date(start, ISO), millis * 1000)),
    ];
    for (heading, line) in formats {
        let example = line(0, 2);
        let [gc, other] = [true, false].map(|by_gc| figures(file(heading, line, by_gc), &[]));
        let counts = |found: &Value| {
            json!([found["count"], found["slow"], found["slow_from_gc"], found["cause"]])
        };
        assert_eq!(counts(&gc), json!([2950, 33, 33, "gc"]), "{example}");
        assert_eq!(counts(&other), json!([2950, 36, 0, "not-gc"]), "{example}");
        assert_eq!([&gc["p99_ms"], &gc["p99_without_gc_ms"]], [62.0, 2.0], "{example}");
        assert_eq!([&other["p99_ms"], &other["p99_without_gc_ms"]], [62.0, 62.0], "{example}");
        assert!(!gc["notes"].to_string().contains("Left out"), "{example}");
    }
}

#[test]
fn chance_is_the_share_of_times_at_which_a_request_would_meet_a_pause() {
    let text = file(JMETER.0, JMETER.1, true);
    let found = figures(gzip(format!("{text}no request\n").as_bytes()), &[]);
    // Half of a request lies in a pause from about 104 starting times in every 5000.
    assert_near(&found["slow_by_chance"], 33.0 * 104.0 / 5000.0, 0.15);
    assert_eq!(found["notes"], json!(["Left out as no request: 1 line, from line 2,952."]));
    assert_eq!(figures(&text, &["--from", "31s"])["count"], 1450);
    assert!(report(&gc_log(60), &text, &["--format", "html"]).1.contains("The slowest requests"));
    assert!(report(&gc_log(60), text, &[]).1.contains("GC made most of the slow requests slow."));
}

#[test]
fn what_cannot_be_matched_gets_a_message_that_names_the_cause() {
    let (minute, hours) = (gc_log(60), gc_log(3 * 3600));
    let undated = "[0.0s][info][gc] Using Serial\n[9.0s][info][gc] GC(0) Pause Young (Allocation Failure) 6M->2M(48M) 5.0ms\n";
    let local = file(
        "start,duration_ms\n",
        |start, millis| format!("{},{millis}", date(start, "%F %T%.3f")),
        true,
    );
    let unclear = file(
        "time,duration\n",
        |start, millis| format!("{},0.{}", START + start, 5 + millis % 4),
        true,
    );
    let cases = [
        (
            &*minute,
            file(JMETER.0, |start, millis| JMETER.1(start + 3_600_000, millis), true),
            "do not overlap",
        ),
        (undated, file(JMETER.0, JMETER.1, true), "has no dates"),
        (&hours, local.clone(), "--request-zone=+02:00"),
        (&minute, unclear.clone(), "--request-unit"),
        (&minute, file("", |start, _| common(start), true), "has no durations"),
        (
            &minute,
            file("", |start, millis| format!("{} 77 {millis}", common(start)), true),
            "several numbers",
        ),
        (&minute, "time,size\n1800000000,4\n".to_owned(), "no field holds the duration"),
        (&minute, minute.clone(), "no request was found"),
    ];
    for (log, file, expected) in cases {
        let (status, _, err) = report(log, file, &[]);
        assert!(
            status == 2 && err.contains("requests: ") && err.contains(expected),
            "{expected}: {err}"
        );
    }
    assert!(report(&hours, local, &["--request-zone", "+02:00"]).1.contains("GC made most"));
    assert_eq!(figures(unclear, &["--request-unit", "s"])["p50_ms"], 700.0);
}

/// Asks for `path`, and returns the line that JMeter would write.
fn get(port: &str, path: &str) -> String {
    let (date, start) = (Timestamp::now(), Instant::now());
    let mut stream = TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();
    stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
    assert!(io::read_to_string(stream).unwrap().starts_with("HTTP/1.1 200"));
    format!("{},{},{path}\n", date.as_millisecond(), start.elapsed().as_millis())
}

#[test]
#[ignore = "needs JDK 17 and Tomcat"]
fn a_real_servers_pauses_are_told_from_its_sleeps() {
    let variable = |name| std::env::var(name).unwrap_or_else(|_| panic!("set {name}"));
    for (trouble, live_objects) in [("/collect", "10000000"), ("/sleep", "0")] {
        let directory = tempfile::tempdir().unwrap();
        let mut server = Command::new(variable("JDK17_HOME") + "/bin/java")
            .args("-XX:+UseSerialGC -Xms600m -Xmx600m -XX:TieredStopAtLevel=1".split(' '))
            .args([
                "-Xlog:gc,gc+heap+exit:file=gc.log:time,uptime,tags",
                "-cp",
                &variable("TOMCAT_JAR"),
            ])
            .arg(project_path("tests/suite/evidence/Server.java"))
            .arg(live_objects)
            .current_dir(&directory)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let port = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        get(&port, "/work");
        // The trouble comes now and then, as one of several users meets it.
        let user = |user: usize| {
            let is_due = |number| number % 100 == 50 && (user == 0 || trouble == "/sleep");
            let ask = |number| get(&port, if is_due(number) { trouble } else { "/work" });
            (0..500).map(ask).collect::<String>()
        };
        let results: String = std::thread::scope(|scope| {
            let users: Vec<_> = (0..6).map(|number| scope.spawn(move || user(number))).collect();
            users.into_iter().map(|user| user.join().unwrap()).collect()
        });
        drop(server.stdin.take());
        server.wait().unwrap();
        let path = |name| directory.path().join(name);
        fs::write(path("results.csv"), format!("timeStamp,elapsed,label\n{results}")).unwrap();

        for file in ["results.csv", "logs/access_log"] {
            let arguments =
                [path("gc.log"), "--requests".into(), path(file), "--request-unit".into()];
            let unit = if file == "results.csv" { "ms" } else { "us" };
            let found = only(runs(arguments.into_iter().chain([unit.into()])))["requests"].take();
            // On a crowded machine other delays join in, and pauses fill more of the time.
            let share = found["slow_from_gc"].as_f64().unwrap() / found["slow"].as_f64().unwrap();
            assert_eq!(share > 0.25, trouble == "/collect", "{trouble} {file}: {found}");
            assert!(found["count"].as_u64() >= Some(3000), "{found}");
        }
    }
}
