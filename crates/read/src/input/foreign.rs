//! Says what a file is when it is not a GC record, so that the user knows what to fetch instead.

use crate::cursor::contains;

/// What a file is, if its first bytes show that it cannot hold a GC record.
pub(super) fn binary(head: &[u8]) -> Option<&'static str> {
    const MAGIC: &[(&[u8], &str)] = &[
        (b"JAVA PROFILE 1.0", "a heap dump (HPROF)"),
        (b"\0\x12portable heap dump", "a heap dump (OpenJ9 PHD)"),
        (b"\x7fELF", "an ELF program or core dump"),
        (b"\xca\xfe\xba\xbe", "a Java class file"),
        (b"\x89PNG", "a PNG image"),
        (b"\xff\xd8\xff", "a JPEG image"),
        (b"%PDF-", "a PDF document"),
        (b"FLR\0\0\0", "a flight recording of Oracle JDK 7 or 8, which is another format"),
        (b"FLR\0\0\x01", "a flight recording of Oracle JDK 9 or 10, which is another format"),
        (b"PAR1", "a Parquet file"),
        (b"BZh", "compressed with bzip2; pipe it in: bzip2 -dc FILE | gcscope -"),
        (b"\xfd7zXZ\0", "compressed with xz; pipe it in: xz -dc FILE | gcscope -"),
        (b"\x04\x22\x4d\x18", "compressed with LZ4; pipe it in: lz4 -dc FILE | gcscope -"),
        (b"7z\xbc\xaf\x27\x1c", "a 7-Zip archive; unpack it first"),
        (b"Rar!\x1a\x07", "a RAR archive; unpack it first"),
    ];
    if crate::capture::is_of_another_version(head) {
        return Some("a capture in a format that needs a newer gcscope");
    }
    MAGIC.iter().find(|(magic, _)| head.starts_with(magic)).map(|(_, what)| *what)
}

/// What a file is, if it can be read only once it is whole, or not at all.
pub(super) fn unfollowable(head: &[u8]) -> Option<&'static str> {
    match head {
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] => {
            Some("compressed, and so cannot be followed; use gcscope report")
        }
        _ if super::archive::is_archive(head) => {
            Some("an archive, and so cannot be followed; use gcscope report")
        }
        _ => binary(head),
    }
}

/// The XML of Java 5 and 6, which has no namespace, or the text that came before it.
fn is_early_ibm_log(head: &[u8]) -> bool {
    const SIGNS: &[&[u8]] = &[
        b"<af type=\"",
        b"<con event=\"",
        b"<gc type=\"",
        b"<AF[",
        b"<AF: ",
        b"<GC(",
        b"<GC[",
        b"GC: initial heap(KB)",
    ];
    contains(head, b"<verbosegc version=") && !contains(head, b"j9/verbosegc")
        || SIGNS.iter().any(|sign| contains(head, sign))
}

/// What a file seems to be, given that no reader found anything in it.
pub(super) fn text(head: &[u8]) -> String {
    const SIGNS: &[(&[u8], &str)] = &[
        (b"Full thread dump", "a thread dump"),
        (b"A fatal error has been detected by the Java", "a JVM crash report (hs_err)"),
        (b"0SECTION", "an OpenJ9 javacore"),
        (b"S0C    S1C", "the output of jstat"),
        (b"S0     S1 ", "the output of jstat"),
        (b"jdk.GarbageCollection {", "the text that `jfr print` writes; give the .jfr file itself"),
        (b"<!DOCTYPE html", "an HTML page"),
        (b"<!doctype html", "an HTML page"),
    ];
    if let Some((_, what)) = SIGNS.iter().find(|(sign, _)| contains(head, sign)) {
        return (*what).to_owned();
    }
    if is_early_ibm_log(head) {
        return "IBM's verbose GC format from before R2.6 (also written by \
                -Xgc:verboseFormat=deprecated); only the XML of R2.6 and later is read"
            .to_owned();
    }
    let is_wide =
        |parity: usize| head.iter().skip(parity).step_by(2).take(16).all(|&byte| byte == 0);
    if head.len() > 32 && is_wide(0) != is_wide(1) {
        return "UTF-16 without a byte-order mark; convert it to UTF-8, as with iconv".to_owned();
    }
    let is_control =
        |byte: &&u8| byte.is_ascii_control() && !byte.is_ascii_whitespace() && **byte != 0x1b;
    if head.iter().filter(is_control).count() > head.len() / 20 {
        return "binary data".to_owned();
    }
    let text = String::from_utf8_lossy(head);
    let first_line =
        text.trim_start_matches('\u{feff}').trim_start().lines().next().unwrap_or_default();
    format!(
        "text with no GC lines, beginning {:?}",
        first_line.chars().take(60).collect::<String>()
    )
}
