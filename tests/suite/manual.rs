//! The README and the manual: their links lead somewhere, and their commands do what they show.

use std::fs;

use crate::recording::rig::Rig;
use crate::support::toolchains::{Churn, Toolchain};
use crate::support::{Jdk, project_path};

const TASK_PAGES: [&str; 6] = [
    "README.md",
    "docs/incident.md",
    "docs/sizing.md",
    "docs/gates.md",
    "docs/fleets.md",
    "docs/research.md",
];

fn read(page: &str) -> String {
    fs::read_to_string(project_path(page)).unwrap()
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let kept = |character: char| character.is_alphanumeric() || " -_".contains(character);
    heading.replace(|character| !kept(character), "").trim().to_lowercase().replace(' ', "-")
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let pages = walkdir::WalkDir::new(project_path("docs")).into_iter();
    let pages = pages.map(|entry| entry.unwrap().into_path());
    let pages = pages.chain(["README.md", "CHANGELOG.md"].map(project_path));
    let mut broken = Vec::new();
    for page in pages.filter(|page| page.extension().is_some_and(|end| end == "md")) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_wanted = |line: &str| line.starts_with('#') && anchor(line) == wanted;
            let has_heading = || fs::read_to_string(&target).unwrap().lines().any(is_wanted);
            if !target.exists() || !(wanted.is_empty() || has_heading()) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

/// Each call of gcscope on a page, with the lines of output that the page shows for it.
fn calls(page: &str) -> Vec<(String, Vec<String>)> {
    let mut calls = Vec::new();
    for (index, block) in read(page).replace("\\\n", " ").split("```").enumerate() {
        if let Some(script) = block.strip_prefix("sh\n") {
            calls.extend(script.lines().map(|line| (line.to_owned(), Vec::new())));
        } else if let Some(session) = block.strip_prefix("console\n$ ") {
            let mut lines = session.lines().filter(|line| *line != "...").map(str::to_owned);
            calls.push((lines.next().unwrap(), lines.collect()));
        } else if index % 2 == 0 {
            // In running text, a name alone is no call.
            let quoted = block.split('`').skip(1).step_by(2).filter(|it| it.split(' ').count() > 2);
            calls.extend(quoted.map(|line| (line.to_owned(), Vec::new())));
        }
    }
    calls.retain(|(line, _)| line.starts_with("gcscope ") || line.contains("| gcscope "));
    calls
}

/// A directory with a file for each name that the pages use.
fn scene() -> Rig {
    let rig = Rig::empty();
    rig.succeed(&format!(
        r#"set -e
        ln -s '{0}/examples' '{0}/samples' .
        cp examples/tomcat/*.log* .
        cp samples/jfr/jdk21-g1-chunks.jfr app.jfr
        cp samples/captures/mmtk033-genimmix.gcs run.gcs
        mkdir before after logs
        cp gc.log before; cp fixed.log after; cp gc.log fixed.log logs
        (echo pod,message; sed 's/.*/web-1,"&"/' gc.log) > search-results.csv"#,
        project_path("").display()
    ));
    rig
}

#[test]
fn commands_that_read_work_and_print_what_is_shown() {
    for page in TASK_PAGES {
        let (rig, mut calls) = (scene(), calls(page));
        calls.retain(|(line, _)| !line.contains(" -- ") && !line.contains(" --pid "));
        assert!(!calls.is_empty(), "{page}");
        for (line, shown) in calls {
            let line = line.replace("kubectl logs POD", "cat gc.log").replace(" 9400", " 0");
            let mut running = rig.start(&format!("exec {line}"));
            if line.starts_with("gcscope watch") {
                assert!(running.line().starts_with('{'), "{page}: {line}");
                running.signal("TERM");
            }
            let (status, output, errors) = running.finish();
            let is_gate = line.starts_with("gcscope check") || line.starts_with("gcscope compare");
            assert!(
                status == 0 || is_gate && [1, 3].contains(&status),
                "{page}: {line}\n{output}{errors}"
            );
            for shown in shown {
                assert!(output.lines().any(|it| it == shown), "{page}: {line}\n{shown}\n{output}");
            }
        }
    }
}

#[test]
#[ignore = "needs JDK 21, Go, .NET, Node.js and Python"]
fn the_readme_records_each_runtime() {
    let (rig, jdk) = (Rig::empty(), Jdk::new(21));
    jdk.run("jar", &["cfe", rig.path("app.jar").to_str().unwrap(), "Workload", "."]);
    let [go, dotnet, node, python] =
        [Toolchain::Go(26), Toolchain::Dotnet(10), Toolchain::Node(26), Toolchain::Python(314)]
            .map(|toolchain| Churn::new(toolchain).words);
    for (source, name) in [
        (&go[0], "server"),
        (&dotnet[1], "app.dll"),
        (&dotnet[1].with_extension("runtimeconfig.json"), "app.runtimeconfig.json"),
        (&node[1], "app.mjs"),
        (&python[1], "app.py"),
    ] {
        fs::copy(source, rig.path(name)).unwrap();
    }
    fs::write(rig.path("package.json"), r#"{"scripts": {"start": "node app.mjs"}}"#).unwrap();
    let folders = [&dotnet[0], &node[0], &python[0]].map(|it| it.parent().unwrap().display());
    let path = format!("$JDK21_HOME/bin:{}:{}:{}:$PATH", folders[0], folders[1], folders[2]);

    let mut calls = calls("README.md");
    calls.retain(|(line, _)| line.starts_with("gcscope record -- "));
    assert_eq!(calls.len(), 5);
    for (line, _) in calls {
        // The Java workload has no defaults.
        let line = line.replace("app.jar", "app.jar 100 1 1");
        let report = rig.succeed(&format!("PATH=\"{path}\" NO_UPDATE_NOTIFIER=1 {line}"));
        assert!(report.contains(" stopped the program for "), "{line}\n{report}");
    }
}
