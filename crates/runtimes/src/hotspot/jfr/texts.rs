//! Shares the few texts that collections repeat, such as their names and causes.

use std::sync::Arc;

/// A run has a dozen or so. Further ones are copied each time.
const MAX_SHARED: usize = 64;

#[derive(Debug, Default)]
pub(super) struct Texts(Vec<Arc<str>>);

impl Texts {
    pub(super) fn share(&mut self, text: &str) -> Arc<str> {
        if let Some(known) = self.0.iter().find(|known| ***known == *text) {
            return Arc::clone(known);
        }
        let new = Arc::<str>::from(text);
        if self.0.len() < MAX_SHARED {
            self.0.push(Arc::clone(&new));
        }
        new
    }
}
