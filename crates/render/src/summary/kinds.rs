//! What to call each kind of pause.

use gcscope_model::{Name, PauseKind, Terms, Trace};

use super::words;

/// A kind with more labels than this goes by its own name.
const MAX_LABELS: usize = 2;

/// Names kinds of pause. Those are a JVM's words, so a runtime with others goes by its labels.
pub(crate) fn kind_names(trace: &Trace) -> impl Fn(PauseKind) -> String {
    let mut labels: Vec<Vec<Name>> = vec![Vec::new(); PauseKind::ALL.len()];
    let has_own_words = trace.info.vm.terms() != Terms::USUAL;
    for pause in trace.pauses.rows().iter().take_while(|_| has_own_words) {
        let known = &mut labels[pause.kind as usize];
        if known.len() <= MAX_LABELS && !known.contains(&pause.label) {
            known.push(pause.label);
        }
    }
    move |kind| {
        let mut own: Vec<_> =
            labels[kind as usize].iter().map(|&label| trace.text(label)).collect();
        own.sort_unstable();
        if (1..=MAX_LABELS).contains(&own.len()) { own.join(" or ") } else { words(kind.name()) }
    }
}
