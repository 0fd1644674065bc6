//! Recording Node.js. `NODE_OPTIONS` refuses `--trace-gc`, but takes a script that turns it on.

use gcscope_model::launch::{Attach, Command, Identity, Image, Launcher, Plan, Recipe, Source};

pub(super) const RECIPE: Recipe = Recipe { probes: &[], launcher: Some(&Node) };

const SCRIPT: &[u8] = include_bytes!("hook.cjs");
const ADDON: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/v8.so"));

#[derive(Debug)]
struct Node;

impl Launcher for Node {
    fn name(&self) -> &'static str {
        "Node.js"
    }

    fn noun(&self) -> &'static str {
        "Node.js program"
    }

    fn recognise(&self, image: &Image<'_>) -> Option<Identity> {
        let is_node =
            matches!(image.name, "node" | "nodejs") || image.name.starts_with("libnode.so");
        is_node.then(Identity::default)
    }

    fn launch(&self, command: &Command<'_>) -> Result<Option<Plan>, String> {
        // Under these, a script that it may not read keeps it from starting.
        let restricts = |word: &str| matches!(word, "--permission" | "--experimental-permission");
        let own = (command.variable)("NODE_OPTIONS").unwrap_or_default();
        if own.to_string_lossy().split(' ').any(restricts)
            || command.words.iter().any(|word| restricts(word))
        {
            return Ok(None);
        }
        let script = command.directory.join("hook.cjs").display().to_string();
        let option = format!("--require \"{}\"", script.replace('\\', r"\\").replace('"', "\\\""));
        Ok(Some(Plan {
            arguments: Vec::new(),
            variables: vec![command.prepend("NODE_OPTIONS", " ", &option)],
            source: Source::Hook(vec![("hook.cjs", SCRIPT), ("v8.so", ADDON)]),
        }))
    }

    fn attach(&self) -> Attach {
        Attach::Impossible(
            "attaching to Node.js would open its inspector, through which any local user can run \
             code in it. Restart it as `gcscope record -- node app.js`, or with `node --trace-gc` \
             and read its output",
        )
    }

    fn if_missed(&self) -> &'static str {
        "it runs with --permission, or something replaced its NODE_OPTIONS. Keep what that variable \
         holds, or run `node --trace-gc` and read its output"
    }
}
