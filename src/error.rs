use std::ops::Range;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused or failed. A refused call has written nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    /// A face in host memory names a vertex that does not exist.
    #[error("face {face} has index {index}, but there are {vertex_count} vertices")]
    IndexOutOfRange { face: usize, index: u32, vertex_count: usize },

    /// A vertex, triangle or chunk was named that is not there.
    #[error("{what} {index} does not exist: there are {count}")]
    DoesNotExist { what: &'static str, index: usize, count: usize },

    /// A region of a heightfield reaches outside it.
    #[error("the region's {what} {region:?} are not inside the field's {allowed:?}")]
    RegionOutside { what: &'static str, region: Range<i64>, allowed: Range<i64> },

    /// Data would reach past the end of its buffer or slice.
    #[error("{what}: the range ends at byte {end}, past the end of its {size}-byte buffer")]
    OutOfBounds { what: &'static str, end: u64, size: u64 },

    /// Consecutive elements would overlap.
    #[error("{what}: a stride of {stride} bytes is less than the {size} bytes of one element")]
    StrideTooSmall { what: &'static str, stride: u64, size: u64 },

    /// An offset or a stride in a GPU buffer is not a multiple of four.
    #[error("{what}: offset {offset} and stride {stride} must both be multiples of 4")]
    Misaligned { what: &'static str, offset: u64, stride: u64 },

    /// Writing the output would destroy an input.
    #[error("the output overlaps the {what}; give it bytes of its own")]
    Overlap { what: &'static str },

    /// Two things that describe the same elements differ in length.
    #[error("{what}: expected {expected}, found {found}")]
    LengthMismatch { what: &'static str, expected: usize, found: usize },

    /// A value that makes no sense, such as a fallback that is NaN.
    #[error("{what} must be {requirement}")]
    Invalid { what: &'static str, requirement: &'static str },

    /// A buffer or texture was created without a usage that the job needs.
    #[error("{what}: create the resource with the {usage} usage")]
    MissingUsage { what: &'static str, usage: &'static str },

    /// A limit of the device or of this crate is exceeded.
    #[error("{what}: {needed} is over the limit of {allowed} ({limit})")]
    TooLarge { what: &'static str, needed: u64, allowed: u64, limit: &'static str },

    /// A file breaks its format's rules, or holds nothing to work on.
    #[error("{place}: {cause}")]
    File { place: String, cause: String },

    /// A file could not be read or written.
    #[error("cannot {action}: {cause}")]
    Io { action: String, cause: String },

    /// A format cannot hold what was asked for.
    #[error("{0}")]
    Unsupported(String),

    /// No GPU could be opened. The CPU functions still work.
    #[error("no GPU adapter is available: {0}")]
    NoAdapter(String),

    /// The GPU or the host ran out of memory.
    #[error("{0} is out of memory")]
    OutOfMemory(&'static str),

    /// The device was lost, or its driver failed.
    #[error("the GPU device failed: {0}")]
    DeviceLost(String),
}

impl Error {
    pub(crate) fn check_length(what: &'static str, expected: usize, found: usize) -> Result<()> {
        if found == expected {
            return Ok(());
        }
        Err(Self::LengthMismatch { what, expected, found })
    }

    pub(crate) fn check_limit(what: &'static str, needed: u64, allowed: u64, limit: &'static str) -> Result<()> {
        if needed <= allowed {
            return Ok(());
        }
        Err(Self::TooLarge { what, needed, allowed, limit })
    }

    pub(crate) fn check_vertex_count(count: usize) -> Result<()> {
        Self::check_limit("vertices", count as u64, u32::MAX.into(), "32-bit indices")
    }

    pub(crate) fn check_exists(what: &'static str, index: usize, count: usize) -> Result<()> {
        if index < count {
            return Ok(());
        }
        Err(Self::DoesNotExist { what, index, count })
    }

    pub(crate) fn require(holds: bool, what: &'static str, requirement: &'static str) -> Result<()> {
        if holds {
            return Ok(());
        }
        Err(Self::Invalid { what, requirement })
    }
}
