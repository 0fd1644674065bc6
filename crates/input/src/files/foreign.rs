//! Says what a file is when gcscope cannot read it, so that the user knows what to fetch instead.

use super::Problem;
use super::compression::is_compressed;
use crate::Formats;
use crate::text::cursor::contains;

/// Files that hold no GC record.
const OTHER_THINGS: &[(&[u8], &str)] = &[
    (b"JAVA PROFILE 1.0", "a heap dump (HPROF)"),
    (b"\0\x12portable heap dump", "a heap dump (OpenJ9 PHD)"),
    (b"\x7fELF", "an ELF program or core dump"),
    (b"\xca\xfe\xba\xbe", "a Java class file"),
    (b"\x89PNG", "a PNG image"),
    (b"\xff\xd8\xff", "a JPEG image"),
    (b"%PDF-", "a PDF document"),
    (b"PAR1", "a Parquet file"),
];

/// Files that hold one, or may.
const UNSUPPORTED: &[(&[u8], &str)] = &[
    (b"\x04\x22\x4d\x18", "compressed with LZ4; pipe it in: lz4 -dc FILE | gcscope -"),
    (b"LZIP\x01", "compressed with lzip; pipe it in: lzip -dc FILE | gcscope -"),
    (b"\x89LZO\0", "compressed with lzop; pipe it in: lzop -dc FILE | gcscope -"),
    (b"\x5d\0\0", "compressed with LZMA; pipe it in: xz -dc FILE | gcscope -"),
    (b"\x1f\x9d", "compressed with compress; pipe it in: gzip -dc FILE | gcscope -"),
    (b"\xff\x06\0\0sNaPpY", "compressed with Snappy; unpack it first"),
    (b"7z\xbc\xaf\x27\x1c", "a 7-Zip archive; unpack it first"),
    (b"Rar!\x1a\x07", "a RAR archive; unpack it first"),
];

fn among(known: &[(&[u8], &'static str)], head: &[u8]) -> Option<&'static str> {
    known.iter().find(|(magic, _)| head.starts_with(magic)).map(|(_, what)| *what)
}

fn unsupported(formats: &Formats, head: &[u8]) -> Option<&'static str> {
    among(UNSUPPORTED, head).or_else(|| formats.bytes.iter().find_map(|it| (it.refuses)(head)))
}

pub(crate) fn is_own_page(head: &[u8]) -> bool {
    head.starts_with(b"<!doctype html>") && contains(head, b"gcscope</title>")
}

fn other_thing(head: &[u8]) -> Option<&'static str> {
    among(OTHER_THINGS, head).or(is_own_page(head).then_some("a gcscope report"))
}

/// What is wrong with a file, if its first bytes show that it is not to be read.
pub(crate) fn binary(formats: &Formats, head: &[u8]) -> Option<Problem> {
    let foreign = || other_thing(head).map(|what| Problem::Foreign(what.to_owned()));
    unsupported(formats, head).map(Problem::Unsupported).or_else(foreign)
}

/// What a file is, if it can be read only once it is whole, or not at all.
pub(crate) fn unfollowable(formats: &Formats, head: &[u8]) -> Option<&'static str> {
    if is_compressed(head) {
        return Some("compressed, and so cannot be followed; use gcscope report");
    } else if super::archive::is_archive(head) {
        return Some("an archive, and so cannot be followed; use gcscope report");
    }
    // Other logs that are not read may lie beside one that is.
    let runtime = head.split(|&byte| byte == b'\n').find_map(formats.unsupported);
    let runtime = runtime.filter(|found| found.may_own.is_some()).map(|found| found.name);
    unsupported(formats, head).or(other_thing(head)).or(runtime)
}

/// What is wrong with the file called `name`, if no reader finds anything in it.
pub(crate) fn text(name: &str, head: &[u8]) -> Problem {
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
    if head.trim_ascii().is_empty() {
        return Problem::Empty;
    }
    let is_wide =
        |parity: usize| head.iter().skip(parity).step_by(2).take(16).all(|&byte| byte == 0);
    let has_mark = encoding_rs::Encoding::for_bom(head).is_some();
    let is_control =
        |byte: &&u8| byte.is_ascii_control() && !byte.is_ascii_whitespace() && **byte != 0x1b;
    let is_binary = !has_mark && head.iter().filter(is_control).count() > head.len() / 20;
    let file_name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    // Its lines are never quoted, since they may hold secrets.
    let what = match SIGNS.iter().find(|(sign, _)| contains(head, sign)) {
        Some((_, what)) => what,
        None if head.len() > 32 && is_wide(0) != is_wide(1) => {
            return Problem::Unsupported(
                "UTF-16 without a byte-order mark; convert it to UTF-8, as with iconv",
            );
        }
        None if is_binary && file_name.contains(".log") && head.iter().any(|&byte| byte != 0) => {
            return Problem::Unsupported(
                "named as a log, but is binary data; it may be encrypted, or compressed in another way",
            );
        }
        None if is_binary => "binary data",
        None => "text with no GC lines",
    };
    Problem::Foreign(what.to_owned())
}
