//! Compiles each `src/RUNTIME/hook.c` to `RUNTIME.so`, which `gcscope record` has that runtime load.

use std::env;
use std::error::Error;
use std::fs;
use std::path::Path;

/// A hook is linked to nothing, and uses the C library of the process that loads it. That need not
/// be the one that gcscope is built for.
const FLAGS: [&str; 7] =
    ["-shared", "-nostdlib", "-fPIC", "-fno-stack-protector", "-U_FORTIFY_SOURCE", "-O2", "-s"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/common/hook.h");
    // A new folder is named there.
    println!("cargo::rerun-if-changed=src/lib.rs");
    for folder in fs::read_dir("src")? {
        let folder = folder?;
        let source = folder.path().join("hook.c");
        if !source.exists() {
            continue;
        }
        println!("cargo::rerun-if-changed={}", source.display());
        let library =
            Path::new(&env::var("OUT_DIR")?).join(folder.file_name()).with_extension("so");
        if env::var("CARGO_CFG_TARGET_OS")? == "linux" {
            let mut compiler =
                cc::Build::new().no_default_flags(true).try_get_compiler()?.to_command();
            if !compiler.args(FLAGS).arg(&source).arg("-o").arg(library).status()?.success() {
                return Err(format!("cannot compile {}", source.display()).into());
            }
        } else {
            // Recording needs Linux.
            fs::write(library, "")?;
        }
    }
    Ok(())
}
