//! Weld groups for scatter: uploaded once, or built in each run.

use wgpu::BufferUsages;

use super::wgpu;
use super::{
    Attribute, Generator, Geometry,
    attribute::Role,
    step::{Space, Step, shader},
};
use crate::{Error, Format, Result};

const KEYS: Role = Role { name: "keys", formats: (&[Format::Uint32], "Uint32") };

/// Set in a vertex's slot if others have the same. No binding holds this many vertices.
const SHARED: u32 = 1 << 31;

/// How the vertices of a [`Geometry`] are grouped to share their normals.
#[derive(Clone, Debug)]
pub struct Weld(Source);

#[derive(Clone, Debug)]
enum Source {
    /// The slot of each vertex, and then a list of the shared slots.
    Uploaded {
        slots: wgpu::Buffer,
        vertex_count: u32,
        shared_count: u32,
    },
    Positions,
    Keys(Attribute),
}

impl Weld {
    /// Groups vertices with equal positions, anew in each run and with no readback. -0 equals +0.
    /// The job holds 12 more bytes for each vertex.
    pub fn by_position() -> Self {
        Self(Source::Positions)
    }

    /// As [`by_position`](Self::by_position), by a `u32` for each vertex, such as the number of the
    /// grid edge that it lies on.
    pub fn by_key(keys: impl Into<Attribute>) -> Self {
        Self(Source::Keys(keys.into()))
    }

    /// Slots that may change between runs. None is marked as shared, so only a vertex that is its
    /// own slot gets a normal.
    pub(super) fn of_slots(slots: &wgpu::Buffer, vertex_count: u32) -> Self {
        Self(Source::Uploaded { slots: slots.clone(), vertex_count, shared_count: 0 })
    }
}

impl Generator {
    /// Copies weld groups to the device, to be reused in every run. Clones and jobs share them.
    ///
    /// # Errors
    /// If they are over the device's limits.
    pub fn upload_weld(&self, weld: &crate::Weld) -> Result<Weld> {
        let members = weld.members();
        let slot = |group: usize| members.get(group)[0] | if members.get(group).len() > 1 { SHARED } else { 0 };
        let shared = (0..weld.group_count).map(slot).filter(|slot| slot & SHARED != 0).map(|slot| slot ^ SHARED);
        let slots: Vec<_> = weld.groups.iter().map(|&group| slot(group as usize)).chain(shared).collect();
        let (vertex_count, shared_count) = (weld.groups.len() as u32, (slots.len() - weld.groups.len()) as u32);
        let slots = self.filled("the weld", &slots, BufferUsages::STORAGE)?;
        Ok(Weld(Source::Uploaded { slots, vertex_count, shared_count }))
    }
}

/// The parts of scatter's shaders that concern welding.
pub(super) struct Parts {
    /// Gives a shader `slot_of` and `is_shared`.
    pub slots: Step,
    /// A pass over the vertices that builds the groups.
    pub group: Option<Step>,
    /// A pass that zeroes the shared sums, and its number of items unless they are the vertices.
    pub release: Option<(Step, Option<u32>)>,
}

impl Parts {
    pub fn new(generator: &Generator, geometry: &Geometry) -> Result<Self> {
        let common = Step::default().constant("SHARED", SHARED).flag("WELDED", geometry.weld.is_some());
        let with_slots =
            |buffer| common.clone().file(shader!("weld/slots")).variable("slots", Space::Read, "array<u32>", buffer);
        let release = |slots, is_rebuilt, shared_count: u32| {
            let part = common.clone().file(shader!("weld/release")).flag("IS_REBUILT", is_rebuilt);
            let part = part.param("shared_list", geometry.vertex_count()).param("shared_count", shared_count);
            part.variable("slots", Space::ReadWrite, "array<u32>", slots)
        };
        let key = match geometry.weld.as_ref().map(|weld| &weld.0) {
            None => {
                return Ok(Self {
                    slots: common.file(shader!("weld/slots")).unbound("slots"),
                    group: None,
                    release: None,
                });
            }
            Some(&Source::Uploaded { ref slots, vertex_count, shared_count }) => {
                Error::check_length("vertices for the weld", vertex_count as usize, geometry.vertex_count() as usize)?;
                let release = release(slots, false, shared_count).unbound("table");
                return Ok(Self {
                    slots: with_slots(slots),
                    group: None,
                    release: Some((release, Some(shared_count))),
                });
            }
            Some(Source::Positions) => geometry.positions_part()?.file(shader!("weld/position_key")),
            Some(Source::Keys(keys)) => {
                Step::default().reads(keys.window(&KEYS, &geometry.vertices)?.0).file(shader!("weld/given_key"))
            }
        };
        let scratch = |size: u64| {
            generator.scratch("weld groups", size * u64::from(geometry.vertex_count()), BufferUsages::empty())
        };
        let (slots, table) = (scratch(4)?, scratch(8)?);
        let group = key
            .with(&common)
            .file(shader!("weld/group"))
            .variable("slots", Space::ReadWrite, "array<atomic<u32>>", &slots)
            .variable("table", Space::ReadWrite, "array<atomic<u32>>", &table);
        let release = release(&slots, true, 0).variable("table", Space::ReadWrite, "array<u32>", &table);
        Ok(Self { slots: with_slots(&slots), group: Some(group), release: Some((release, None)) })
    }
}
