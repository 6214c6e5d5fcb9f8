use super::schedule::Run;
use crate::Faces;

/// Items grouped by a small key, in their original order within each group.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Groups<T> {
    /// Where each group starts, and where the last one ends.
    starts: Vec<usize>,
    items: Vec<T>,
}

/// Receives the key and the value of each item. See [`Groups::collect`].
pub struct Collector<T> {
    groups: Groups<T>,
    is_counting: bool,
}

impl<T> Collector<T> {
    #[inline(always)]
    pub fn push(&mut self, key: usize, item: T) {
        let Groups { starts, items } = &mut self.groups;
        if self.is_counting {
            starts[key + 2] += 1;
        } else {
            items[starts[key + 1]] = item;
            starts[key + 1] += 1;
        }
    }
}

impl<T: Copy + Default> Groups<T> {
    /// A counting sort. `list` is called twice, and must push the same items each time.
    #[inline]
    pub fn collect(keys: usize, list: impl Fn(&mut Collector<T>)) -> Self {
        let mut collector =
            Collector { groups: Self { starts: vec![0; keys + 2], items: Vec::new() }, is_counting: true };
        list(&mut collector);
        let mut total = 0;
        for start in &mut collector.groups.starts {
            total += *start;
            *start = total;
        }
        (collector.groups.items, collector.is_counting) = (vec![T::default(); total], false);
        list(&mut collector);
        collector.groups
    }

    /// The number of items in all.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    #[inline]
    pub fn get(&self, key: usize) -> &[T] {
        &self.items[self.starts[key]..self.starts[key + 1]]
    }

    pub fn get_mut(&mut self, key: usize) -> &mut [T] {
        &mut self.items[self.starts[key]..self.starts[key + 1]]
    }
}

/// For each vertex of a run, the other two corners of its triangles, in winding order. Triangles
/// that repeat a vertex have no area, and are left out.
pub fn opposite_edges(faces: &Faces<'_>, run: &Run<'_>) -> Groups<[u32; 2]> {
    Groups::collect(run.vertices.len(), |corners| {
        let mut decoded = None;
        for (block, _) in run.blocks() {
            for &[a, b, c] in
                faces.triangles_in(block, &mut decoded).iter().filter(|[a, b, c]| a != b && b != c && c != a)
            {
                for [centre, next, last] in [[a, b, c], [b, c, a], [c, a, b]] {
                    if let Some(place) = run.place(centre) {
                        corners.push(place, [next, last]);
                    }
                }
            }
        }
    })
}
