//! What can be learnt about a JVM without asking it.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use memchr::memmem;

use crate::elf::file_name;

/// The `libjvm.so` that a `java` launcher loads.
pub(crate) fn library_of(launcher: &Path) -> Option<PathBuf> {
    let launcher = launcher.canonicalize().ok().filter(|launcher| file_name(launcher) == "java")?;
    let home = launcher.parent()?.parent()?;
    let directories = ["lib", "lib/amd64", "lib/aarch64", "jre/lib/amd64", "jre/lib/aarch64"];
    let kinds =
        |directory| ["server", "client", "minimal"].map(|kind| home.join(directory).join(kind));
    directories
        .iter()
        .flat_map(kinds)
        .map(|directory| directory.join("libjvm.so"))
        .find(|library| library.is_file())
}

/// Finds the line that HotSpot prints for `-Xinternalversion`. Not every JDK has a `release` file.
pub(crate) fn version_in(mut library: &File) -> Option<String> {
    const OVERLAP: usize = 256;
    library.rewind().ok()?;
    let mut window = Vec::new();
    while library.take(1 << 18).read_to_end(&mut window).ok()? > 0 {
        for end in memmem::find_iter(&window, b"), built on ") {
            let line = String::from_utf8_lossy(&window[end.saturating_sub(OVERLAP / 2)..end]);
            let version = line.rsplit_once('(').map(|(_, version)| version);
            if let Some(version) = version.filter(|&version| feature_release(version).is_some()) {
                return Some(version.to_owned());
            }
        }
        window.drain(..window.len().saturating_sub(OVERLAP));
    }
    None
}

/// 8 for `1.8.0_472`, 17 for `17.0.15+6`.
fn feature_release(version: &str) -> Option<u32> {
    version
        .strip_prefix("1.")
        .unwrap_or(version)
        .split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}

pub(crate) fn has_unified_logging(version: &str) -> bool {
    feature_release(version).is_some_and(|release| release >= 9)
}

/// The arguments of a `java` command that are for the JVM and not for the application.
pub(crate) fn vm_arguments(command_line: &[String]) -> Vec<&str> {
    const WITH_VALUE: [&str; 5] = ["-cp", "-classpath", "-p", "--class-path", "--source"];
    let takes_value = |option: &str| {
        let about_modules =
            ["--add-", "--patch-", "--enable-native"].iter().any(|start| option.starts_with(start))
                || option.ends_with("module-path")
                || option.ends_with("-modules");
        WITH_VALUE.contains(&option) || (about_modules && !option.contains('='))
    };
    let mut rest = command_line.iter().skip(1).map(String::as_str);
    let mut found = Vec::new();
    while let Some(option) = rest.next().filter(|word| word.starts_with(['-', '@'])) {
        if option.starts_with("--module=") {
            break;
        }
        if takes_value(option) {
            rest.next();
        }
        found.push(option);
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_collectors_options_are_kept() {
        let line = "java -Dpassword=GC -cp a.jar -Xmx1g --add-opens a/b=c -XX:+UseZGC -XX:HeapDumpPath=/home/x \
                    -XX:OnError=mail -XX:MaxGCPauseMillis=20 -jar app.jar -Xms2g -XX:+UseG1GC";
        let words: Vec<String> = line.split_whitespace().map(str::to_owned).collect();
        let kept: Vec<&str> = vm_arguments(&words)
            .into_iter()
            .filter(|word| gcscope_model::is_gc_option(word))
            .collect();
        assert_eq!(kept, ["-Xmx1g", "-XX:+UseZGC", "-XX:MaxGCPauseMillis=20"]);
    }

    #[test]
    fn both_styles_of_version_are_understood() {
        assert_eq!(
            ["1.8.0_472-b08", "9+181", "25-ea"].map(has_unified_logging),
            [false, true, true]
        );
    }
}
