//! The leaders and followers of a welded plan.

use std::ops::Range;

use super::{GAP, Plan};
use crate::{Error, Faces, Result, Weld, topology::adjacency::Groups};

/// The weld groups that have several vertices.
pub(super) struct Shared<'a> {
    weld: &'a Weld,
    members: Groups<u32>,
}

impl<'a> Shared<'a> {
    pub fn new(weld: &'a Weld) -> Self {
        Self { weld, members: weld.members() }
    }

    pub fn contains(&self, vertex: u32) -> bool {
        self.members.get(self.weld.groups[vertex as usize] as usize).len() > 1
    }

    /// Gives each group's leader its list, and marks its followers.
    pub fn add_to(&self, plan: &mut Plan, faces: &Faces<'_>) {
        let corners = Groups::collect(self.weld.group_count, |corners| {
            faces.for_each(|face| {
                let [a, b, c] = [face[0], face[1], face[2]];
                for triangle in [[a, b, c], [b, c, a], [c, a, b]] {
                    if self.contains(triangle[0]) && a != b && b != c && c != a {
                        corners.push(self.weld.groups[triangle[0] as usize] as usize, triangle);
                    }
                }
            });
        });
        for group in 0..self.weld.group_count {
            if let &[leader, ref followers @ ..] = self.members.get(group)
                && !followers.is_empty()
            {
                plan.add_list(leader, corners.get(group), followers);
            }
        }
        plan.followers.sort_unstable();
    }
}

impl Plan {
    pub(crate) fn is_welded(&self) -> bool {
        !self.followers.is_empty()
    }

    pub(crate) fn check_for_tangents(is_welded: bool) -> Result<()> {
        Error::require(!is_welded, "a plan for tangents", "built with no weld, since they differ across a seam")
    }

    /// The followers among `vertices`, each with its leader.
    pub(crate) fn followers_in(&self, vertices: Range<u32>) -> &[[u32; 2]] {
        let rest = &self.followers[self.followers.partition_point(|pair| pair[0] < vertices.start)..];
        &rest[..rest.partition_point(|pair| pair[0] < vertices.end)]
    }

    #[inline]
    pub(super) fn leader_of(&self, vertex: u32) -> u32 {
        match *self.head(vertex as usize) {
            [marker, leader, GAP, ..] if marker == Self::list_marker(self.is_wide) => leader,
            _ => vertex,
        }
    }

    #[inline]
    pub(super) fn followers_of(&self, leader: u32) -> impl Iterator<Item = u32> {
        let head = self.head(leader as usize);
        let count = self.sharers(leader).saturating_sub(1);
        (0..count).map(move |number| self.lists[(head[1] + head[2] + number) as usize][0])
    }

    /// How many vertices get the sum that is made for this one.
    #[inline]
    pub(crate) fn sharers(&self, vertex: u32) -> u32 {
        match *self.head(vertex as usize) {
            [marker, _, len, followers, ..] if marker == Self::list_marker(self.is_wide) => {
                u32::from(len != GAP) + followers
            }
            _ => 1,
        }
    }
}
