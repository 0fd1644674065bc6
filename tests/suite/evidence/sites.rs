//! Who allocates, from JFR's samples.

use serde_json::{Value, json};

use super::record_path;
use crate::support::{assert_near, gcscope, only, outcome, runs, sample_path};

#[test]
fn sites_name_the_programs_own_code_with_its_share_of_the_bytes() {
    let path = record_path("g1-sites.jfr");
    let run = only(runs([&path]));
    let site = |frame: &str, class: &str, list: &str| {
        let mut sites = run[list].as_array().unwrap().iter();
        sites.find(|site| site["frame"] == frame && site["class"] == class).unwrap()
    };
    let first = &run["allocation_sites"][0];
    assert_eq!(
        json!([first["frame"], first["line"], first["class"]]),
        json!(["Shop.render", 5, "byte[]"])
    );
    assert_near(&first["share"], 181.0 / 247.0, 0.04);
    assert_near(&site("Shop.upload", "long[]", "allocation_sites")["share"], 36.0 / 247.0, 0.02);
    assert_eq!(site("Shop.upload", "long[]", "humongous_sites")["samples"], 30);
    assert_near(&site("Shop.remember", "int[]", "retained_sites")["share"], 1.0, 0.1);
    assert!(outcome(gcscope().arg(path).arg("--full")).1.contains("Shop.remember:7"));
}

#[test]
fn a_record_without_samples_has_no_sites() {
    let run = only(runs([sample_path("jfr/jdk11-cms-churn.jfr")]));
    assert_eq!([&run["allocation_sites"], &run["retained_sites"]], [&Value::Null; 2]);
}
