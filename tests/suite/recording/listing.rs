//! `gcscope probes`, and the options of `gcscope record`.

use gcscope_runtimes::recipes;

use super::rig::Rig;

#[test]
#[ignore = "needs sys/sdt.h and readelf"]
fn the_listing_agrees_with_readelf() {
    let rig = Rig::new();
    rig.build("icedtea", "-o icedtea");
    for (binary, yields) in [("subject", "work packets"), ("icedtea", "IcedTea's")] {
        let notes = rig.succeed(&format!("readelf -n {binary}"));
        let listing = rig.succeed(&format!("gcscope probes {binary}"));
        let rows = listing.lines().map(|line| line.split_whitespace().collect::<Vec<&str>>());
        let mut sites = 0;
        for row in rows.filter(|row| matches!(row.get(2), Some(&("always" | "--probe")))) {
            let (provider, name) = row[0].split_once(':').unwrap();
            let count = notes.matches(&format!("Provider: {provider}\n    Name: {name}\n")).count();
            assert_eq!(row[1], count.to_string(), "{name}");
            sites += count;
        }
        assert_eq!(sites, notes.matches("Provider:").count());
        assert!(listing.contains(yields), "{listing}");
    }
}

#[test]
#[ignore = "needs sys/sdt.h"]
fn a_damaged_binary_is_listed_or_refused() {
    let rig = Rig::new();
    let whole = std::fs::read(rig.path("subject")).unwrap();
    let notes = whole.windows(8).position(|bytes| bytes == b"stapsdt\0").unwrap();
    assert_eq!(
        gcscope_record::list_file(&rig.path("subject"), recipes()).unwrap().probes.len(),
        14
    );
    for at in (0..700).chain(notes - 12..notes + 600).chain(whole.len() - 600..whole.len()) {
        let mut bytes = whole.clone();
        bytes[at] = 0xff;
        std::fs::write(rig.path("damaged"), bytes).unwrap();
        match gcscope_record::list_file(&rig.path("damaged"), recipes()) {
            Ok(listed) => assert!(listed.probes.len() <= 15),
            Err(error) => assert!(error.to_string().contains("damaged: ")),
        }
    }
}

#[test]
fn bad_usage_is_explained() {
    let rig = Rig::empty();
    assert!(rig.succeed("gcscope probes /bin/sh").contains("no probes"));
    for (arguments, message) in [
        ("probes /etc/passwd", "/etc/passwd: not a 64-bit ELF"),
        ("probes .", ".: not an executable"),
        ("probes --pid 2000000000", "no process 2000000000"),
        ("record", "-- COMMAND, --pid PID or -m BINARY"),
        ("record --pid 2000000000 -- true", "cannot be used with"),
        ("record -e 0 -- true", "--every"),
        ("record --probe a:b:c -- true", "expected PROVIDER:NAME"),
        ("record --via log -H -- true", "cannot be used with --via log"),
        ("record --print -o - -- true", "standard output"),
    ] {
        let (status, _, errors) = rig.run(&format!("gcscope {arguments}"));
        assert!(status == 2 && errors.contains(message), "{arguments}: {errors}");
    }
}
