//! What can be worked out from the way faces join vertices, and then reused.

pub(crate) mod adjacency;
pub(crate) mod plan;
pub(crate) mod schedule;
