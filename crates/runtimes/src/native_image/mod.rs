//! GraalVM native images.

use crate::support::Support;

pub(crate) const SUPPORT: Support = Support::NONE;
