//! What can be worked out from the way faces join vertices, and then reused.

pub(crate) mod adjacency;
pub(crate) mod crease;
pub(crate) mod plan;
pub(crate) mod schedule;
pub(crate) mod split;
pub(crate) mod weld;
