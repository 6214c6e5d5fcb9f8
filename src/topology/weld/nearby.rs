//! Joins points that lie within a tolerance of each other.

use glam::{BVec3, DVec3};

use super::{Weld, number_equal_keys};
use crate::parallel;

/// The side of a cell, in tolerances. The larger it is, the fewer points lie near a border.
const CELL: f64 = 64.0;

/// Up to this many points are compared in pairs.
const LEAF: usize = 8;

/// A place, and the item that is there.
type Point = (DVec3, u32);

/// Disjoint sets of items.
#[derive(Default)]
pub struct Sets {
    parents: Vec<u32>,
}

/// A box of points, and the two halves of them.
struct Node<'a> {
    low: DVec3,
    high: DVec3,
    content: Content<'a>,
    /// One of the items, if all are in one set.
    sole_set: Option<u32>,
}

enum Content<'a> {
    Points(&'a [Point]),
    Halves(Box<[Node<'a>; 2]>),
}

impl Sets {
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    /// Starts again, with `count` items that are each alone.
    pub fn reset(&mut self, count: usize) {
        self.parents.clear();
        self.parents.extend(0..count as u32);
    }

    /// The least item of a set.
    #[inline]
    pub fn root(&mut self, mut item: u32) -> u32 {
        while self.parents[item as usize] != item {
            let grandparent = self.parents[self.parents[item as usize] as usize];
            self.parents[item as usize] = grandparent;
            item = grandparent;
        }
        item
    }

    #[inline]
    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }

    /// Joins the groups of `weld`, which are the items, as the sets are joined.
    pub(super) fn merge(mut self, mut weld: Weld) -> Weld {
        weld.groups.iter_mut().for_each(|group| *group = self.root(*group));
        self.parents.fill(0);
        Weld::from_labels(weld.groups, &mut self.parents)
    }

    /// Joins the items whose finite places are near.
    ///
    /// Each enters every cell that the box from its place to one tolerance beyond overlaps. Two
    /// near items then meet in the cell that holds the greater of each of their coordinates.
    pub(super) fn join_near(&mut self, place: impl Fn(usize) -> DVec3 + Sync, tolerance: f64) {
        // Doubles near this number are whole, so adding it rounds, where `floor` would be a call.
        const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
        let cells_a_unit = (CELL * tolerance).recip().min(f64::MAX);
        // The offset keeps round coordinates away from the borders.
        let cell_of = |place: DVec3| place * cells_a_unit + 0.118 + ROUNDER;
        let cell_at = |place: DVec3, corner: u8| {
            let is_beyond = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            cell_of(DVec3::select(is_beyond, place + 1.001 * tolerance, place))
        };
        let entries = parallel::map_ranges(self.parents.len(), 1 << 15, |items| {
            let mut entries = Vec::with_capacity(items.len() * 9 / 8);
            for (item, place) in items.map(|item| (item as u32, place(item))).filter(|(_, place)| place.is_finite()) {
                let crossed = cell_at(place, 0).cmpne(cell_at(place, 7)).bitmask() as u8;
                entries.extend((0..=crossed).filter(|corner| corner & !crossed == 0).map(|corner| (item, corner)));
            }
            entries
        });
        let entries = entries.concat();
        let cells = number_equal_keys::<3>(entries.len(), |entry| {
            let (item, corner) = entries[entry];
            Some(bytemuck::cast(cell_at(place(item as usize), corner)))
        });
        if !cells.joins_any() {
            return;
        }
        let (members, mut points) = (cells.members(), Vec::new());
        for members in (0..cells.group_count).map(|cell| members.get(cell)).filter(|members| members.len() > 1) {
            points.clear();
            points.extend(
                members.iter().map(|&entry| entries[entry as usize].0).map(|item| (place(item as usize), item)),
            );
            self.join_among(&mut points, tolerance);
        }
    }

    /// Joins the near ones among `points`, by halving them, so that a crowd takes n log n steps.
    pub(super) fn join_among(&mut self, points: &mut [Point], tolerance: f64) {
        self.build(points, tolerance);
    }

    fn build<'a>(&mut self, points: &'a mut [Point], tolerance: f64) -> Node<'a> {
        let widen = |(low, high): (DVec3, DVec3), &(place, _): &Point| (low.min(place), high.max(place));
        let (low, high) = points.iter().fold((DVec3::MAX, DVec3::MIN), widen);
        if points.len() <= LEAF {
            (1..points.len()).for_each(|last| self.join_pairs(&points[..last], &points[last..=last], tolerance));
            let sole_set = self.sole_set(points.iter().map(|&(_, item)| Some(item)));
            return Node { low, high, content: Content::Points(points), sole_set };
        }
        let (axis, middle) = ((high - low).max_position(), points.len() / 2);
        points.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let halves = <[_; 2]>::from(points.split_at_mut(middle)).map(|half| self.build(half, tolerance));
        self.join_nodes(&halves[0], &halves[1], tolerance);
        let sole_set = self.sole_set(halves.iter().map(|half| half.sole_set));
        Node { low, high, content: Content::Halves(Box::new(halves)), sole_set }
    }

    fn sole_set(&mut self, mut items: impl Iterator<Item = Option<u32>>) -> Option<u32> {
        let first = self.root(items.next()??);
        items.all(|item| item.is_some_and(|item| self.root(item) == first)).then_some(first)
    }

    fn join_nodes(&mut self, a: &Node<'_>, b: &Node<'_>, tolerance: f64) {
        let gap = (a.low - b.high).max(b.low - a.high).max(DVec3::ZERO);
        if !is_within(gap, tolerance) || self.sole_set([a.sole_set, b.sole_set].into_iter()).is_some() {
            return;
        }
        match (&a.content, &b.content) {
            (Content::Points(a), Content::Points(b)) => self.join_pairs(a, b, tolerance),
            (Content::Halves(halves), _) => halves.iter().for_each(|half| self.join_nodes(b, half, tolerance)),
            (Content::Points(_), Content::Halves(_)) => self.join_nodes(b, a, tolerance),
        }
    }

    fn join_pairs(&mut self, first: &[Point], second: &[Point], tolerance: f64) {
        for &(place, item) in first {
            second
                .iter()
                .filter(|other| is_within(other.0 - place, tolerance))
                .for_each(|other| self.join(item, other.1));
        }
    }
}

/// Dividing first keeps the squares in range at any scale.
fn is_within(step: DVec3, tolerance: f64) -> bool {
    step == DVec3::ZERO || (step / tolerance).length_squared() <= 1.0
}
