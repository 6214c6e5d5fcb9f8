//! Sums each vertex in a thread of its own, through a plan.

use wgpu::BufferUsages;

use super::wgpu;
use super::{
    Generator, Geometry,
    quantity::Quantity,
    readback::Counters,
    step::{Space, Step, shader},
};
use crate::{
    Dirty, Error, Result,
    topology::plan::{BLOCK_VERTICES, LONGEST_LIST, SLICE_VERTICES},
};

const LANES: u32 = BLOCK_VERTICES as u32;

/// A [`Plan`](crate::Plan) in GPU memory, for [`Geometry::planned`]. Clones and jobs share it.
#[derive(Clone)]
pub struct Plan {
    vertex_count: usize,
    triangle_count: usize,
    pub(super) is_welded: bool,
    /// Gives a shader the plan's buffers, and the functions that read them.
    part: Step,
}

impl Generator {
    /// Copies a plan to the device.
    ///
    /// # Errors
    /// If it is over the device's limits.
    pub fn upload_plan(&self, plan: &crate::Plan) -> Result<Plan> {
        let hubs_before =
            |block: usize| plan.hubs.partition_point(|&hub| (hub as usize) < block * BLOCK_VERTICES) as u32;
        let blocks = if plan.hubs.is_empty() { 0 } else { plan.vertex_count.div_ceil(BLOCK_VERTICES) + 1 };
        let hub_starts: Vec<_> = (0..blocks).map(hubs_before).collect();

        // One buffer holds all but the heads, since a shader may bind only eight.
        let (mut part, mut words) = (Step::default(), plan.tail_starts.clone());
        let sections = [
            ("tails", &plan.tails[..]),
            ("lists", plan.lists.as_flattened()),
            ("hub_starts", &hub_starts),
            ("hubs", &plan.hubs),
        ];
        for (name, section) in sections {
            part = part.param(name, words.len() as u32);
            words.extend(section);
        }
        let words = self.filled("the plan", &words, BufferUsages::STORAGE)?;
        let part = part
            .file(shader!("plan/rings"))
            .flag("IS_WIDE", plan.is_wide)
            .flag("WELDED", plan.is_welded())
            .flag("HAS_HUBS", !plan.hubs.is_empty())
            .constant("LIST_MARKER", crate::Plan::list_marker(plan.is_wide))
            .constant("LONGEST_LIST", LONGEST_LIST)
            .constant("SLICE", SLICE_VERTICES as u32)
            .variable(
                "heads",
                Space::Read,
                "array<vec4u>",
                &self.filled("the plan", &plan.heads, BufferUsages::STORAGE)?,
            )
            .variable("plan", Space::Read, "array<u32>", &words)
            // Never read until `narrowed` replaces it, so that both kinds of job share a pipeline.
            .variable("dirty_blocks", Space::Read, "array<u32>", &words);
        Ok(Plan {
            vertex_count: plan.vertex_count,
            triangle_count: plan.triangle_count,
            is_welded: plan.is_welded(),
            part,
        })
    }
}

impl Plan {
    pub(super) fn steps(&self, geometry: &Geometry, quantity: &Quantity, counters: &Counters) -> Result<Vec<Step>> {
        Error::check_length("vertices for the plan", self.vertex_count, geometry.vertex_count() as usize)?;
        if geometry.indices.is_some() {
            Error::check_length("triangles for the plan", self.triangle_count, geometry.triangle_count() as usize)?;
        }
        Error::require(geometry.counts_part()?.is_none(), "the counts of a planned geometry", "fixed")?;
        Error::require(geometry.weld.is_none(), "the weld of a planned geometry", "given to Plan::welded instead")?;
        let written = geometry.written()?.len() as u32;
        let step = Step::new("plan", LANES)
            .with(&self.part)
            .with(&quantity.terms)
            .with(&quantity.finish)
            .with(&counters.part())
            .file(shader!("plan/gather"))
            .flag("SUMS_RINGS", quantity.sums_rings)
            .param("written", written)
            .param("dirty_count", 0);
        Ok(vec![step.groups(written.div_ceil(LANES))])
    }

    /// The step of a whole job, changed to redo only the `dirty` blocks.
    pub(super) fn narrowed(&self, generator: &Generator, mut step: Step, dirty: &Dirty) -> Result<Step> {
        dirty.check_plan(self.vertex_count, self.triangle_count)?;
        let (blocks, count) =
            (generator.filled("dirty blocks", &dirty.blocks, BufferUsages::STORAGE)?, dirty.blocks.len() as u32);
        step.variables
            .iter_mut()
            .filter(|variable| variable.name == "dirty_blocks")
            .for_each(|variable| variable.buffer = blocks.clone());
        step.params.retain(|(name, _)| *name != "dirty_count");
        Ok(step.param("dirty_count", count).groups(count))
    }
}

impl std::fmt::Debug for Plan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Plan").field("vertex_count", &self.vertex_count).finish_non_exhaustive()
    }
}
